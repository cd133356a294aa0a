"""The step before a change: what will happen, the exact commands, and the user's word."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialogButtonBox, QFrame, QScrollArea, QVBoxLayout, QWidget

from paoding.base.i18n import _
from paoding.gui.widgets import TextBox, button, checkbox, paragraph
from paoding.service.updates import Updates
from paoding.service.updates_state import Question


class QuestionPanel(QWidget):
    def __init__(self, updates: Updates) -> None:
        super().__init__()
        self._updates = updates
        self._question: Question | None = None
        self.title, self.lines = paragraph(bold=True), paragraph()
        self.lines.setAlignment(Qt.AlignmentFlag.AlignTop)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(self.lines)
        self._promise = paragraph(
            _("A snapshot is taken first, and put back if the result cannot be trusted. This will run:")
        )
        self.commands = TextBox(_("Commands"), is_code=True)
        self.extra = checkbox()
        self.extra.toggled.connect(self._show)
        self.accept = button("", lambda: updates.answer(True, extra=self.extra.isChecked()))
        self.decline = button(_("Cancel"), lambda: updates.answer(False))
        buttons = QDialogButtonBox()
        buttons.addButton(self.accept, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(self.decline, QDialogButtonBox.ButtonRole.RejectRole)
        self.decline.setDefault(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.title, scroller, self._promise, self.commands, self.extra, buttons):
            layout.addWidget(widget)
        layout.addStretch(1)
        self._scroller = scroller

    def ask(self, question: Question) -> None:
        if question is self._question:
            return
        self._question = question
        self.extra.setText(question.extra)
        self.extra.setChecked(False)
        self.extra.setVisible(bool(question.extra))
        self._show()
        self.decline.setFocus()  # a key meant for the list must not start an upgrade

    def _show(self) -> None:
        assert self._question
        longest = self._question.with_extra or self._question  # sets the sizes, so that the box does not move
        question = longest if self.extra.isChecked() else self._question
        self.title.setText(question.title)
        self.lines.setText("\n".join(question.lines))
        line = self.fontMetrics().lineSpacing()
        self._scroller.setFixedHeight(int(line * 1.3 * min(len(longest.lines), 10)) + line)  # Chinese lines are taller
        self.commands.setPlainText("\n".join(question.commands))
        self.commands.setFixedHeight(line * (min(2 * len(longest.commands), 8) + 2))
        for widget in (self._promise, self.commands):
            widget.setVisible(bool(longest.commands))
        self.accept.setText(question.accept)
        self.accept.setEnabled(question.can_accept)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.decline.click()
        else:
            super().keyPressEvent(event)
