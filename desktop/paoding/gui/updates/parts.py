"""Small widgets that the page's panels share. Their text is never read as markup."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPlainTextEdit, QPushButton, QWidget


def label(text: str = "", *, bold: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    widget.setMinimumWidth(1)  # a long address must not widen the window
    font = widget.font()
    font.setBold(bold)
    widget.setFont(font)
    return widget


def button(text: str, run: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text)
    widget.clicked.connect(lambda: run())
    return widget


def text_box(name: str, *, is_code: bool = False) -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setAccessibleName(name)
    box.setTextInteractionFlags(box.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
    if is_code:
        box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    return box


def show_text(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


def row(*items: QWidget | None) -> QHBoxLayout:
    """None stands for the gap that takes up the spare width. Without one, the first widget does."""
    layout = QHBoxLayout()
    for item in items:
        if item is None:
            layout.addStretch()
        else:
            layout.addWidget(item, stretch=int(item is items[0] and None not in items))
    return layout
