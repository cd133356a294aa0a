"""`paoding check`, `upgrade`, `undo`, `hold`, `skip` and `unhold`."""

import contextlib
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from paoding.base.errors import PaodingError
from paoding.base.i18n import _, labelled
from paoding.base.settings import load_settings
from paoding.cli.terminal import confirm, print_json, print_problems
from paoding.generate.roster import was_uninstalled
from paoding.host.home import Home
from paoding.plugins import desktop, rollback, snapshots, store, wording
from paoding.plugins.check import check
from paoding.plugins.findings import Finding
from paoding.plugins.inventory import installed_plugins
from paoding.service import control
from paoding.service.updates_state import Question
from paoding.service.updates_wording import undo_question, upgrade_question

if TYPE_CHECKING:
    from paoding.plugins.plan import Plan


def run(command: str, options: Namespace) -> int:
    home = Home.locate(load_settings())
    if options.profile is not None:
        options.profile = _profile_name(home, options.profile)
    actions = {"check": _check, "upgrade": _upgrade, "undo": _undo, "hold": _hold, "skip": _skip, "unhold": _unhold}
    try:
        if command != "undo":
            for recovery in rollback.recover(home):
                print(recovery, file=sys.stderr)
        return actions[command](home, options)
    finally:
        control.tell(home, "updates-changed")


def _profile_name(home: Home, typed: str) -> str:
    if (found := home.profile_called(typed)) is None:
        names = [profile.name for profile in home.profiles()]
        message = _("There is no profile {name}. The profiles are: {names}.")
        raise PaodingError(message.format(name=typed, names=", ".join(names) or _("none")))
    return found


def _in_profile(findings: Iterable[Finding], options: Namespace) -> list[Finding]:
    return [found for found in findings if options.profile in (None, found.profile)]


def _named(findings: Iterable[Finding], options: Namespace) -> list[Finding]:
    chosen = [found for found in _in_profile(findings, options) if found.name in options.names]
    if missing := set(options.names) - {found.name for found in chosen}:
        raise PaodingError(*(_("{name} is not installed.").format(name=name) for name in sorted(missing)))
    return chosen


def _print_finding(found: Finding) -> None:
    print(labelled(f"{wording.title(found)} {found.installed or '?'}", wording.status(found)))
    for line in filter(None, (*wording.details(found), found.command, found.on_offer and found.link)):
        print(f"    {line}")


def _check(home: Home, options: Namespace) -> int:
    findings = check(home, load_settings())
    plugins = _in_profile(findings.plugins, options)
    shown = [*plugins, *findings.programs]
    failed = any(found.state == "failed" for found in shown)
    if options.json:
        print_json({"plugins": plugins, "programs": findings.programs})
        return int(failed)
    if not plugins:
        print(_("No plugins are installed."))
    for found in shown:
        _print_finding(found)
    if failed:
        print(_("Version check failed."), wording.proxy_hint(), file=sys.stderr)
    return int(failed)


def _upgrade(home: Home, options: Namespace) -> int:
    from paoding.plugins.plan import make_plan

    if bool(options.names) == options.all:
        print(_("Name the plugins to upgrade, or give --all."), file=sys.stderr)
        return 2
    settings = load_settings()
    plugins = check(home, settings).plugins
    chosen = _in_profile(plugins, options) if options.all else _named(plugins, options)
    left_out = [found for found in chosen if not found.can_upgrade]
    for found in left_out:
        if options.names or found.state != "current":
            _print_finding(found)
    plan = make_plan(home, settings, [found for found in chosen if found.can_upgrade])
    for refusal in plan.refusals:
        print(refusal, file=sys.stderr)
    unmet = [found for found in left_out if found.state == "failed" or (options.names and found.state != "current")]
    if not (plan.steps or plan.refusals or unmet):
        print(_("There is nothing to upgrade just now."))
    is_done = not plan.steps or _carry_out(home, plan, options)
    return int(bool(unmet or plan.refusals or not is_done))


def _print_question(question: Question) -> None:
    print(*question.lines, *(f"  $ {command}" for command in question.commands), sep="\n")


def _allows_young(question: Question) -> bool:
    print(*question.lines, sep="\n")
    return confirm(f"{question.extra}?", yes=False)


