"""The window in which a fresh start is chosen and followed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QVBoxLayout

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.gui import widgets
from paoding.gui.live.parts import ConversationPicker, Errand, bring_forward
from paoding.live.client import Cancel
from paoding.live.fresh import Fresh, StillRunningError
from paoding.service.live import LiveService


class FreshDialog(QDialog):
    _stepped = Signal(str)

    def __init__(self, live: LiveService) -> None:
        super().__init__()
        self.setWindowTitle(_("Fresh start"))
        self._live = live
        self._cancel: Cancel | None = None  # set while one is under way
        self.picker, self.preset = ConversationPicker(live), QComboBox()
        self.status, self.progress = widgets.label(), widgets.busy_bar()
        buttons = QDialogButtonBox()
        self.start = buttons.addButton(_("&Start fresh"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.leave = buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        self._lay_out(buttons)

        self._presets, self._run = Errand(self), Errand(self)
        self._presets.done.connect(self._list_presets)
        self._run.done.connect(self._finished)
        self._run.failed.connect(self._failed)
        self._stepped.connect(self.status.setText)
        self.picker.currentIndexChanged.connect(self._conversation_chosen)
        buttons.accepted.connect(lambda: self._start(stop_turn=False))
        buttons.rejected.connect(self.reject)

    def open_for_choice(self) -> None:
        if not self._cancel:
            self.picker.load()
            self._conversation_chosen()
            self._show("", None)
        bring_forward(self)

    def reject(self) -> None:
        """While one is under way, the window stays to say how it ended."""
        if self._cancel:
            self._cancel.set()
        else:
            super().reject()

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        form = QFormLayout()
        form.addRow(_("C&onversation:"), self.picker)
        form.addRow(_("&Preset:"), self.preset)
        explanation = _(
            "The conversation is summarised and goes on in a new one, with the same folder, model and permission. "
            "The old one is archived once the new one is ready."
        )
        column = QVBoxLayout(self)
        column.setSpacing(12)
        column.addWidget(widgets.label(explanation))
        column.addLayout(form)
        column.addWidget(self.status)
        column.addWidget(self.progress)
        column.addStretch()
        column.addWidget(buttons)
        self.setMinimumWidth(self.fontMetrics().height() * 28)

    def _conversation_chosen(self) -> None:
        self.preset.clear()
        self.preset.addItem(_("The same as now"), "")
        self.start.setEnabled(self.picker.chosen is not None)
        if chosen := self.picker.chosen:
            self._presets.start(lambda: self._live.features.presets(chosen.host))

    def _list_presets(self, presets: dict[str, str]) -> None:
        for preset, name in presets.items():
            if self.preset.findData(preset) < 0:
                self.preset.addItem(name, preset)

    def _start(self, *, stop_turn: bool) -> None:
        chosen, preset, cancel = self.picker.chosen, self.preset.currentData(), Cancel()
        if chosen:
            self._show(_("Starting…"), cancel)
            start = self._live.features.start_fresh
            self._run.start(
                lambda: start(chosen, preset, stop_turn=stop_turn, on_step=self._stepped.emit, cancel=cancel)
            )

    def _finished(self, fresh: Fresh) -> None:
        self._show(fresh.describe(), None)
        if fresh.not_archived:
            self.start.setEnabled(False)
        else:
            self.accept()

    def _failed(self, error: PaodingError) -> None:
        is_running = isinstance(error, StillRunningError)
        self._show("" if is_running else str(error), None)
        question, consequence = _("This conversation is still working."), _("Starting fresh stops its current turn.")
        if is_running and widgets.confirm(self, question, consequence, _("Stop it and start fresh")):
            self._start(stop_turn=True)

    def _show(self, status: str, cancel: Cancel | None) -> None:
        self._cancel = cancel
        self.status.setText(status)
        self.status.setVisible(bool(status))
        self.progress.setVisible(cancel is not None)
        self.leave.setText(_("Close") if status and not cancel else _("Cancel"))
        for widget in (self.picker, self.preset):
            widget.setEnabled(cancel is None)
        self.start.setEnabled(cancel is None and self.picker.chosen is not None)
        self.resize(self.width(), self.heightForWidth(self.width()))
