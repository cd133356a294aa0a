"""The editor beside the picture, for whichever agent is chosen in it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from paoding.base.i18n import _
from paoding.generate import personas
from paoding.gui.team.desk import Desk
from paoding.gui.team.general_tabs import MainTab, RoleTab
from paoding.gui.team.parts import NameDialog
from paoding.gui.team.persona_tab import PersonaTab
from paoding.gui.team.picture import Card
from paoding.gui.team.tick_tabs import SkillsTab, ToolsTab
from paoding.gui.widgets import button, label, row
from paoding.team import tools
from paoding.team.edits import TeamForm
from paoding.team.model import CONFIGURABLE_ROLES


class AgentPanel(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._title, self._about = label(bold=True, scale=1.2), label(muted=True)
        self.rename = button(_("Rename…"), self._rename)
        self.duplicate = button(_("Duplicate…"), self._duplicate)
        self.remove = button(_("Remove"), self._remove)
        self.restore = button(_("Restore"), self._restore)
        self.tabs = QTabWidget()
        self.tabs.setMinimumHeight(self.fontMetrics().height() * 16)  # wrapped hints would claim more than they need
        for title in (_("General"), _("Persona"), _("Tools"), _("Skills")):
            self.tabs.addTab(QStackedWidget(), title)
        self._built: dict[tuple[int, bool], Any] = {}
        self._fixed = label()
        self._fixed.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self._title, self.rename, self.duplicate, self.remove, self.restore))
        layout.addWidget(self._about)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self._fixed, 1)
        self._title.setMinimumSize(1, self.remove.sizeHint().height())
        for widget in (self.rename, self.duplicate, self.remove, self.restore, self._fixed):
            widget.hide()
        self.tabs.currentChanged.connect(lambda _index: self.tab.refresh())

    @property
    def tab(self) -> Any:
        """The tab in view. Each is built when it is first needed."""
        desk, index, for_main = self._desk, self.tabs.currentIndex(), not self._desk.agent
        stack: Any = self.tabs.currentWidget()
        if (index, for_main) not in self._built:
            builders: list[Callable[[Desk], QWidget]] = [
                MainTab if for_main else RoleTab,
                partial(PersonaTab, for_main=for_main),
                ToolsTab,
                partial(SkillsTab, for_main=for_main),
            ]
            self._built[index, for_main] = builders[index](desk)
            stack.addWidget(self._built[index, for_main])
        stack.setCurrentWidget(self._built[index, for_main])
        return self._built[index, for_main]

    def show_agent(self, card: Card) -> None:
        built_in = tools.default_team()["roles"]
        is_fixed = card.key in built_in and card.key not in CONFIGURABLE_ROLES
        is_editable = not (is_fixed or card.is_removed)
        self._title.setText(card.title)
        self._about.setText(_about(card.key))
        self.rename.setVisible(bool(card.key) and card.key not in built_in)
        self.duplicate.setVisible(bool(card.key) and not card.is_removed)
        self.remove.setVisible(bool(card.key) and is_editable)
        self.restore.setVisible(card.is_removed)
        self.tabs.setVisible(is_editable)
        self._fixed.setVisible(not is_editable)
        if is_editable:
            self.tab.refresh()
        elif is_fixed:
            text = _("Every team has this role, and it has no settings. Duplicate it to make one that has.")
            names = _("Its tools: {tools}").format(tools=", ".join(built_in[card.key]["tools"]))
            self._fixed.setText(f"\n{text}\n\n{names}")
        else:
            self._fixed.setText("\n" + _("This role is not in the team. Restore it to delegate to it again."))

    def add_role(self) -> None:
        self._ask_key(_("Add a role"), _("Add"), "", TeamForm.add_role)

    def _rename(self) -> None:
        old = self._desk.agent
        self._ask_key(_("Rename the role"), _("Rename"), old, lambda form, key: form.rename_role(old, key))

    def _duplicate(self) -> None:
        form = self._desk.form
        role = next(role for role in form.team().roles if role.key == self._desk.agent)
        persona = role.persona or personas.default_role_persona(role)
        self._ask_key(
            _("Duplicate the role"),
            _("Duplicate"),
            form.free_key(f"{role.key[:50]}_copy" if role.key[0].isalpha() else "copy"),
            lambda form, key: form.duplicate_role(role.key, key, persona),
        )

    def _ask_key(self, title: str, verb: str, suggestion: str, change: Callable[[TeamForm, str], None]) -> None:
        desk = self._desk

        def make(form: TeamForm, key: str) -> None:
            change(form, key)
            desk.agent = key

        def problem(key: str) -> str:
            return desk.form.key_problem(key)

        prompt = _("The main agent calls the role by this key, such as reviewer.")
        NameDialog(self, title, verb, prompt, problem, lambda key: desk.edit(partial(make, key=key))).ask(suggestion)

    def _remove(self) -> None:
        self._desk.edit(lambda form: form.remove_role(self._desk.agent))

    def _restore(self) -> None:
        self._desk.edit(lambda form: form.restore_role(self._desk.agent, self._desk.session.saved.form))


def _about(key: str) -> str:
    return {
        "": _("Plans the work, reads code and delegates to the roles."),
        "search_external": _("Researches on the web."),
        "design": _("Designs interfaces and writes front-end specs."),
        "implement": _("Changes code and files."),
        "search_internal_deep": _("Searches the repository when that would flood the main agent's context."),
    }.get(key) or _("A role of your own. The main agent calls it as {key}.").format(key=key)
