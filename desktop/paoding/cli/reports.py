"""Sending a request about the team, and printing its report."""

from typing import TYPE_CHECKING, Any

from paoding.base.i18n import _, ngettext
from paoding.cli.terminal import current_home, print_problems

if TYPE_CHECKING:
    from paoding.service.report import Report


def execute(**request: Any) -> "Report":
    from paoding.service import control
    from paoding.service.report import Request

    return control.execute(current_home(), Request(**request))


def finish(report: "Report") -> int:
    for line in report.summary:
        print(line)
    print_advice(report)
    if report.errors:
        if report.presets:
            print(_("The last good presets stay in place."))
        return 1
    count = len(report.files)
    changed = (
        ngettext("{n} file changed", "{n} files changed", count).format(n=count) if count else _("nothing to change")
    )
    print(f"{report.headline()} ({changed})")
    return 0


def print_advice(report: "Report") -> None:
    print_problems(report.errors, report.warnings)
    if report.broken_patches:
        print(_("`paoding doctor --fix` can mend the patch file."))
    if report.config_is_empty:
        print(_("`paoding restore` brings back the last good config; `paoding reset` starts afresh."))
    if report.npm_plugin_profiles:
        print(_("The dsh-paoding npm plugin is still on. `paoding disable-plugin` switches it off."))
