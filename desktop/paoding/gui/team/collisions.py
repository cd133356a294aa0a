"""Both sides of each setting that was changed here and in the file, for the user to choose between."""

from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from paoding.base.i18n import _
from paoding.gui.team.desk import Desk
from paoding.gui.team.parts import Dialog
from paoding.gui.widgets import Page, TextBox, label
from paoding.team.form import Form, Value, is_entry, subtree
from paoding.team.splice import Key


class CollisionDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, _("Your edits and the file's"), _("Use the chosen ones"))
        self._desk, self._compared = desk, desk.session.saved
        self.choices: dict[Key, tuple[QRadioButton, QRadioButton]] = {}
        page = Page()
        page.column.setContentsMargins(0, 0, 0, 0)
        for key in desk.session.collisions:
            page.column.addLayout(self._sides(key))
        page.column.addStretch()
        text = _("Nothing is saved yet. The file's version stays in History whichever you choose.")
        self.column.addWidget(label(text, muted=True))
        self.column.addWidget(page, 1)
        self.resize(
            int(parent.width() * 0.86),
            min(parent.height(), self.fontMetrics().lineSpacing() * (8 + 12 * len(self.choices))),
        )

    def go_ahead(self) -> None:
        session = self._desk.session
        for key, (mine, _theirs) in self.choices.items():
            # If the file has changed this again meanwhile, the user has not seen its side yet.
            if subtree(self._compared.form, key) == subtree(session.saved.form, key):
                session.decide(key, keep_mine=mine.isChecked())
        self._desk.tell("")
        self.accept()

    def _sides(self, key: Key) -> QGridLayout:
        grid, group = QGridLayout(), QButtonGroup(self)
        grid.addWidget(label("  ›  ".join(key), bold=True), 0, 0, 1, 2)
        self.choices[key] = QRadioButton(_("Keep mine")), QRadioButton(_("Take the file's"))
        self.choices[key][0].setChecked(True)
        forms = self._desk.session.form, self._compared.form
        for column, (choice, form) in enumerate(zip(self.choices[key], forms, strict=True)):
            group.addButton(choice)
            grid.addWidget(choice, 1, column)
            side = TextBox(choice.text(), _describe(form, key))
            side.setFixedHeight(self.fontMetrics().lineSpacing() * 7)
            grid.addWidget(side, 2, column)
        return grid


def _describe(form: Form, top: Key) -> str:
    if top not in form:
        return _("(removed)") if is_entry(top) else _("(the default)")
    if not is_entry(top):
        return _text(form[top])
    settings = subtree(form, top).items()
    return "\n".join(f"{'.'.join(key[len(top) :])}: {_text(value)}" for key, value in settings if not is_entry(key))


def _text(value: Value) -> str:
    return ", ".join(value) if isinstance(value, tuple) else str(value)
