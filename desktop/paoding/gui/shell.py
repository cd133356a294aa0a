"""Ties the running services to the tray icon, its menu, notifications and the window."""

import sys
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from paoding.gui import icons, status
from paoding.gui.actions import TeamActions
from paoding.gui.menu import TrayMenu
from paoding.gui.notifier import Notifier
from paoding.service.background import Services
from paoding.service.notices import Notice

if TYPE_CHECKING:
    from paoding.gui.window import MainWindow


class Shell(QObject):
    def __init__(self, tray: QSystemTrayIcon, menu: QMenu, notifier: Notifier, services: Services) -> None:
        super().__init__()
        self._tray, self._services = tray, services
        self.actions = TeamActions(services.team, notifier.send)
        self._menu = TrayMenu(menu, services, self.actions, self.show)
        self._window: MainWindow | None = None
        tray.activated.connect(self._on_activated)
        notifier.clicked.connect(self._on_notice_clicked)
        notifier.pressed.connect(self._on_notice_pressed)
        self.refresh()
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self.show()

    @property
    def window(self) -> "MainWindow":
        if self._window is None:
            from paoding.gui.pages import page_entries
            from paoding.gui.window import MainWindow

            self._window = MainWindow(page_entries(self._services, self.actions))
        return self._window

    def show(self, page: str = "") -> None:
        self.window.show_page(page)

    def refresh(self) -> None:
        health, sentence = status.describe(self._services.team.state)
        is_busy = self._services.updates.state.is_upgrading
        self._tray.setIcon(icons.tray_icon("working" if is_busy else health))
        self._tray.setToolTip(f"Paoding Desktop: {sentence}")
        self.actions.refresh()
        self._menu.refresh()
        if self._window:
            self._window.refresh()

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS the same click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.show()

    def _on_notice_clicked(self, notice: Notice) -> None:
        self.show(notice.topic if notice.topic in ("updates", "live") else "overview")

    def _on_notice_pressed(self, notice: Notice) -> None:
        if notice.action:
            notice.action.run()
