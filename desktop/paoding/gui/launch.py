"""Starting the tray: the icon first, everything else behind it."""

import contextlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLibraryInfo, QObject, QSocketNotifier, QTimer, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from paoding.base.i18n import _
from paoding.gui import icons
from paoding.service.instance import sole_instance
from paoding.service.signals import stop_bell

if TYPE_CHECKING:
    from paoding.gui.shell import Shell
    from paoding.host.home import Home
    from paoding.service.background import Services
    from paoding.service.notices import Notice


def run(home: "Home", on_fatal: Callable[[str], None]) -> int:
    with sole_instance(home) as is_sole, contextlib.ExitStack() as stack:
        if not is_sole:
            return _hand_over(home)
        qInstallMessageHandler(lambda kind, _context, text: _on_early_message(kind, text, on_fatal))
        app = QApplication(sys.argv[:1])
        qInstallMessageHandler(None)
        app.setApplicationName("Paoding Desktop")
        app.setDesktopFileName("paoding-desktop")
        app.setQuitOnLastWindowClosed(False)
        app.setWindowIcon(icons.icon("fine"))
        ear, _bell = stack.enter_context(stop_bell())
        QSocketNotifier(ear.fileno(), QSocketNotifier.Type.Read, app).activated.connect(lambda: app.exit())
        tray = Tray(home)
        stack.callback(tray.stop)
        if sys.stdout and sys.stdout.isatty():
            print(_("Paoding Desktop is in the tray, watching {config}. Ctrl+C quits.").format(config=home.config))
        return app.exec()


class Tray(QObject):
    """The services' front end. Its methods are called from other threads, so each only emits a signal."""

    _started = Signal(object)
    _changed = Signal()
    _show_requested = Signal()
    _exit_requested = Signal(int)

    def __init__(self, home: "Home") -> None:
        super().__init__()
        self.shell: Shell | None = None
        self._home, self._stack = home, contextlib.ExitStack()
        self._menu = QMenu()
        self._menu.addAction(_("Quit"), QApplication.quit)
        self.icon = QSystemTrayIcon(icons.tray_icon("working"))
        self.icon.setContextMenu(self._menu)
        self.icon.show()  # even with no tray: one that starts later picks the icon up
        self._started.connect(self._attach)
        self._show_requested.connect(self._show)
        self._exit_requested.connect(self._exit)
        self._starter = threading.Thread(target=self._start_services, name="start")
        QTimer.singleShot(0, self._begin)

    def state_changed(self) -> None:
        self._changed.emit()

    def notify(self, notice: "Notice") -> None:
        self._notifier.send(notice)

    def show(self) -> bool:
        self._show_requested.emit()
        return True

    def quit(self) -> None:
        self._exit_requested.emit(0)

    def stop(self) -> None:
        self.icon.hide()
        if self._starter.is_alive():
            self._starter.join()
        self._stack.close()

    def _begin(self) -> None:
        from paoding.base import memory
        from paoding.gui.notifier import Notifier

        memory.share_one_arena()
        self._notifier = Notifier(self.icon)
        self._starter.start()

    def _start_services(self) -> None:
        try:
            from paoding.service import background

            self._started.emit(self._stack.enter_context(background.running(self._home, self)))
        except BaseException:
            self._exit_requested.emit(1)  # an icon with nothing behind it would be a lie
            raise

    def _attach(self, services: "Services") -> None:
        from PySide6.QtCore import Qt  # its enums take 10 ms to build

        from paoding.gui.shell import Shell

        # Queued even within this thread, so that no widget is rebuilt under its own handler.
        self._changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self.shell = Shell(self.icon, self._notifier, services)

    def _refresh(self) -> None:
        if self.shell:
            self.shell.refresh()

    def _show(self) -> None:
        if self.shell:
            self.shell.show()

    def _exit(self, code: int) -> None:
        QApplication.exit(code)


def _hand_over(home: "Home") -> int:
    from paoding.service import control

    reply = control.tell(home, "show")
    if reply and not reply.has_window:
        print(_("`paoding watch` is running for this DSH home. End it with `paoding quit` first."), file=sys.stderr)
        return 1
    print(_("Paoding Desktop is already running."))
    return 0


def _on_early_message(kind: QtMsgType, text: str, on_fatal: Callable[[str], None]) -> None:
    if kind != QtMsgType.QtFatalMsg:
        return
    import ctypes

    cause = _("Qt cannot open the display")
    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    if plugin.exists():
        try:
            ctypes.CDLL(str(plugin))
        except OSError as error:  # it names the missing library, which Qt's own message does not
            cause = _("Qt cannot load: {cause}").format(cause=error)
    on_fatal(cause)
