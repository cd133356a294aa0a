"""The page on which the bridge is installed and removed, and its links are shown."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFormLayout, QVBoxLayout

from paoding.base.i18n import _
from paoding.gui.live.tool_settings import ToolSettings
from paoding.gui.widgets import ActionPanel, Page, button, heading, label, show_text, subheading
from paoding.service.live import LiveService
from paoding.service.live_state import LiveState

if TYPE_CHECKING:
    from paoding.service.background import Services


class ProfileCard(ActionPanel):
    def __init__(self, live: LiveService, profile: str) -> None:
        status = label()
        toggle = button("", lambda: live.set_installed(profile, profile not in live.state.installed))
        super().__init__(_('Profile "{name}"').format(name=profile), status, toggle)
        self.status, self.toggle, self.clashes, self._profile = status, toggle, label(), profile
        self.grid.addWidget(self.clashes, 2, 0, 1, 2)

    def refresh(self, state: LiveState) -> None:
        installed = self._profile in state.installed
        hosts = [host for host in state.hosts if host.profile == self._profile]
        linked = [_("Linked to DSH on port {port}.").format(port=host.port) for host in hosts]
        waiting = _("Installed. Waiting for DSH; if it is running and does not link soon, restart it.")
        self.status.setText("\n".join(linked) or (waiting if installed else _("Not installed.")))
        clashes = dict.fromkeys(clash.describe() for host in hosts for clash in host.clashes)
        show_text(self.clashes, "\n".join(f"⚠ {clash}" for clash in clashes))
        self.toggle.setText(_("Remove the bridge") if installed else _("Install the bridge"))
        self.toggle.setEnabled(not state.busy)


class LivePage(Page):
    def __init__(self, services: "Services") -> None:
        super().__init__()
        self._live = services.live
        self.cards: dict[str, ProfileCard] = {}
        self.message = label(bold=True)
        self._card_column = QVBoxLayout()
        self.tools = ToolSettings(self._live)
        introduction = _(
            "The bridge is a small plugin that lets this app talk to DSH while it runs. "
            "Installing it adds one row to a profile and downloads nothing."
        )
        self.column.addWidget(heading(_("Live link")))
        self.column.addWidget(label(introduction, muted=True))
        self.column.addLayout(self._card_column)
        self.column.addWidget(self.message)
        self.column.addWidget(subheading(_("What it adds")))
        self.column.addLayout(_features())
        self.column.addWidget(self.tools)
        self.column.addStretch()
        self.refresh()

    def refresh(self) -> None:
        state = self._live.state
        profiles = dict.fromkeys((*state.eligible, *state.installed))
        for profile in profiles:
            if profile not in self.cards:
                self.cards[profile] = ProfileCard(self._live, profile)
                self._card_column.addWidget(self.cards[profile])
        for profile, card in self.cards.items():
            card.setVisible(profile in profiles)
            card.refresh(state)
        self.tools.refresh()
        show_text(self.message, _("Working…") if state.busy else state.problem)


def _features() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=18, verticalSpacing=8)
    for name, meaning in (
        ("/btw", _("Ask a side question while the agent works. It is not interrupted, and nothing is saved.")),
        ("/fresh", _("Carry a long conversation over into a new one, from a summary.")),
        (_("Tray"), _("See which conversations are working, and hear when one finishes or needs approval.")),
        (_("Pickers"), _("Choose from the tools and models that DSH really has.")),
    ):
        form.addRow(label(name, bold=True), label(meaning))
    return form
