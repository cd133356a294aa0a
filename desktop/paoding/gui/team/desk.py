"""What all the parts of the Team page work on: the unsaved edits, and which team is in view."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from paoding.base.errors import PaodingError
from paoding.generate.overhead import Meter
from paoding.gui.team.jobs import AFTER_PAINTING_MS, Jobs
from paoding.host.generations import NEWEST_KNOWN
from paoding.inventory.model import Inventory
from paoding.service import editing
from paoding.service.background import Services
from paoding.team.edits import TeamForm
from paoding.team.form import workspaces


class Desk(QObject):
    changed = Signal()

    def __init__(self, services: Services, session: editing.Session, parent: QObject) -> None:
        super().__init__(parent)
        self.services, self.jobs, self.session = services, Jobs(self), session
        self.workspace: str | None = None
        self.agent = ""  # a role's key; "" is the main agent
        self.is_loaded = False
        self.unreadable: PaodingError | None = None  # the file is not YAML at present
        self.note = ""  # about the last thing that the user did
        self._is_loading = False
        self._waiting: list[Callable[[], object]] = []

    @property
    def form(self) -> TeamForm:
        return TeamForm(self.session.form, self.workspace)

    @property
    def inventory(self) -> Inventory:
        return self.services.inventory.state

    def meter(self, *, with_other_tools: bool = True) -> Meter:
        report = self.services.team.state.report
        version = report.hosts[0].version if report and report.hosts else NEWEST_KNOWN
        others = {tool.name: tool.schema_bytes for tool in self.inventory.tools} if with_other_tools else {}
        return Meter(version, ("short_wording",) not in self.session.form, others)

    def edit(self, change: Callable[[TeamForm], object]) -> None:
        try:
            change(self.form)
            self.tell("")
        except PaodingError as error:
            self.refuse(error)

    def look_at(self, workspace: str | None, agent: str = "") -> None:
        self.workspace, self.agent = workspace, agent
        self.tell("")

    def tell(self, note: str) -> None:
        self.note = note
        self._announce()

    def refuse(self, error: PaodingError) -> None:
        self.tell("\n".join(problem.brief() for problem in error.problems[:3]))

    def rescan(self, *, force: bool = False) -> None:
        self.services.inventory.refresh(workspaces(self.session.form), force=force)

    def reload(self, then: Callable[[], object] = lambda: None) -> None:
        """Read the file again. `then` runs after a read that began no earlier than this call."""
        self._waiting.append(then)
        if not self._is_loading:
            self._load()

    def _load(self) -> None:
        self._is_loading, waiting, self._waiting = True, self._waiting, []
        known = self.session.saved

        def finish(result: editing.Saved | PaodingError) -> None:
            self._is_loading = False
            self._take_in(result)
            if self._waiting:
                self._load()
            for then in waiting:
                then()

        self.jobs.run(lambda: editing.load(self.services.home, known), finish, finish)

    def _take_in(self, result: editing.Saved | PaodingError) -> None:
        if self.is_loaded and result is self.session.saved and not self.unreadable:
            return
        if isinstance(result, editing.Saved) or not self.unreadable:
            self.note = ""  # "Saved and applied" no longer describes the file
        self.unreadable = result if isinstance(result, PaodingError) else None
        if isinstance(result, editing.Saved):
            earlier = workspaces(self.session.form)
            self.session.follow(result)
            if not self.is_loaded or workspaces(self.session.form) != earlier:
                QTimer.singleShot(AFTER_PAINTING_MS, self, self.rescan)
            self.is_loaded = True
        self._announce()

    def _announce(self) -> None:
        if self.workspace not in workspaces(self.session.form):
            self.workspace = None
        self.changed.emit()
