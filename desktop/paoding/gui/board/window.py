"""The board. It looks at the children ten times a second, and only while it is in view and one is at work."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFont, QHideEvent, QKeySequence, QShortcut, QShowEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.gui.board.tree import Tree
from paoding.gui.live.parts import Errand, bring_forward
from paoding.gui.widgets import TextBox, button, confirm, heading, label, page_layout, row, show_text, size_to_fit
from paoding.live.children.model import Child
from paoding.service import children_wording as wording
from paoding.service.children_transcript import Entry, transcript
from paoding.service.live import LiveService

_REFRESH_MS = 100
_MOST_FLAGS = 3


class Transcript(QDialog):
    def __init__(self, parent: QWidget, live: LiveService, child: Child) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Transcript: {title}").format(title=wording.title(child)))
        size_to_fit(self, 760, 600)
        self.text = TextBox(_("Transcript"))
        self.text.setPlaceholderText(_("Loading…"))
        self._reading = Errand()
        self._reading.done.connect(self._show)
        reload = button(_("Reload"), lambda: self._reading.start(lambda: transcript(live.home, child)))
        buttons = QDialogButtonBox()
        buttons.addButton(reload, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(button(_("Close"), self.reject), QDialogButtonBox.ButtonRole.RejectRole)
        column = QVBoxLayout(self)
        column.addWidget(self.text)
        column.addWidget(buttons)
        reload.click()

    def _show(self, entries: list[Entry]) -> None:
        self.text.clear()
        cursor, bold = QTextCursor(self.text.document()), QTextCharFormat()
        bold.setFontWeight(QFont.Weight.Bold)
        cursor.beginEditBlock()
        for entry in entries:
            cursor.insertText(f"{entry.heading}\n" * bool(entry.heading), bold)
            cursor.insertText(f"{entry.text.rstrip()}\n\n", QTextCharFormat())
        cursor.endEditBlock()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)


class Board(QWidget):
    def __init__(self, live: LiveService) -> None:
        super().__init__()
        self.setWindowTitle(_("Sub-agent board"))
        size_to_fit(self, 1100, 620)
        self._live, self._children = live, live.children
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        self._errand, self._problem = Errand(self), ""
        self._errand.done.connect(self.refresh)
        self._errand.failed.connect(self._failed)
        self.summary, self.flags, self.detail = label(muted=True), label(bold=True), label(muted=True)
        self.detail.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.tree = Tree()
        self.tree.itemSelectionChanged.connect(self._follow_choice)
        self.tree.itemActivated.connect(self._open_transcript)
        self.transcript = button(_("Transcript"), self._open_transcript)
        self.cancel = button(_("Stop selected"), lambda: self._cancel(self._chosen_children()))
        self.clear = button(_("Clear finished"), self._clear)
        self.cancel_all = button(_("Stop all"), self._cancel_all)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        column = page_layout(self)
        for part in (heading(_("Sub-agents")), self.summary, self.flags, self.tree, self.detail):
            column.addWidget(part)
        column.addLayout(row(self.transcript, self.cancel, None, self.clear, self.cancel_all))

    def open(self) -> None:
        bring_forward(self)
        self.tree.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._timer.stop()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        rounds = self._children.crew.rounds()
        active = [one for one in rounds if not one.is_over]
        self.tree.show_rounds(rounds)
        states = [child.state for one in active for child in one.children]
        counts = _("Running: {running} · Queued: {queued}")
        empty = _("Swarms and routed sub-agents appear here. To start one, ask in DSH: “Use a swarm to …”.")
        idle = _("None is running.") if rounds else empty
        counted = counts.format(running=states.count("running"), queued=states.count("queued"))
        self.summary.setText(counted if active else idle)
        warnings = [text for one in active or rounds[-1:] for text in wording.overlaps(one)]
        show_text(self.flags, "\n".join(f"⚠ {text}" for text in [self._problem, *warnings[:_MOST_FLAGS]] if text))
        self.cancel_all.setEnabled(bool(active))
        self.clear.setEnabled(len(rounds) > len(active))
        self._follow_choice()
        (self._timer.start if active else self._timer.stop)()

    def _chosen_children(self) -> list[Child]:
        chosen = self.tree.chosen
        return [] if chosen is None else [chosen[1]] if chosen[1] else chosen[0].children

    def _follow_choice(self) -> None:
        round_, child = self.tree.chosen or (None, None)
        self.transcript.setEnabled(child is not None)
        self.cancel.setEnabled(not all(one.is_over for one in self._chosen_children()))
        if round_ and child:
            text = " ".join((*wording.flags(round_)[child.id], child.error or child.last_words))
        else:
            text = round_.goal if round_ else ""
        self.detail.setText(wording.one_line(text, 300))

    def _open_transcript(self) -> None:
        if (chosen := self.tree.chosen) and chosen[1]:
            Transcript(self, self._live, chosen[1]).show()

    def _cancel(self, children: list[Child]) -> None:
        self._problem = ""
        self.tree.setFocus()  # or it would pass to the next button when this one is disabled
        self._errand.start(lambda: self._children.cancel(children))

    def _cancel_all(self) -> None:
        children = self._children.everyone()
        consequence = _("What they have already written stays as it is.")
        if confirm(self, _("Stop every sub-agent?"), consequence, _("Stop them")):
            self._cancel(children)

    def _clear(self) -> None:
        crew = self._children.crew
        consequence = _("A repeated swarm will then run again, and finished sub-agents cannot be continued.")
        if confirm(self, _("Clear the finished rounds?"), consequence, _("Clear")):
            self._errand.start(lambda: crew.clear(crew.rounds()))

    def _failed(self, error: PaodingError) -> None:
        self._problem = str(error)
        self.refresh()
