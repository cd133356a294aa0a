"""A report, as one notification and as lines of the log."""

import logging
from collections.abc import Callable
from pathlib import Path

from paoding.base.errors import problem_lines
from paoding.base.i18n import _, capped, ngettext, sentences
from paoding.service.notices import Action, Notice
from paoding.service.operations import Outcome
from paoding.service.report import Report, Request

log = logging.getLogger(__name__)
_LINES = 4


def log_report(report: Report) -> None:
    for line in report.summary:
        log.info("%s", line)
    for problem in report.warnings:
        log.warning("%s", problem)
    for problem in report.errors:
        log.error("%s", problem)


def notice_for(
    request: Request, outcome: Outcome, before: Report | None, submit: Callable[[Request], object]
) -> Notice:
    report = outcome.report
    details, action = "\n".join((*report.summary, *problem_lines(report.errors, report.warnings))), None
    if report.config_is_empty:
        action = Action(_("Restore the last good config"), lambda: submit(Request("restore")))
    elif (outcome.was_repair or outcome.took_over) and report.npm_plugin_profiles:
        action = Action(_("Switch off the dsh-paoding plugin"), lambda: submit(Request("disable-plugin")))
    if report.faults:
        lines = capped(
            [problem.brief(None if report.errors else Path(report.home)) for problem in report.faults], _LINES
        )
        if not report.errors:
            lines.append(_("The doctor can mend it."))
        elif report.presets:
            lines.append(_("The last good presets stay in place."))
        title = _("The team was not updated") if report.errors else report.headline()
        return Notice(title, "\n".join(lines), is_error=True, action=action, details=details)
    lines = capped(report.summary, _LINES)
    if outcome.was_first and not outcome.took_over:
        lines.append(_("Change it from the tray icon, or in {config}.").format(config=report.config))
    if warnings := report.warnings_since(before):
        # One in the config is more likely to be from this save than one about the machine.
        first = next((problem for problem in warnings if problem.path == report.config), warnings[0])
        count = ngettext("{n} warning.", "{n} warnings.", len(warnings)).format(n=len(warnings))
        lines.append(sentences(count, first.brief()))
    return Notice(
        _title(request, outcome, before), "\n".join(lines) or report.headline(), action=action, details=details
    )


def _title(request: Request, outcome: Outcome, before: Report | None) -> str:
    report = outcome.report
    if request.action == "make-default":
        return _("The team is DSH's default")
    if request.action == "disable-plugin":
        return _("The dsh-paoding plugin is off")
    if outcome.took_over:
        return _("Took over from the dsh-paoding plugin")
    if outcome.was_first:
        return _("Your team is ready")
    if before and before.hosts and not before.hosts[0].path and report.hosts[0].path:
        return _("Found {host}. Your team is ready").format(host=report.hosts[0].describe())
    if outcome.was_repair:
        return _("Presets repaired")
    if report.summary:
        return _("Team updated")
    return _("The problem is solved") if before and before.faults else _("The team is unchanged")
