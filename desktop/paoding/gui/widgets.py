"""Small pieces that every page shares. Qt guesses that text is HTML unless told otherwise."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QFrame, QLabel, QMessageBox, QPushButton, QScrollArea, QVBoxLayout, QWidget

PAGE_MARGIN = 24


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


def heading(text: str = "") -> QLabel:
    return label(text, bold=True, scale=1.5)


def menu_text(text: str, limit: int = 70) -> str:
    """In a menu, & marks a shortcut and a tab starts another column."""
    line = " ".join(text.split())
    return (line if len(line) <= limit else line[: limit - 1] + "…").replace("&", "&&")


def tooltip(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'


def button(text: str, on_click: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text)
    widget.clicked.connect(lambda: on_click())
    return widget


class ActionButton(QPushButton):
    """A button that follows a menu action."""

    def __init__(self, action: QAction) -> None:
        super().__init__()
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
        self.column = QVBoxLayout(content)
        self.column.setContentsMargins(*[PAGE_MARGIN] * 4)
        self.column.setSpacing(10)
        self.setWidget(content)


def confirm(parent: QWidget | None, question: str, consequence: str, verb: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Question, "", question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{consequence}")
    go_ahead = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    return box.clickedButton() is go_ahead
