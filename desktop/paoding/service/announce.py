"""A report, as one notification and as lines of the log."""

import logging
from collections.abc import Callable

from paoding.base.errors import problem_lines
from paoding.base.i18n import _, capped, ngettext
from paoding.service.notices import Action, Notice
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


def notice_for(report: Report, was_repair: bool, submit: Callable[[Request], object]) -> Notice:
    details, action = "\n".join((*report.summary, *problem_lines(report.errors, report.warnings))), None
    if report.config_is_empty:
        action = Action(_("Restore the last good config"), lambda: submit(Request("restore")))
    elif was_repair and report.npm_plugin_profiles:
        action = Action(_("Switch off the dsh-paoding plugin"), lambda: submit(Request("disable-plugin")))
    if report.errors:
        kept = [_("The last good presets stay in place.")] if report.presets else []
        body = "\n".join(capped([problem.brief() for problem in report.errors], _LINES) + kept)
        return Notice(_("The team was not updated"), body, is_error=True, action=action, details=details)
    title = _("Team updated") if report.summary else _("The team is unchanged")
    lines = capped(report.summary, _LINES)
    if warnings := report.warnings:
        # One in the config is more likely to be from this save than one about the machine.
        first = next((problem for problem in warnings if problem.path == report.config), warnings[0])
        count = ngettext("{n} warning.", "{n} warnings.", len(warnings)).format(n=len(warnings))
        lines.append(f"{count} {first.brief()}")
    return Notice(
        _("Presets repaired") if was_repair else title,
        "\n".join(lines) or report.headline(),
        action=action,
        details=details,
    )
