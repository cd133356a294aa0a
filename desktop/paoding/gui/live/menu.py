"""The tray menu's rows about running hosts. The windows behind them are imported on first use."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from paoding.base.i18n import _, ngettext
from paoding.gui.widgets import menu_text
from paoding.service.live_state import HostState

if TYPE_CHECKING:
    from paoding.gui.board.window import Board
    from paoding.gui.live.fresh_dialog import FreshDialog
    from paoding.gui.live.popup import SideQuestionPopup
    from paoding.live.btw import Exchange
    from paoding.service.background import Services

_MOST_CONVERSATIONS = 8


class LiveMenu(QObject):
    """Keeps its rows in `menu`, just before `before_action`. With no host linked there are none."""

    _presented = Signal(object)

    def __init__(self, menu: QMenu, before_action: QAction, services: "Services") -> None:
        super().__init__(menu)
        self._menu, self._anchor, self._live = menu, before_action, services.live
        self._hosts: tuple[HostState, ...] = ()
        self._children = 0
        self._actions: list[QAction] = []
        self._live.show_board = lambda: self.board.open()
        self._presented.connect(self._present)
        self._live.present = self._presented.emit
        self.refresh()

    @cached_property
    def popup(self) -> "SideQuestionPopup":
        from paoding.gui.live.popup import SideQuestionPopup

        return SideQuestionPopup(self._live)

    @cached_property
    def fresh_dialog(self) -> "FreshDialog":
        from paoding.gui.live.fresh_dialog import FreshDialog

        return FreshDialog(self._live)

    @cached_property
    def board(self) -> "Board":
        from paoding.gui.board.window import Board

        return Board(self._live)

    def refresh(self) -> None:
        hosts, children = self._live.state.hosts, self._live.state.running_children
        if (hosts, children) == (self._hosts, self._children):
            return
        if "board" in vars(self):
            self.board.refresh()
        for action in self._actions:
            self._menu.removeAction(action)
            action.deleteLater()
        self._hosts, self._children, self._actions = hosts, children, []
        running = [(host, conversation) for host in hosts for conversation in host.running]
        for host, conversation in running[:_MOST_CONVERSATIONS]:
            waiting = conversation.id in host.awaiting_approval
            text = _("Needs approval: {conversation}") if waiting else _("Working: {conversation}")
            self._add(text.format(conversation=conversation.label), partial(self._open, host, conversation.id))
        if more := len(running[_MOST_CONVERSATIONS:]):
            self._add(ngettext("and {n} more", "and {n} more", more).format(n=more)).setEnabled(False)
        for host in hosts:
            text = _("Open DSH ({profile}, port {port})") if len(hosts) > 1 else _("Open DSH")
            self._add(text.format(profile=host.profile, port=host.port), partial(self._open, host, ""))
        if children or any(host.has_child_tools for host in hosts):
            text = ngettext("Board: {n} sub-agent at work", "Board: {n} sub-agents at work", children)
            self._add(text.format(n=children) if children else _("Sub-agent board"), lambda: self.board.open())
        if hosts:
            self._add(_("Ask a side question…"), lambda: self.popup.open_for_question())
            self._add(_("Fresh start…"), lambda: self.fresh_dialog.open_for_choice())
            self._add("").setSeparator(True)
        self._menu.insertActions(self._anchor, self._actions)

    def _add(self, text: str, run: Callable[[], object] = lambda: None) -> QAction:
        action = QAction(menu_text(text), self._menu)
        action.triggered.connect(lambda: run())
        self._actions.append(action)
        return action

    def _open(self, host: HostState, session_id: str) -> None:
        if any(one.key == host.key for one in self._live.state.hosts):
            self._live.host(host.key).open_in_browser(session_id)

    def _present(self, exchange: "Exchange") -> None:
        self.popup.open_with(exchange)
