"""The small window in which a side question is asked and its answer streams in."""

from PySide6.QtCore import QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.gui.live.markdown import MarkdownView
from paoding.gui.live.parts import ConversationPicker, bring_forward
from paoding.gui.widgets import button, label, show_text
from paoding.live.btw import Exchange
from paoding.service.children_wording import one_line
from paoding.service.live import LiveService

_REDRAW_MS = 50
_SHOWN_QUESTION = 240
_SCREEN_MARGIN = 16


class SideQuestionPopup(QWidget):
    _grew = Signal()

    def __init__(self, live: LiveService) -> None:
        super().__init__(None, Qt.WindowType.Dialog | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle(_("Side question"))
        self._live = live
        self._exchange: Exchange | None = None
        self._is_stale = False
        self.picker, self.answer = ConversationPicker(live), MarkdownView()
        self.question, self.status = label(bold=True), label(muted=True)
        self.answer.setAccessibleName(_("Answer"))
        self.input = QLineEdit(maxLength=2**30)
        self.input.setAccessibleName(_("Side question"))
        self.ask, self.copy = button(_("&Ask"), self._ask), button(_("&Copy"), self._copy)
        self.stop = button(_("&Stop"), self._stop)
        self._lay_out()

        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._redraw_if_stale)
        self._grew.connect(self._redraw_soon)
        live.on_answer = lambda _exchange: self._grew.emit()
        self.input.returnPressed.connect(self.ask.click)
        self.input.textChanged.connect(self._enable)
        self.picker.currentIndexChanged.connect(self._enable)
        self.picker.activated.connect(self._show_last)
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, self.close)

    def open_for_question(self) -> None:
        self._open(None)

    def open_with(self, exchange: Exchange) -> None:
        self._open(exchange)

    def _lay_out(self) -> None:
        actions, asking = QHBoxLayout(), QHBoxLayout()
        actions.addWidget(self.status, 1)
        for widget in (self.stop, self.copy):
            actions.addWidget(widget, alignment=Qt.AlignmentFlag.AlignTop)
        asking.addWidget(self.input, 1)
        asking.addWidget(self.ask)
        column = QVBoxLayout(self)
        column.setSpacing(8)
        column.addWidget(self.picker)
        column.addWidget(self.question)
        column.addWidget(self.answer, 1)
        column.addLayout(actions)
        column.addLayout(asking)
        area = (QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()).availableGeometry()
        self.resize((QSize(29, 25) * self.fontMetrics().height()).boundedTo(area.size() * 0.9))
        frame = self.fontMetrics().height() * 2
        self.move(area.bottomRight() - QPoint(self.width() + _SCREEN_MARGIN, self.height() + _SCREEN_MARGIN + frame))

    def _open(self, exchange: Exchange | None) -> None:
        self._exchange = exchange
        self.picker.load(exchange.conversation if exchange else None)
        self._show_exchange()
        bring_forward(self)
        self.input.setFocus()

    def _ask(self) -> None:
        if conversation := self.picker.chosen:
            try:
                self._exchange = self._live.features.ask(conversation, self.input.text().strip())
            except PaodingError as error:  # the question stays in the box
                self.status.setText(str(error))
                return
            self.input.clear()
            self._show_exchange()

    def _stop(self) -> None:
        if self._exchange:
            self._exchange.cancel.set()

    def _copy(self) -> None:
        if self._exchange:
            QGuiApplication.clipboard().setText(self._exchange.answer)
            self.status.setText(_("Copied."))

    def _show_last(self) -> None:
        chosen = self.picker.chosen
        self._exchange = self._live.features.side_questions.last(chosen.id) if chosen else None
        self._show_exchange()

    def _redraw_soon(self) -> None:
        """The first words and the last are shown at once, and those between at intervals."""
        self._is_stale = True
        if not self._redraw.isActive() or (self._exchange and self._exchange.done):
            self._redraw_if_stale()

    def _redraw_if_stale(self) -> None:
        if self._is_stale and self.isVisible():
            self._is_stale = False
            self._show_exchange()
            self._redraw.start()

    def _show_exchange(self) -> None:
        exchange = self._exchange
        done = exchange is None or exchange.done  # read first: once it is set, the answer is whole
        show_text(self.question, one_line(exchange.question, _SHOWN_QUESTION) if exchange else "")
        self.answer.show_markdown(exchange.answer if exchange else "")
        self.answer.setPlaceholderText("" if exchange else _("The answer appears here."))
        settled = _("Not saved, and the agent does not see it.")
        self.status.setText((exchange and exchange.error) or (settled if done else _("Answering…")))
        self.stop.setVisible(not done)
        self.copy.setEnabled(bool(exchange and exchange.answer))
        self.input.setPlaceholderText(_("Ask a follow-up") if exchange else _("Ask about this conversation"))
        self._enable()

    def _enable(self) -> None:
        self.ask.setEnabled(bool(self.picker.chosen and self.input.text().strip()))