def _carry_out(home: Home, plan: "Plan", options: Namespace) -> bool:
    from paoding.plugins.upgrade import upgrade

    question, can_ask = upgrade_question(plan), not options.yes
    allow_young = options.allow_young or bool(can_ask and question.extra and _allows_young(question))
    question = (allow_young and question.with_extra) or question
    _print_question(question)
    if question.can_accept and not confirm(question.title, yes=options.yes):
        return False
    waits = plan.waits_for_desktop and (options.wait or (can_ask and confirm(f"{question.accept}?", yes=False)))
    with _cancelled_by_signals() as cancel:
        if waits:
            print(_("Waiting for DSH Desktop to quit…"))
            while desktop.is_running() and not cancel.wait(1):
                pass
        outcomes = upgrade(home, plan.steps, print, cancel, allow_young=allow_young)
    for outcome in outcomes:
        print(outcome, file=sys.stdout if outcome.is_installed else sys.stderr)
    if any(outcome.wants_young for outcome in outcomes):
        print(_("Add --allow-young to confirm it."), file=sys.stderr)
    has_presets = not any(outcome.is_installed for outcome in outcomes) or _after_change(home)
    return has_presets and all(outcome.is_installed for outcome in outcomes)


@contextlib.contextmanager
def _cancelled_by_signals() -> Iterator[threading.Event]:
    """Ctrl-C must stop the upgrade, and never the rollback that follows."""
    cancel = threading.Event()
    numbers = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    earlier = {number: signal.signal(number, lambda *_details: cancel.set()) for number in numbers}
    try:
        yield cancel
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _after_change(home: Home) -> bool:
    print(wording.restart_advice())
    check(home, load_settings())
    if was_uninstalled(home):
        return True
    report = control.regenerate(home)
    print_problems(warnings=report.warnings)
    for problem in report.errors:
        print(wording.presets_not_made(problem), file=sys.stderr)
    return not report.errors


def _undo(home: Home, options: Namespace) -> int:
    found = [one for one in snapshots.latest_per_profile(home) if options.profile in (None, one.record.profile)]
    if not found:
        raise PaodingError(_("There is no upgrade to undo."))
    snapshot = found[-1]
    profile = home.profile(snapshot.record.profile)
    if options.keep:
        if not confirm(_("Delete the snapshot of {profile}?").format(profile=profile.name), yes=options.yes):
            return 1
        rollback.keep(home, snapshot)
        return 0
    changed = snapshots.changed_since(snapshot, profile)
    if changed and options.yes and not options.force:
        raise PaodingError(*rollback.ChangedSinceError(changed).problems, _("Add --force to undo it all the same."))
    question = undo_question(snapshot, changed)
    _print_question(question)
    if not confirm(question.title, yes=options.yes):
        return 1
    rollback.undo(home, snapshot, changed)
    print(wording.undone(snapshot))
    return int(not _after_change(home))


def _installed(home: Home) -> Iterator[Finding]:
    """Without asking any registry. A profile that cannot be read has nothing to hold."""
    for profile in home.profiles():
        with contextlib.suppress(PaodingError):
            yield from (Finding(profile.name, one.name, one.version) for one in installed_plugins(profile).values())


def _hold(home: Home, options: Namespace) -> int:
    for found in _named(_installed(home), options):
        store.hold(home, found.key)
        print(_("{name} is held at {version}.").format(name=wording.title(found), version=found.installed))
    return 0


def _skip(home: Home, options: Namespace) -> int:
    chosen = _named(check(home, load_settings()).everything, options)
    for found in chosen:
        if found.on_offer:
            store.skip(home, found.key, found.on_offer)
            print(_("{name} {version} is skipped.").format(name=wording.title(found), version=found.on_offer))
        else:
            _print_finding(found)
    return int(not any(found.on_offer or found.state == "skipped" for found in chosen))


def _unhold(home: Home, options: Namespace) -> int:
    for found in _named((*_installed(home), *store.last_findings(home).programs), options):
        store.release(home, found.key)
        print(_("New versions of {name} are offered again.").format(name=wording.title(found)))
    return 0
