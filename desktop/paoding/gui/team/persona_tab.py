"""The Persona tab: a role's whole persona, or what is added to the main agent's."""

from dataclasses import replace

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from paoding.base.i18n import _
from paoding.generate import personas
from paoding.gui.team.desk import Desk
from paoding.gui.widgets import TextBox, button, label, row
from paoding.team import tools
from paoding.team.model import Team
from paoding.team.splice import Key


class PersonaTab(QWidget):
    def __init__(self, desk: Desk, *, for_main: bool) -> None:
        super().__init__()
        self._desk, self._default = desk, ""
        self._shown: object = None
        self._built_in = TextBox(_("Built-in persona"))
        self._built_in.viewport().setBackgroundRole(QPalette.ColorRole.Window)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName(_("Persona"))
        self.restore = button(_("Restore default"), self._restore)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 12, 12, 10)
        if for_main:
            self.text.setPlaceholderText(_("For example: Answer in British English."))
            layout.addWidget(label(_("Built-in persona, which follows the team's roles and tools"), muted=True))
            layout.addWidget(self._built_in, 1)
            layout.addWidget(label(_("Your addition"), muted=True))
        else:
            self.text.setPlaceholderText(_("With no text, the default persona is used."))
        layout.addWidget(self.text, 1)
        self._hint = label(muted=True)
        layout.addLayout(row(self._hint, self.restore))
        self.text.textChanged.connect(self._on_typed)

    @property
    def _key(self) -> Key:
        return ("roles", self._desk.agent, "persona") if self._desk.agent else ("main_agent_persona_extra",)

    def refresh(self) -> None:
        desk, hints = self._desk, [_("{{model}}, {{provider}} and {{cwd}} are filled in.")]
        team, own = desk.form.team(), desk.form.text(*self._key)
        if desk.agent:
            self._default = personas.default_role_persona(next(role for role in team.roles if role.key == desk.agent))
            if desk.agent not in tools.default_team()["roles"]:
                hints.insert(0, _("The first line tells the main agent what this role is for."))
        else:
            built_in = _main_persona(replace(team, persona_extra=""))
            self._default = _main_persona(replace(team, persona_extra=None))[len(built_in) :].strip()
            if self._built_in.toPlainText() != built_in:
                self._built_in.setPlainText(built_in)
        self._hint.setText(" ".join(hints))
        self.restore.setEnabled(own is not None or self._typed() != self._default)
        if self._shown != self._state():  # never while typing, which would move the cursor
            self._shown = self._state()
            self.text.blockSignals(True)
            self.text.setPlainText(self._default if own is None else own)
            self.text.blockSignals(False)
            self.restore.setEnabled(own is not None)

    def _state(self) -> object:
        own = self._desk.form.text(*self._key)
        return self._desk.workspace, self._key, own, own is None and self._default

    def _typed(self) -> str:
        return self.text.document().toRawText().replace("\u2029", "\n")  # toPlainText() would alter no-break spaces

    def _on_typed(self) -> None:
        self._desk.form.put(self._key, None if self._typed() == self._default else self._typed())
        self._shown = self._state()
        self._desk.tell("")

    def _restore(self) -> None:
        # As an edit of the text, so that Undo brings the old persona back.
        self.text.selectAll()
        self.text.insertPlainText(self._default)
        self._on_typed()


def _main_persona(team: Team) -> str:
    has = tools.main_has(team)
    return personas.main_persona(team, [role for role in team.roles if has(role.key)], has, [], [])
