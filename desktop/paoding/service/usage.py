"""The usage report of a home. The window has a child process make it, so that the tray stays small."""

import contextlib

from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes
from paoding.generate.roster import decode_ledger, ledger_path
from paoding.host.home import Home
from paoding.usage.model import Report
from paoding.usage.report import Presets, build_report
from paoding.usage.store import read_all


def usage_report(home: Home, days: int | None, workspace: str | None = None) -> Report:
    return build_report(read_all(home), _presets(home), days, workspace)


def _presets(home: Home) -> Presets:
    with contextlib.suppress(PaodingError):  # the ids alone name nearly every role
        if ledger := decode_ledger(read_bytes(ledger_path(home)), ledger_path(home)):
            roster = ledger.roster
            return Presets({role.id: role.role for role in roster.roles}, {team.id: team.name for team in roster.teams})
    return Presets()
