"""The service's state as an icon and a sentence."""

from paoding.base.i18n import _
from paoding.gui.icons import Health
from paoding.service.team_service import TeamState


def describe(state: TeamState) -> tuple[Health, str]:
    if state.report is None or state.working:
        return "working", _("Updating the presets…")
    if state.report.faults:
        return "attention", state.report.headline()
    if state.paused:
        return "paused", _("Paused: saves are not applied")
    return "fine", state.report.headline()
