"""Choosing the team in view, and giving a project folder a team of its own."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QFileDialog, QListWidget, QWidget

from paoding.base.i18n import _
from paoding.generate.resolve import folder_name
from paoding.gui.team.desk import Desk
from paoding.gui.team.parts import NameDialog
from paoding.gui.team.tick_tabs import short_path
from paoding.gui.widgets import button, label
from paoding.team.edits import TeamForm
from paoding.team.form import workspaces
from paoding.team.parse import workspace_path


class TeamChooser(QComboBox):
    def __init__(self, desk: Desk) -> None:
        super().__init__(maxVisibleItems=20)
        self.setAccessibleName(_("Team in view"))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._desk, self._keys = desk, list[str | None]()
        self.activated.connect(lambda index: desk.look_at(self._keys[index]))
        self.refresh()

    def refresh(self) -> None:
        keys = workspaces(self._desk.session.form)
        if self._keys != [None, *keys]:
            self._keys = [None, *keys]
            self.clear()
            self.addItems([_("Global team"), *(f"{folder_name(key)}  ·  {short_path(key)}" for key in keys)])
        self.setCurrentIndex(self._keys.index(self._desk.workspace))


class WorkspaceDialog(NameDialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        prompt = _("The project's folder. Its team starts as a copy of the global one, and is its own from then on.")
        super().__init__(parent, _("Add a workspace"), _("Add"), prompt, self._problem_with, self._add)
        self._desk = desk
        self._taken = {workspace_path(key) for key in workspaces(desk.session.form)}
        self.suggestions = QListWidget(self)
        self.suggestions.setAccessibleName(_("Workspaces that DSH knows"))
        known = (workspace.path for workspace in desk.inventory.workspaces)
        self.suggestions.addItems([path for path in known if workspace_path(path) not in self._taken])
        self.suggestions.currentTextChanged.connect(self.field.setText)
        self.suggestions.itemDoubleClicked.connect(self.go.click)
        self.suggestions.setVisible(self.suggestions.count() > 0)
        if self.suggestions.count():
            self.column.addWidget(label(_("Workspaces that DSH knows"), bold=True))
            self.column.addWidget(self.suggestions, 1)
        self.buttons.addButton(button(_("Browse…"), self._browse), QDialogButtonBox.ButtonRole.ActionRole)

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.windowTitle(), str(Path.home())):
            self.field.setText(str(Path(folder)))

    def _problem_with(self, text: str) -> str:
        folder = workspace_path(text)
        if not (folder.is_absolute() and text.isprintable()):
            return _("Give the folder's whole path.")
        return _("This folder already has a team.") if folder in self._taken else ""

    def _add(self, text: str) -> None:
        form, key = self._desk.session.form, str(workspace_path(text))
        settings = TeamForm(form).settings()
        settings.pop(("main_agent_display_name",), None)  # or DSH would list two teams under one name
        TeamForm(form, key).adopt(settings)
        self._desk.look_at(key)
        self._desk.rescan()
