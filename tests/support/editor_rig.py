"""The real window over the real services, in this process."""

import contextlib

from PySide6.QtCore import QObject, Qt, Signal

from paoding.gui.actions import TeamActions
from paoding.service import background
from support import mcp_server


class App(QObject):
    """Stands where the tray does."""

    _changed = Signal()

    def __init__(self):
        super().__init__()
        self.notices, self.services, self.window = [], None, None
        self._changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)

    def state_changed(self):
        self._changed.emit()

    def notify(self, notice):
        self.notices.append(notice)

    def open(self, name):
        if self.window is None:
            from paoding.gui.pages import page_entries
            from paoding.gui.window import MainWindow

            self._actions = TeamActions(self.services.team, self.notify)
            self.window = MainWindow(page_entries(self.services, self._actions, lambda: None, None))
        self.window.show_page(name)
        return self.window.page(name)

    def _refresh(self):
        if self.window:
            self.window.refresh()


@contextlib.contextmanager
def running_app(box):
    app = App()
    with background.running(box.home, app) as app.services:
        try:
            yield app
        finally:
            if app.window:
                app.window.hide()
                app.window.deleteLater()
                app.window = None


def furnish(box, servers, skills):
    """`servers` maps each MCP server's name to its tools' names."""
    box.write("cordis.patch.yml", "".join(mcp_server.row(name, *tools) for name, tools in servers.items()))
    for name in skills:
        box.write(f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: How we do {name} here\n---\nDo it.\n")
