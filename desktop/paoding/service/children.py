"""Swarms and routed sub-agents, as the watching process serves them to DSH, the board and the command line."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.live.children.crew import Crew
from paoding.live.children.model import Child, Round, children_of
from paoding.live.children.store import Store
from paoding.live.children.tools import Tools
from paoding.service import children_wording
from paoding.service.children_remote import Answer, Command, find
from paoding.service.live_host import LONG_TURN_SECONDS
from paoding.service.notices import Action, Notice

if TYPE_CHECKING:
    from paoding.service.live import LiveService


class Children:
    def __init__(self, service: "LiveService", notify: Callable[[Notice], None], on_change: Callable[[], None]) -> None:
        self._service, self._notify = service, notify
        self.crew = Crew(Store(service.home), on_change, self._ended)
        self.tools = Tools(service.home, self.crew)

    def everyone(self) -> list[Child]:
        return children_of(self.crew.rounds())

    def cancel(self, children: Iterable[Child]) -> None:
        """Returns when they have stopped."""
        if not self.crew.cancel(children):
            raise PaodingError(_("A sub-agent was asked to stop and has not yet."))

    def stop(self) -> None:
        self.crew.cancel(self.everyone())

    def answer_command(self, payload: bytes) -> bytes:
        command, error = msgspec.json.decode(payload, type=Command), ""
        try:
            if command.action == "cancel":
                self.cancel([find(self.crew.rounds(), command.id)[1]] if command.id else self.everyone())
            elif command.action == "clear":
                self.crew.clear(self.crew.rounds())
        except PaodingError as failure:
            error = str(failure)
        return msgspec.json.encode(Answer(self.crew.rounds(), error))

    def _ended(self, round_: Round) -> None:
        is_brief = round_.kind == "routed" and round_.children[0].elapsed < LONG_TURN_SECONDS
        if (round_.stopped or is_brief) and all(child.state != "failed" for child in round_.children):
            return
        show = self._service.show_board
        body = "\n".join((children_wording.one_line(round_.goal, 120), *children_wording.overlaps(round_)[:3]))
        action = Action(_("Show the board"), show) if show else None
        self._notify(Notice(children_wording.ending(round_), body, action=action, topic=f"round {round_.key}"))
