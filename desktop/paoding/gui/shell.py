"""Ties the running services to the tray icon, its menu, notifications and the window."""

import sys
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from paoding.base.i18n import _
from paoding.gui import appearance, icons, status
from paoding.gui.actions import TeamActions
from paoding.gui.menu import TrayMenu
from paoding.gui.notifier import Notifier
from paoding.gui.widgets import confirm, popup_menu
from paoding.service.background import Services
from paoding.service.notices import Notice

if TYPE_CHECKING:
    from paoding.gui.team.page import TeamPage
    from paoding.gui.window import MainWindow
    from paoding.service.editing import Session

_PAGE_OF_TOPIC = {"team": "overview", "updates": "updates", "bridge": "live"}


class Shell(QObject):
    def __init__(self, tray: QSystemTrayIcon, notifier: Notifier, services: Services) -> None:
        super().__init__()
        self.icon, self._notifier, self.services = tray, notifier, services
        self._window: MainWindow | None = None
        self._edits: Session | None = None
        appearance.apply(cast(QApplication, QApplication.instance()))
        self._build_menu()
        tray.activated.connect(self._on_activated)
        notifier.clicked.connect(self._on_notice_clicked)
        notifier.pressed.connect(self._on_notice_pressed)
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self.show()

    @property
    def window(self) -> "MainWindow":
        if self._window is None:
            from paoding.gui.pages import page_entries
            from paoding.gui.window import MainWindow

            self._window = MainWindow(page_entries(self.services, self.actions, self._translate, self._edits))
            self._window.quit_requested.connect(self.quit)
        return self._window

    def show(self, page: str = "") -> None:
        self.window.show_page(page)

    def refresh(self) -> None:
        health, sentence = status.describe(self.services.team.state)
        is_busy = self.services.updates.state.is_upgrading or self.services.live.state.running_children
        self.icon.setIcon(icons.tray_icon("working" if is_busy and health != "attention" else health))
        self.icon.setToolTip(f"Paoding Desktop: {sentence}")
        self.actions.refresh()
        self.menu.refresh()
        if self._window:
            self._window.refresh()

    def quit(self) -> None:
        losses = self.services.lost_by_quitting()
        if not losses or confirm(self._window, _("Quit Paoding Desktop?"), "\n".join(losses), _("Quit")):
            QApplication.exit()

    def _build_menu(self) -> None:
        self.actions = TeamActions(self.services.team, self._notifier.send)
        # A new one each time: after `QMenu.clear`, PySide deletes the actions that we still refer to a second time.
        old, self._qmenu = self.icon.contextMenu(), popup_menu()
        self.menu = TrayMenu(self._qmenu, self.services, self.actions, self.show, self.quit)
        self.icon.setContextMenu(self._qmenu)
        old.deleteLater()
        self.refresh()

    def _translate(self) -> None:
        """Texts are looked up as widgets are made, so they are made again. Unsaved edits go to the new Team page."""
        old = self.window
        if page := cast("TeamPage | None", old.built_page("team")):
            self._edits = page.desk.session
        self._window = None
        self._build_menu()
        self.window.setGeometry(old.geometry())
        self.show("general")
        old.deleteLater()

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS the same click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.show()

    def _on_notice_clicked(self, notice: Notice) -> None:
        # A notice on another topic is about something outside the window, which its action leads to.
        if notice.topic in _PAGE_OF_TOPIC or not notice.action:
            self.show(_PAGE_OF_TOPIC.get(notice.topic, ""))
        else:
            notice.action.run()

    def _on_notice_pressed(self, notice: Notice) -> None:
        if notice.action:
            notice.action.run()
