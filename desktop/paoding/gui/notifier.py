"""Desktop notifications."""

import contextlib
import sys

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QSystemTrayIcon

from paoding.base.errors import PaodingError
from paoding.base.settings import load_settings
from paoding.gui import icons
from paoding.service.notices import Notice


class Notifier(QObject):
    """`send` may be called from any thread."""

    clicked = Signal(object)  # the Notice
    pressed = Signal(object)  # the Notice whose action was chosen
    _for_tray = Signal(object)

    def __init__(self, tray: QSystemTrayIcon) -> None:
        super().__init__()
        self._tray = tray
        self._last: Notice | None = None
        self._for_tray.connect(self._show_at_tray)
        tray.messageClicked.connect(lambda: self.clicked.emit(self._last))
        self._deliver = self._for_tray.emit
        if sys.platform == "linux":
            # Under an XEmbed tray Qt draws a balloon of its own, which has no buttons and ignores do-not-disturb.
            from paoding.gui.freedesktop import NotificationServer

            self._deliver = NotificationServer(self.clicked.emit, self.pressed.emit, self._for_tray.emit).send

    def send(self, notice: Notice) -> None:
        with contextlib.suppress(PaodingError):
            if not (load_settings().notifications or notice.is_error):
                return
        self._deliver(notice)

    def _show_at_tray(self, notice: Notice) -> None:
        self._last = notice
        self._tray.showMessage(notice.title, notice.body, icons.icon("attention" if notice.is_error else "fine"))
