"""Carrying out a request. The tray and the command line both come through here."""

import contextlib
from dataclasses import dataclass, field

from msgspec.structs import replace

from paoding.base.errors import PaodingError, Problem, describe_os_error
from paoding.base.files import write_atomic
from paoding.base.i18n import _
from paoding.base.settings import load_settings
from paoding.generate import landing, npm_plugin, render
from paoding.generate.draft import Draft
from paoding.generate.plan import Plan, starter_config
from paoding.generate.roster import Roster, TeamPreset, ledger_path, spare_ledger_path
from paoding.host.home import Home
from paoding.host.installs import Hosts, find_hosts
from paoding.service.report import CONFIG_ACTIONS, HostInfo, PresetInfo, Report, Request
from paoding.team.history import History, Revision
from paoding.team.parse import parse_config


class _ConflictError(PaodingError):
    pass


@dataclass
class Outcome:
    report: Report
    draft: Draft = field(default_factory=Draft)
    finished: bool = False  # the home is now as the draft has it, even if the config was refused
    was_repair: bool = False
    was_first: bool = False  # the home had no team before
    took_over: bool = False  # from the npm plugin
    worth_retrying: bool = False  # a full disk, a held lock or a silent dsh can pass without any file changing


def perform(home: Home, request: Request, *, may_repair: bool = True) -> Outcome:
    """Never raises for anything the user can mend: that is in the report."""
    outcome = Outcome(Report(str(home.root), str(home.config)))
    try:
        hosts = find_hosts(load_settings(), ask_again=request.ask_dsh_again)
        with contextlib.nullcontext() if request.dry_run else landing.write_lock(home):
            landing.retry_if_changed(lambda: _attempt(outcome, home, hosts, request, may_repair))
    except PaodingError as error:
        outcome.report = replace(_failed(outcome.report, *error.problems), conflict=isinstance(error, _ConflictError))
    except OSError as error:
        outcome.report, outcome.worth_retrying = _failed(outcome.report, describe_os_error(error)), True
    return outcome


def _failed(report: Report, *problems: Problem) -> Report:
    return replace(report, errors=tuple(dict.fromkeys((*report.errors, *problems))))


def _attempt(outcome: Outcome, home: Home, hosts: Hosts, request: Request, may_repair: bool) -> None:
    draft = outcome.draft = Draft()
    plan = Plan(draft, home, hosts)
    try:
        _make_plan(plan, request)
    finally:
        # Until the changes have landed, what is true is the old roster.
        outcome.report = _describe(plan, plan.ledger.roster)
    changes = draft.changes()
    outcome.was_repair = bool(changes) and request.action == "apply" and not plan.wants_something_new
    if outcome.was_repair and not may_repair:
        message = _("Something keeps overwriting this file, so repairs have stopped. Stop it, then regenerate.")
        raise PaodingError(Problem.at(changes[-1].path, message))
    if not request.dry_run:
        outcome.worth_retrying = True
        landing.clear_leftovers(home)
        if request.action in CONFIG_ACTIONS and (displaced := draft.original(home.config)):
            History(home.state_dir).record(displaced, applied=False)
        landing.land(changes, home)
        outcome.worth_retrying = not hosts.all_answered
        try:
            if plan.config is not None:
                History(home.state_dir).record(plan.config)
            if plan.wants_something_new:
                write_atomic(spare_ledger_path(home), draft.read(ledger_path(home)) or b"")
        except PaodingError as error:
            plan.warnings += error.problems
    shown = [change for change in changes if home.own_dir not in change.path.parents and change.path.suffix != ".mjs"]
    outcome.report = replace(
        _describe(plan, plan.roster),
        summary=tuple(plan.summary),
        files=tuple(str(change.path) for change in changes),
        diff="".join(change.diff() for change in shown) if request.with_diff else "",
        is_default=plan.is_default(),
    )
    outcome.finished, outcome.was_first, outcome.took_over = True, not plan.ledger.roster.teams, plan.takes_over


def _make_plan(plan: Plan, request: Request) -> None:
    if request.action == "uninstall":
        plan.uninstall()
        return
    if request.action == "save":
        if request.replacing is not None and (plan.draft.original(plan.home.config) or b"") != request.replacing:
            raise _ConflictError(Problem.at(plan.home.config, _("The file has changed since it was opened.")))
        plan.draft.write(plan.home.config, request.config)
    elif request.action == "reset":
        plan.draft.write(plan.home.config, starter_config())
    elif request.action == "restore":
        revision = _revision(History(plan.home.state_dir), request.revision)
        plan.draft.write(plan.home.config, revision.read())
        plan.summary.append(_("Restored config #{n}. The one it replaced is in the history").format(n=revision.number))
    elif request.action == "disable-plugin":
        for profile in npm_plugin.switch_off(plan.draft, plan.home):
            plan.summary.append(_('Switched dsh-paoding off in profile "{name}"').format(name=profile.name))
    plan.apply(deleted=request.presets)
    if plan.errors and (request.action in CONFIG_ACTIONS or not plan.roster.teams):
        raise PaodingError(*plan.errors)
    if request.action == "make-default":
        plan.make_default()
        plan.summary.append(_("New conversations now start on the team"))
    for preset in request.presets:
        if preset in plan.roster.ids:
            raise PaodingError(_('"{id}" is still in use, so nothing was deleted.').format(id=preset))
        if preset not in plan.ledger.roster.ids:
            raise PaodingError(_('There is no retired preset "{id}".').format(id=preset))
        plan.summary.append(_("Deleted {id}").format(id=preset))


def _revision(history: History, number: int | None) -> Revision:
    """With no number, the last good one."""
    if number is not None:
        parse_config((revision := history.revision(number)).read(), revision.path)
        return revision
    for revision in reversed(history.revisions()):
        with contextlib.suppress(PaodingError):
            parse_config(revision.read(), revision.path)
            return revision
    raise PaodingError(_("There is no earlier config to restore."))


def _describe(plan: Plan, roster: Roster) -> Report:
    has_role_presets = any(host.generation.roles == "presets" for host in plan.hosts)
    presets = []
    for preset in roster:
        name = str(render.listing(preset)["name"])
        if isinstance(preset, TeamPreset):
            roles = tuple(member.role for member in preset.members)
            presets.append(PresetInfo(preset.id, name, "team", preset.retired, preset.workspace, roles))
        elif has_role_presets or preset.retired:
            presets.append(PresetInfo(preset.id, name, "role", preset.retired))
    return Report(
        str(plan.home.root),
        str(plan.home.config),
        errors=tuple(plan.errors),
        warnings=tuple(plan.warnings),
        broken_patches=tuple(dict.fromkeys(plan.broken_patches)),
        presets=tuple(presets),
        hosts=tuple(HostInfo(h.version, str(h.launcher) if h.launcher else None, h.is_desktop) for h in plan.hosts),
        config_is_empty=plan.config_is_empty,
        npm_plugin_profiles=tuple(profile.name for profile in npm_plugin.enabled_in(plan.draft, plan.home)),
    )
