"""An upgrade under way, with its output, and then how it ended."""

from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from paoding.base.i18n import _
from paoding.gui.widgets import Banner, TextBox, busy_bar, button, paragraph, row, show_text
from paoding.service.updates import Updates

_MOST_MESSAGES = 6


class ProgressPanel(QWidget):
    def __init__(self, updates: Updates) -> None:
        super().__init__()
        self._updates = updates
        self._lines: tuple[str, ...] = ()
        self._trouble = Banner(self)
        self.failures, self.results = self._trouble.text, paragraph()
        self.bar = busy_bar()
        self.output = TextBox(_("Output"), is_code=True)
        scroll = self.output.verticalScrollBar()
        scroll.rangeChanged.connect(lambda _top, end: None if scroll.isSliderDown() else scroll.setValue(end))
        self.cancel = button(_("Cancel the upgrade"), updates.cancel)
        self.back = button(_("&Back to the list"), updates.dismiss)
        self.details = button(_("&Details"), self.refresh)
        self.details.setCheckable(True)

        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self._trouble, self.results, self.bar):
            layout.addWidget(widget)
        layout.addWidget(self.output, stretch=1000)
        layout.addLayout(row(self.back, self.details, None, self.cancel))
        layout.addStretch(1)

    def refresh(self) -> None:
        state = self._updates.state
        for show, is_error in ((self._trouble.say, True), (partial(show_text, self.results), False)):
            texts = [message.text for message in state.messages if message.is_error == is_error]
            if len(texts) > _MOST_MESSAGES:  # the output below has them all
                texts[_MOST_MESSAGES - 2 : -1] = ["…"]
            show("\n".join(texts))
        is_running = state.is_upgrading or state.is_waiting_for_desktop
        self.bar.setVisible(state.is_upgrading)
        self.cancel.setVisible(is_running)
        self.back.setVisible(not is_running)
        self.details.setVisible(bool(state.output) and not is_running)
        self.output.setVisible(state.is_upgrading or (self.details.isChecked() and bool(state.output)))
        if state.output[: len(self._lines)] != self._lines:
            self.output.clear()
            self._lines = ()
        if fresh := state.output[len(self._lines) :]:
            self.output.appendPlainText("\n".join(fresh))
        self._lines = state.output
