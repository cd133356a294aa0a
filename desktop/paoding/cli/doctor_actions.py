"""What `paoding doctor` and `paoding inventory` do."""

import argparse
import contextlib
import sys
from pathlib import Path

from paoding.base.i18n import _
from paoding.base.settings import load_settings
from paoding.cli.terminal import confirm, current_home, print_json, print_problems
from paoding.doctor import repair, wording
from paoding.doctor.diagnose import diagnose
from paoding.doctor.export import export
from paoding.doctor.model import Diagnosis, Result
from paoding.host.home import Home
from paoding.host.installs import find_hosts
from paoding.inventory.scanner import Scan
from paoding.inventory.survey import completed, survey


def doctor(options: argparse.Namespace) -> int:
    home = current_home()
    # With --json, what is meant for a person goes to stderr, the question included.
    with contextlib.redirect_stdout(sys.stderr if options.json else sys.stdout):
        code, result = _undo(home) if options.undo else _examine(home, options)
    if options.json:
        print_json(result)
    return code


def _undo(home: Home) -> tuple[int, dict[str, object]]:
    fixes = repair.undo(home)
    for label in fixes:
        print(_("Taken back: {fix}").format(fix=label))
    return 0, {"taken_back": fixes}


def _examine(home: Home, options: argparse.Namespace) -> tuple[int, dict[str, object]]:
    diagnosis = diagnose(home, _show_progress)
    if not options.json:
        _print(diagnosis)
    code = int(bool(diagnosis.count("error")))
    if options.export:
        export(home, diagnosis, options.export.absolute())
        print(_("Wrote {file}. Secrets are masked; read it before you share it.").format(file=options.export))
        return 0, diagnosis.as_json()
    if not diagnosis.fixes:
        return code, diagnosis.as_json()
    if not options.fix:
        print(_("`paoding doctor --fix` makes these fixes, with a backup."))
        return code, diagnosis.as_json()
    if options.json and not options.yes:
        _print(diagnosis)
    if not confirm(_("Make these fixes? The files are backed up first."), yes=options.yes):
        return 1, diagnosis.as_json()
    done = repair.repair(home, diagnosis, diagnosis.fixes, _show_progress)
    if not options.json:
        print()
        _print(done.after, only_faults=True)
    print(wording.verdict(done))
    if done.applied:
        print(_("`paoding doctor --undo` takes the fixes back."))
    summary = {"outcome": done.outcome, "applied": done.applied, "backup": str(done.backup)}
    return int(done.outcome in ("incomplete", "taken-back")), done.after.as_json() | {"repair": summary}


def _show_progress(_results: tuple[Result, ...], running: str) -> None:
    if sys.stderr.isatty():
        print(_("Checking: {check}…").format(check=running).ljust(50), end="\r", file=sys.stderr, flush=True)


def _print(diagnosis: Diagnosis, *, only_faults: bool = False) -> None:
    if sys.stderr.isatty():
        print(" " * 70, end="\r", file=sys.stderr, flush=True)
    for result in diagnosis.results:
        if not only_faults or result.status in ("warning", "error"):
            print(*wording.result_lines(result), sep="\n")
    print(wording.headline(diagnosis))


def inventory(options: argparse.Namespace) -> int:
    workspaces = [str(Path(folder).absolute()) for folder in options.workspace]
    surveyed, due = survey(current_home(), find_hosts(load_settings()), workspaces, force=options.rescan)
    found = completed(surveyed, Scan(due))
    if options.json:
        print_json(found)
        return 0
    for group in found.groups:
        print(group.title, *filter(None, [group.failure]), *(tool.name for tool in group.tools), sep="\n  ")
    for root in found.skill_roots:
        print(_("Skills in {folder}").format(folder=root.path), *(skill.name for skill in root.skills), sep="\n  ")
    for provider in found.providers:
        print(_("Models of {provider}").format(provider=provider.id), *(m.id for m in provider.models), sep="\n  ")
    if found.workspaces:
        print(_("Workspaces"), *(workspace.path for workspace in found.workspaces), sep="\n  ")
    print_problems(warnings=found.problems)
    return 0
