"""Small pieces that every page shares. Qt guesses that text is HTML unless told otherwise."""

import html
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QDir, QSize, Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from paoding.gui import icons

PAGE_MARGIN = 24
# Fusion draws outlines and separators darker than their background, which hides them on a dark one.
BOX_STYLE = """
::indicator { width: 12px; height: 12px; border: 1px solid palette(mid); border-radius: 3px; }
::indicator:checked { image: url(icons:ticked.svg); }
::indicator:indeterminate { image: url(icons:partly-ticked.svg); }
::indicator:!unchecked { background: palette(highlight); border-color: palette(highlight); }
::indicator:!unchecked:disabled { background: palette(mid); border-color: palette(mid); }
QCheckBox::indicator:focus { border-color: palette(text); }
"""
_MENU_STYLE = "QMenu::separator { height: 1px; margin: 3px 6px; background: palette(mid); }"
QDir.addSearchPath("icons", str(icons.FOLDER))


def label(text: str = "", *, muted: bool = False, bold: bool = False, scale: float = 1) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if muted:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    font = widget.font()
    font.setBold(bold)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)
    return widget


def paragraph(text: str = "", *, muted: bool = False, bold: bool = False) -> QLabel:
    """For text that may hold a long path or address, which must not widen the window."""
    widget = label(text, muted=muted, bold=bold)
    widget.setMinimumWidth(1)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


def heading(text: str = "") -> QLabel:
    return label(text, bold=True, scale=1.5)


def subheading(text: str) -> QLabel:
    widget = label(text, bold=True, scale=1.15)
    widget.setContentsMargins(0, 10, 0, 0)
    return widget


def menu_text(text: str, limit: int = 70) -> str:
    """In a menu, & marks a shortcut and a tab starts another column."""
    line = " ".join(text.split())
    return (line if len(line) <= limit else line[: limit - 1] + "…").replace("&", "&&")


def tooltip(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'


def button(text: str, on_click: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text, autoDefault=True)  # or only the space bar would press it
    widget.clicked.connect(lambda: on_click())
    return widget


def checkbox(text: str = "") -> QCheckBox:
    box = QCheckBox(text)
    box.setStyleSheet(BOX_STYLE)
    return box


def popup_menu(parent: QWidget | None = None) -> QMenu:
    menu = QMenu(parent)
    menu.setStyleSheet(_MENU_STYLE)
    return menu


def busy_bar() -> QProgressBar:
    bar = QProgressBar(minimum=0, maximum=0, textVisible=False)
    bar.setFixedHeight(4)
    return bar


def row(*items: QWidget | None) -> QHBoxLayout:
    """None stands for the gap that takes up the spare width. Without one, the first widget does."""
    layout = QHBoxLayout()
    for item in items:
        if item is None:
            layout.addStretch()
        else:
            layout.addWidget(item, stretch=int(item is items[0] and None not in items))
    return layout


def page_layout(page: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(page)
    layout.setContentsMargins(*[PAGE_MARGIN] * 4)
    layout.setSpacing(10)
    return layout


def open_file(path: Path) -> bool:
    """Many systems have no program for .yml files, but all can show a folder."""
    return any(QDesktopServices.openUrl(QUrl.fromLocalFile(place)) for place in (path, path.parent))


class Panel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setStyleSheet(
            "#panel { background: palette(base); border: 1px solid palette(midlight); border-radius: 7px; }"
        )


class ActionPanel(Panel):
    """A title and a line about it, beside the button that acts on it."""

    def __init__(self, title: str, text: QLabel, action: QPushButton) -> None:
        super().__init__()
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(14, 12, 14, 12)
        self.grid.setColumnStretch(0, 1)
        self.grid.setColumnMinimumWidth(1, self.fontMetrics().height() * 9)
        self.grid.addWidget(label(title, bold=True), 0, 0)
        self.grid.addWidget(text, 1, 0)
        self.grid.addWidget(action, 0, 1, 2, 1)


class Banner(Panel):
    """Something that needs attention, and any button that deals with it. It is hidden while it has nothing to say."""

    def __init__(self, parent: QWidget, *buttons: QPushButton) -> None:
        super().__init__()
        self.setParent(parent)
        self.text = paragraph()
        sign, layout = QLabel(), row(self.text, *buttons)
        sign.setPixmap(icons.icon("attention").pixmap(20, 20))
        layout.insertWidget(0, sign)
        layout.setSpacing(10)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str) -> None:
        self.text.setText(text)
        self.setVisible(bool(text))


class TextBox(QPlainTextEdit):
    """Text to read, select and scroll, by keyboard too."""

    def __init__(self, name: str, text: str = "", *, is_code: bool = False) -> None:
        super().__init__(text, readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        if is_code:
            self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))


class ActionButton(QPushButton):
    """A button that follows a menu action."""

    def __init__(self, action: QAction) -> None:
        super().__init__(autoDefault=True)
        self._action = action
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setText(self._action.text())
        self.setEnabled(self._action.isEnabled())
        if self.parent() or not self._action.isVisible():  # showing a parentless widget would open a window
            self.setVisible(self._action.isVisible())


class Page(QScrollArea):
    """A scrolling column with the margins that all pages have."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        content = QWidget()
        self.column = page_layout(content)
        self.setWidget(content)


def confirm(parent: QWidget | None, question: str, consequence: str, verb: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Question, "", question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{consequence}")
    go_ahead = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.button(QMessageBox.StandardButton.Cancel).setIcon(QIcon())  # the other button has none
    box.exec()
    return box.clickedButton() is go_ahead


def size_to_fit(window: QWidget, width: int, height: int) -> None:
    # Never `window.screen()`: PySide then counts the screen as the window's, and deletes it along with the window.
    window.resize(QSize(width, height).boundedTo(QGuiApplication.primaryScreen().availableSize()))
