"""The Updates page: the list of versions, or else the upgrade that is being asked about or carried out."""

from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from paoding.base.i18n import _
from paoding.gui.updates.progress_panel import ProgressPanel
from paoding.gui.updates.question_panel import QuestionPanel
from paoding.gui.updates.summary import clock, failure_lines, headline
from paoding.gui.updates.versions_panel import VersionsPanel
from paoding.gui.widgets import button, heading, page_layout, paragraph, row, show_text
from paoding.plugins.snapshots import Snapshot
from paoding.service.updates import Updates


class UpdatesPage(QWidget):
    def __init__(self, updates: Updates, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._updates = updates
        self._snapshots: tuple[Snapshot, ...] = ()
        self.summary, self.failure = paragraph(muted=True), paragraph()
        self.check = button(_("&Check now"), updates.check_now)
        self.upgrade_all = button(_("Upgrade &all…"), updates.upgrade)
        self.versions, self.question = VersionsPanel(updates), QuestionPanel(updates)
        self.progress = ProgressPanel(updates)
        self.panels = QStackedWidget()
        for panel in (self.versions, self.question, self.progress):
            self.panels.addWidget(panel)
        self.ways_back = QWidget()
        self._layout = page_layout(self)
        self._layout.addLayout(row(heading(_("Updates")), self.check, self.upgrade_all))
        self._layout.addWidget(self.summary)
        self._layout.addWidget(self.failure)
        self._layout.addWidget(self.panels, stretch=1)
        self._layout.addWidget(self.ways_back)
        self.refresh()

    def refresh(self) -> None:
        state = self._updates.state
        if state.question:
            self.panels.setCurrentWidget(self.question)
            self.question.ask(state.question)
        elif state.is_upgrading or state.is_waiting_for_desktop or state.messages:
            self.panels.setCurrentWidget(self.progress)
        else:
            self.panels.setCurrentWidget(self.versions)
        shows_list = self.panels.currentWidget() is self.versions
        self.versions.refresh()
        self.progress.refresh()
        self.summary.setText(headline(state))
        self.summary.setVisible(shows_list or state.is_upgrading or state.is_waiting_for_desktop)
        show_text(self.failure, "\n".join(failure_lines(state)) if state.has_failed and shows_list else "")
        self.check.setText(_("&Retry") if state.has_failed else _("&Check now"))
        self.check.setVisible(shows_list)
        self.upgrade_all.setVisible(shows_list)
        self.upgrade_all.setEnabled(not state.is_busy and bool(state.findings.upgradable))
        if state.snapshots != self._snapshots:
            self._show_ways_back(state.snapshots)
        self.ways_back.setVisible(bool(state.snapshots) and not (state.question or state.is_upgrading))

    def hideEvent(self, event: QHideEvent) -> None:
        if not (event.spontaneous() or self._updates.state.is_busy):  # the result has been seen
            self._updates.dismiss()

    def _show_ways_back(self, snapshots: tuple[Snapshot, ...]) -> None:
        earlier, self.ways_back, self._snapshots = self.ways_back, QWidget(), snapshots
        layout = QVBoxLayout(self.ways_back)
        layout.setContentsMargins(0, 6, 0, 0)
        for snapshot in snapshots:
            buttons = [button(_("Undo…"), partial(self._updates.undo, snapshot))]
            if snapshot.is_unfinished:
                buttons.append(button(_("Keep as it is"), partial(self._updates.keep, snapshot)))
            layout.addLayout(row(paragraph(_describe(snapshot), bold=snapshot.is_unfinished), *buttons))
        self._layout.replaceWidget(earlier, self.ways_back)
        earlier.hide()
        earlier.setParent(None)
        earlier.deleteLater()


def _describe(snapshot: Snapshot) -> str:
    record = snapshot.record
    changes = ", ".join(map(str, record.changes[:2])) + (", …" if record.changes[2:] else "")
    if snapshot.is_unfinished:
        message = _("Unfinished upgrade in {profile}, {time}: {changes}")
    else:
        message = _("Last upgrade in {profile}, {time}: {changes}")
    return message.format(profile=record.profile, time=clock(record.taken_at), changes=changes)
