"""What the side-question popup and the fresh-start dialog share."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.live.link import explained_discreetly
from paoding.live.model import Conversation
from paoding.service.live import LiveService


class Errand(QObject):
    """Runs work on another thread, and signals its outcome on this one."""

    done = Signal(object)
    failed = Signal(object)  # a PaodingError

    def start(self, work: Callable[[], Any]) -> None:
        threading.Thread(target=self._run, args=(work,), name="live-errand", daemon=True).start()

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            self.done.emit(work())
        except Exception as error:
            self.failed.emit(explained_discreetly(error))


class ConversationPicker(QComboBox):
    def __init__(self, live: LiveService) -> None:
        super().__init__()
        self._live = live
        self._conversations: list[Conversation] = []
        self.setAccessibleName(_("Conversation"))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._listing = Errand(self)
        self._listing.done.connect(self._listed)
        self._listing.failed.connect(self._failed)

    @property
    def chosen(self) -> Conversation | None:
        return self._conversations[self.currentIndex()] if self.currentIndex() >= 0 else None

    def load(self, chosen: Conversation | None = None) -> None:
        self.setPlaceholderText(_("Loading conversations…"))
        self._fill([chosen] if chosen else [])
        self._listing.start(self._live.features.conversations)

    def _listed(self, conversations: list[Conversation]) -> None:
        self.setPlaceholderText(_("DSH has no conversations yet."))
        chosen = self.chosen
        others = [one for one in conversations if not chosen or one.id != chosen.id]
        self._fill([chosen, *others] if chosen else others)

    def _failed(self, error: PaodingError) -> None:
        self.setPlaceholderText(str(error))

    def _fill(self, conversations: list[Conversation]) -> None:
        self.clear()
        self._conversations = conversations
        working = _("{conversation} (working)")
        self.addItems([working.format(conversation=one.label) if one.running else one.label for one in conversations])
        self.setCurrentIndex(0 if conversations else -1)


def bring_forward(window: QWidget) -> None:
    window.showNormal()
    window.raise_()
    window.activateWindow()
