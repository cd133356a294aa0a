"""The app's one window: a sidebar and its pages."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QStackedWidget,
    QSystemTrayIcon,
    QWidget,
)

from paoding.base.i18n import _
from paoding.gui.pages import PageEntry
from paoding.gui.widgets import size_to_fit

_SIDEBAR_STYLE = """
QListWidget { padding: 10px 8px; outline: 0; border: none; background: palette(base); }
QListWidget::item { padding-left: 10px; border-radius: 6px; }
QListWidget::item:selected { background: palette(midlight); color: palette(text); }
QListWidget::item:selected:focus { background: palette(highlight); color: palette(highlighted-text); }
"""


class MainWindow(QWidget):
    quit_requested = Signal()

    def __init__(self, entries: list[PageEntry]) -> None:
        super().__init__()
        self.setWindowTitle("Paoding Desktop")
        size_to_fit(self, 1040, 700)
        self._entries, self._pages = entries, dict[str, QWidget]()
        self._sidebar = QListWidget()
        self._sidebar.setFrameShape(QFrame.Shape.NoFrame)
        self._sidebar.setAccessibleName(_("Pages"))
        self._sidebar.setStyleSheet(_SIDEBAR_STYLE)
        self._sidebar.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._sidebar.setFixedWidth(self.fontMetrics().height() * 9)
        self._stack = QStackedWidget()
        for number, entry in enumerate(entries, 1):
            QListWidgetItem(entry.title, self._sidebar).setSizeHint(QSize(0, self.fontMetrics().height() * 2 + 4))
            QShortcut(QKeySequence(f"Ctrl+{number}"), self, lambda name=entry.name: self.show_page(name))
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._sidebar)
        layout.addWidget(self._stack, 1)
        self._sidebar.currentRowChanged.connect(self._turn_to)

    def page(self, name: str) -> QWidget:
        if name not in self._pages:
            self._pages[name] = next(entry for entry in self._entries if entry.name == name).build()
            self._stack.addWidget(self._pages[name])
        return self._pages[name]

    def built_page(self, name: str) -> QWidget | None:
        return self._pages.get(name)

    def show_page(self, name: str = "") -> None:
        """With no name, the page that was last in view."""
        names = [entry.name for entry in self._entries]
        self._sidebar.setCurrentRow(names.index(name) if name else max(self._sidebar.currentRow(), 0))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.refresh()
        self.raise_()
        self.activateWindow()

    def refresh(self) -> None:
        if self.isVisible():
            self._stack.currentWidget().refresh()  # type: ignore[union-attr]

    def closeEvent(self, event: QCloseEvent) -> None:
        # With no tray icon, nothing would be left to quit from.
        if not QSystemTrayIcon.isSystemTrayAvailable():
            event.ignore()
            self.quit_requested.emit()

    def _turn_to(self, row: int) -> None:
        self._stack.setCurrentWidget(self.page(self._entries[row].name))
        self.refresh()
