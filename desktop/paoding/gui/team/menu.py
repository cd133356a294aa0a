"""The tray's submenu of named teams. The idle tray imports it, so the rest is imported when it opens."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QMessageBox

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.gui.team.jobs import Jobs
from paoding.gui.widgets import menu_text

if TYPE_CHECKING:
    from paoding.service.background import Services


class NamedTeamsMenu(QMenu):
    def __init__(self, services: "Services") -> None:
        super().__init__(_("Switch team"))
        self._services, self._jobs = services, Jobs(self)
        self._say_none()  # some trays will not open a submenu that is empty
        self.aboutToShow.connect(self._fill)

    def _say_none(self) -> None:
        self.addAction(_("First save one, under Templates on the Team page")).setEnabled(False)

    def _fill(self) -> None:
        from paoding.service.editing import teams_in_use
        from paoding.team.named import NamedTeams

        self.clear()
        for name in NamedTeams(self._services.home.root).names():
            action = self.addAction(menu_text(name), partial(self._switch, name))
            action.setCheckable(True)
            action.setData(name)
        if self.actions():
            self._jobs.run(partial(teams_in_use, self._services.home), self._mark, self._complain)
        else:
            self._say_none()

    def _mark(self, in_use: list[str]) -> None:
        for action in self.actions():
            action.setChecked(action.data() in in_use)

    def _switch(self, name: str) -> None:
        from paoding.service.editing import switch_request

        self._jobs.run(partial(switch_request, self._services.home, name), self._services.team.submit, self._complain)

    def _complain(self, error: PaodingError) -> None:
        text = "\n".join((_("The team was not switched."), "", *(problem.brief() for problem in error.problems[:5])))
        self._complaint = QMessageBox(QMessageBox.Icon.Warning, "Paoding Desktop", text)
        self._complaint.setTextFormat(Qt.TextFormat.PlainText)
        self._complaint.show()
