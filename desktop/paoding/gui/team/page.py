"""The Team page: the picture, the editor beside it, and the way to the file."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from paoding.base.i18n import _, ngettext
from paoding.gui.team.agent_panel import AgentPanel
from paoding.gui.team.cards import cards
from paoding.gui.team.collisions import CollisionDialog
from paoding.gui.team.desk import Desk
from paoding.gui.team.jobs import AFTER_PAINTING_MS
from paoding.gui.team.parts import size_text
from paoding.gui.team.picture import Picture
from paoding.gui.team.review import ReviewDialog
from paoding.gui.team.toolbar import Toolbar
from paoding.gui.widgets import Banner, button, confirm, heading, label, open_file, page_layout, row, tooltip
from paoding.service.background import Services
from paoding.service.editing import Session


class TeamPage(QWidget):
    def __init__(self, services: Services, edits: Session | None = None) -> None:
        super().__init__()
        self._services, self._seen = services, tuple[object, ...]()
        self.desk = desk = Desk(services, edits or Session(), self)
        self.toolbar = Toolbar(desk, self)
        self.file_banner = Banner(self, button(_("Open config"), lambda: open_file(services.home.config)))
        self.compare = button(_("Compare…"), self._compare)
        self.collision_banner = Banner(self, self.compare)
        self.picture, self.panel = Picture(), AgentPanel(desk)
        self.add_role = button(_("&Add a role…"), self.panel.add_role)
        self.status, self.legend = label(), label(muted=True, scale=0.92)
        self.legend.setToolTip(tooltip(_("Tool schemas and the system prompt. Skills and AGENTS.md come on top.")))
        self.discard = button(_("&Discard"), self._discard)
        self.save = button(_("Preview and &save…"), self._save)
        self._lay_out()
        QShortcut(QKeySequence.StandardKey.Save, self, self.save.click)
        self.picture.chosen.connect(lambda agent: desk.look_at(desk.workspace, agent))
        desk.changed.connect(self._redraw)
        self._show_state()

    def has_unsaved_changes(self) -> bool:
        return self.desk.session.is_dirty

    def refresh(self) -> None:
        QTimer.singleShot(0 if self.desk.is_loaded else AFTER_PAINTING_MS, self, self.desk.reload)
        seen = (self._services.team.state.report, self._services.inventory.state)
        if len(self._seen) != len(seen) or any(new is not old for new, old in zip(seen, self._seen, strict=True)):
            self._seen = seen
            self._redraw()

    def showEvent(self, event: QShowEvent) -> None:
        if self.desk.is_loaded and not event.spontaneous():
            self.desk.rescan()

    def _lay_out(self) -> None:
        title = heading(_("Team"))
        title.setWordWrap(False)
        top = QHBoxLayout()
        top.addWidget(title)
        top.addWidget(self.toolbar, 1)
        top.setSpacing(18)
        left = QVBoxLayout()
        left.setSpacing(6)
        left.addWidget(self.picture, 1)
        left.addWidget(self.legend)
        left.addWidget(self.add_role)
        self.picture.setFixedWidth(self.fontMetrics().averageCharWidth() * 40)
        middle = QHBoxLayout()
        middle.setSpacing(18)
        middle.addLayout(left)
        middle.addWidget(self.panel, 1)
        layout = page_layout(self)
        layout.addLayout(top)
        layout.addWidget(self.file_banner)
        layout.addWidget(self.collision_banner)
        layout.addLayout(middle, 1)
        layout.addLayout(row(self.status, self.discard, self.save))

    def _redraw(self) -> None:
        desk = self.desk
        if desk.is_loaded:
            drawn = cards(desk, meter := desk.meter())
            legend = _("Each size is sent with every request. A full bar is stock DSH's {size}.")
            self.legend.setText(legend.format(size=size_text(meter.stock)))
            card = next((card for card in drawn if card.key == desk.agent), drawn[0])
            desk.agent = card.key
            self.toolbar.chooser.refresh()
            self.picture.show_cards(drawn, card.key)
            self.panel.show_agent(card)
        self._show_state()

    def _show_state(self) -> None:
        desk, is_dirty, count = self.desk, self.has_unsaved_changes(), len(self.desk.session.collisions)
        for widget in (self.toolbar, self.panel, self.add_role):
            widget.setEnabled(desk.is_loaded)
        self.file_banner.say(self._file_trouble())
        collided = ngettext(
            "The config file was changed elsewhere, and {n} change collides with yours.",
            "The config file was changed elsewhere, and {n} changes collide with yours.",
            count,
        )
        self.collision_banner.say(collided.format(n=count) if count else "")
        self.status.setText(desk.note or (_("Unsaved changes") if is_dirty else ""))
        (self._services.unsaved_edits.set if is_dirty else self._services.unsaved_edits.clear)()
        self.discard.setEnabled(is_dirty)
        self.save.setEnabled(is_dirty and not desk.unreadable)

    def _file_trouble(self) -> str:
        report = self._services.team.state.report
        if self.desk.unreadable:
            advice = _("Nothing can be saved here until the file is mended, or restored from History.")
            return f"{self.desk.unreadable.problems[0].brief()}\n{advice}"
        errors = report.errors if report else ()
        return "\n".join([problem.brief() for problem in errors if problem.path == str(self._services.home.config)][:3])

    def _compare(self) -> None:
        CollisionDialog(self, self.desk).open()

    def _discard(self) -> None:
        if confirm(self, _("Discard your unsaved changes?"), _("This covers every team."), _("Discard")):
            self.desk.session.discard()
            self.desk.tell("")

    def _save(self) -> None:
        self.save.setEnabled(False)
        self.desk.reload(self._review)  # while watching is paused, nothing else would notice an outside edit

    def _review(self) -> None:
        session = self.desk.session
        self._show_state()
        if session.collisions:
            self._compare()
        elif session.is_dirty and not self.desk.unreadable:
            prepare = partial(session.saved.request, dict(session.form), self._services.home.config)
            ReviewDialog(self, self.desk, _("Preview"), prepare).open()
