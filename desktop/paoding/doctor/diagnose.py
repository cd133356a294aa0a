"""Running every check. Nothing in the home is written."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from paoding.base import parallel
from paoding.base.errors import PaodingError, describe_os_error
from paoding.base.i18n import _
from paoding.base.settings import load_settings
from paoding.doctor import boot_check, file_checks, program_checks, team_checks
from paoding.doctor.exam import Exam
from paoding.doctor.model import Diagnosis, Finding, Result
from paoding.host.home import Home
from paoding.host.installs import find_hosts
from paoding.host.processes import CancelledError
from paoding.inventory.scanner import Scan
from paoding.inventory.secrets import mask
from paoding.inventory.survey import completed, survey

Check = Callable[[Exam], Iterable[Finding]]
Progress = Callable[[tuple[Result, ...], str], None]  # the results so far, and the check now running


def checks() -> list[tuple[str, str, Check]]:
    """Each sees the files as the fixes of those before it would leave them. Finding nothing means that all is well."""
    return [
        ("dsh", "DeepSeek Harness", program_checks.dsh),
        ("patches", _("Patch files and profiles"), file_checks.patch_files),
        ("mcp", _("MCP server settings"), file_checks.mcp_rows),
        ("config", _("Config and skills"), team_checks.config),
        ("second-writer", _("Other writers"), team_checks.second_writer),
        ("drift", _("Generated presets"), team_checks.drift),
        ("wording", _("Shorter wording"), team_checks.short_wording),
        ("default", _("Default preset"), file_checks.default_preset),
        ("boot", _("Trial start"), boot_check.boot),
        ("tools", _("Tools"), team_checks.named_tools),
        ("models", _("Models"), team_checks.named_models),
        ("programs", _("Node and pnpm"), program_checks.node_and_pnpm),
    ]


def diagnose(home: Home, progress: Progress | None = None, cancel: threading.Event | None = None) -> Diagnosis:
    """Raises CancelledError, and PaodingError if the app's own settings cannot be read."""
    settings = load_settings()
    hosts = find_hosts(settings, ask_again=True)
    inventory, due = survey(home, hosts, force=True)
    scan = Scan(due)
    exam = Exam(home, settings, hosts, parallel.start(partial(completed, inventory, scan)), cancel or threading.Event())
    results: tuple[Result, ...] = ()
    secrets: set[str] = set()
    try:
        for name, title, check in checks():
            if exam.cancel.is_set():
                raise CancelledError
            if progress:
                progress(results, title)
            secrets.update(exam.secrets())
            masked = (
                replace(finding, problem=replace(finding.problem, message=mask(finding.problem.message, secrets)))
                for finding in _run(check, exam)
            )
            results += (Result(name, title, tuple(dict.fromkeys(masked))),)
    finally:
        scan.stop()
    output = tuple(mask(line, secrets) for line in exam.host_output)
    return Diagnosis(results, output, {change.path: change.before for change in exam.draft.changes()})


def _run(check: Check, exam: Exam) -> Iterable[Finding]:
    try:
        yield from check(exam)
    except PaodingError as error:
        yield from (Finding("error", problem) for problem in error.problems)
    except OSError as error:
        yield Finding("error", describe_os_error(error))
