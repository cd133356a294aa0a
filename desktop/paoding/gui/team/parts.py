"""Small widgets of the Team and History pages."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from paoding.base.i18n import _, capped
from paoding.gui.widgets import TextBox, label

_DIFF_LINES = 600


def size_text(count: int) -> str:
    return f"{count / 1000:.1f} kB" if count >= 1000 else f"{count} B"


class Fields(QGridLayout):
    """Captions and fields, each with its hint close beneath. QFormLayout would spread wrapped hints out."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(16, 16, 16, 16)
        self.setHorizontalSpacing(16)
        self.setVerticalSpacing(12)
        self.setColumnStretch(1, 1)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)

    def add(self, caption: str, field: QWidget, hint: QLabel | None = None) -> None:
        title, column, index = QLabel(caption), QVBoxLayout(), self.rowCount()
        title.setBuddy(field)
        title.setMinimumHeight(field.sizeHint().height())
        column.setSpacing(3)
        column.addWidget(field)
        if hint:
            column.addWidget(hint)
        self.addWidget(title, index, 0, Qt.AlignmentFlag.AlignTop)
        self.addLayout(column, index, 1)


class DiffView(TextBox):
    def __init__(self, name: str, *, names_files: bool = False) -> None:
        super().__init__(name, is_code=True)
        self._names_files = names_files
        self._highlighter = _DiffHighlighter(self.document())

    def show_diff(self, diff: str) -> None:
        """With words in place of a unified diff's headers."""

        def file_name(header: re.Match[str]) -> str:
            return f"{header[1] if header[2] == '/dev/null' else header[2]}\n" * self._names_files

        diff = re.sub(r"(?m)^--- (.*)\n\+\+\+ (.*)\n(?=@@ )", file_name, diff)
        diff = re.sub(r"(?m)^@@ \S+ \+(\d+).*", lambda hunk: _("Line {n}").format(n=max(int(hunk[1]), 1)), diff)
        self.setPlainText("\n".join(capped(diff.splitlines(), _DIFF_LINES)))


class _DiffHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        style = QTextCharFormat()
        if not text.startswith(("+", "-", " ")):
            style.setForeground(QColor(128, 128, 128))
        elif text.startswith(("+", "-")):  # translucent, to suit a light and a dark background alike
            style.setBackground(QColor(46, 160, 67, 64) if text[0] == "+" else QColor(248, 81, 73, 64))
        self.setFormat(0, self.currentBlock().length(), style)


class Dialog(QDialog):
    """A column, above Cancel and the one button that goes ahead. It is shown with `open()`."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(self.fontMetrics().height() * 26)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.buttons()[0].setIcon(QIcon())  # the other button has none
        self.go = QPushButton(verb)
        self.buttons.addButton(self.go, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self.go_ahead)
        self.buttons.rejected.connect(self.reject)
        self.column = QVBoxLayout()
        layout = QVBoxLayout(self)
        layout.setSpacing(12)
        layout.setContentsMargins(18, 18, 18, 18)
        layout.addLayout(self.column, 1)
        layout.addWidget(self.buttons)
        self.go.setDefault(True)  # only now that it is in the dialog, or Enter would cancel

    def go_ahead(self) -> None:
        self.accept()


class NameDialog(Dialog):
    """Asks for one line. `problem` says what is wrong with it, as it is typed."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        prompt: str,
        problem: Callable[[str], str],
        then: Callable[[str], object],
    ) -> None:
        super().__init__(parent, title, verb)
        self._problem, self._then = problem, then
        self.field, self._hint = QLineEdit(), label(muted=True)
        self.field.setAccessibleName(title)
        self._hint.setMinimumHeight(self.fontMetrics().lineSpacing() * 2)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        for widget in (label(prompt), self.field, self._hint):
            self.column.addWidget(widget)
        self.field.textChanged.connect(self._check)

    def ask(self, suggestion: str = "") -> None:
        self.field.setText(suggestion)
        self.field.selectAll()
        self.field.setFocus()
        self._check()
        self.open()

    def go_ahead(self) -> None:
        self._then(self.field.text().strip())
        self.accept()

    def _check(self) -> None:
        text = self.field.text().strip()
        problem = self._problem(text) if text else ""
        self._hint.setText(problem)
        self.go.setEnabled(bool(text) and not problem)
