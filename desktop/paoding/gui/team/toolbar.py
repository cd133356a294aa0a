"""The menus above the picture: workspaces, templates, named teams, import and export."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QMenu, QPushButton, QWidget

from paoding.base.i18n import _, labelled
from paoding.gui.team.desk import Desk
from paoding.gui.team.parts import NameDialog
from paoding.gui.team.review import ReviewDialog
from paoding.gui.team.workspaces import TeamChooser, WorkspaceDialog
from paoding.gui.widgets import confirm, menu_text, popup_menu
from paoding.service import editing
from paoding.team.edits import TeamForm, templates
from paoding.team.form import Form
from paoding.team.named import NamedTeams, name_problem


class Toolbar(QWidget):
    def __init__(self, desk: Desk, page: QWidget) -> None:
        super().__init__()
        self._desk, self._page, self._named = desk, page, NamedTeams(desk.services.home.root)
        self.chooser = TeamChooser(desk)
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self.chooser, 1)
        self.workspaces = self._menu(_("&Workspace"), self._fill_workspaces)
        self.teams = self._menu(_("Temp&lates"), self._fill_teams)
        self.more = self._menu(_("M&ore"), self._fill_more)

    def _menu(self, title: str, fill: Callable[[QMenu], None]) -> QMenu:
        opener = QPushButton(title)
        menu = popup_menu(opener)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: fill(menu))
        opener.setMenu(menu)
        self._layout.addWidget(opener)
        return menu

    def _fill_workspaces(self, menu: QMenu) -> None:
        desk = self._desk
        menu.addAction(_("Add a workspace…"), lambda: WorkspaceDialog(self, desk).ask())
        remove = menu.addAction(_("Remove this workspace's team"), lambda: desk.edit(TeamForm.delete))
        remove.setEnabled(desk.workspace is not None)

    def _fill_teams(self, menu: QMenu) -> None:
        for name, purpose in templates().items():
            menu.addAction(labelled(name, purpose), partial(self._use_template, name))
        menu.addSeparator()
        names = self._named.names()
        for name in names:
            menu.addAction(menu_text(name), partial(self._use_named, name))
        menu.addSeparator()
        menu.addAction(_("Save this team under a name…"), self._ask_name)
        if names:
            delete = menu.addMenu(_("Delete a named team"))
            for name in names:
                delete.addAction(menu_text(name), partial(self._delete_named, name))

    def _fill_more(self, menu: QMenu) -> None:
        menu.addAction(_("Import a config…"), lambda: self._choose_file(QFileDialog.getOpenFileName, self.import_from))
        menu.addAction(_("Export the config…"), lambda: self._choose_file(QFileDialog.getSaveFileName, self.export_to))
        menu.addSeparator()
        menu.addAction(_("Look for tools and skills again"), lambda: self._desk.rescan(force=True))

    def _use_template(self, name: str) -> None:
        self._desk.edit(lambda form: form.use_template(name))

    def _use_named(self, name: str) -> None:
        def adopt(settings: Form) -> None:
            self._desk.edit(lambda form: form.adopt(settings))

        self._desk.jobs.run(partial(self._named.read, name), adopt, self._desk.refuse)

    def _ask_name(self) -> None:
        prompt = _("A named team can be switched to from the tray menu, or used as a template.")
        NameDialog(self, _("Save this team under a name"), _("Save"), prompt, name_problem, self._save_named).ask()

    def _save_named(self, name: str) -> None:
        question = _('Replace the named team "{name}"?').format(name=name)
        if not self._named.find(name) or confirm(self, question, _("This cannot be undone."), _("Replace")):
            save = partial(self._named.save, name, self._desk.form.settings())
            self._do(save, _('Saved the team as "{name}"').format(name=name))

    def _delete_named(self, name: str) -> None:
        question = _('Delete the named team "{name}"?').format(name=name)
        if confirm(self, question, _("The config stays as it is."), _("Delete")):
            self._do(partial(self._named.delete, name), _('Deleted the named team "{name}"').format(name=name))

    def _choose_file(self, ask: Callable[..., tuple[str, str]], then: Callable[[Path], None]) -> None:
        if file := ask(self, "", str(Path.home() / "paoding-team.yml"), "YAML (*.yml *.yaml);;*")[0]:
            then(Path(file))

    def import_from(self, file: Path) -> None:
        prepare = partial(editing.import_request, self._desk.services.home, file)
        ReviewDialog(self._page, self._desk, _("Import {file}").format(file=file.name), prepare).open()

    def export_to(self, file: Path) -> None:
        """With the unsaved edits, as the page shows them."""
        home, saved, form = self._desk.services.home, self._desk.session.saved, dict(self._desk.session.form)
        self._do(
            lambda: editing.export(home, saved.request(form, home.config).config, file),
            _("Exported the config to {file}").format(file=file),
        )

    def _do(self, work: Callable[[], None], note: str) -> None:
        self._desk.jobs.run(work, lambda _nothing: self._desk.tell(note), self._desk.refuse)
