"""The usage report of a home. The window has a child process make it, so that the tray stays small."""

import contextlib

from paoding.base.errors import PaodingError
from paoding.generate.roster import read_roster
from paoding.host.home import Home
from paoding.usage.model import Report
from paoding.usage.report import Presets, build_report
from paoding.usage.store import read_all


def usage_report(home: Home, days: int | None, workspace: str | None = None) -> Report:
    return build_report(read_all(home), _presets(home), days, workspace)


def _presets(home: Home) -> Presets:
    with contextlib.suppress(PaodingError):  # the ids alone name nearly every role
        roster = read_roster(home)
        return Presets({role.id: role.role for role in roster.roles}, {team.id: team.name for team in roster.teams})
    return Presets()
