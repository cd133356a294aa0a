"""Side questions and fresh starts, as the watching process serves them to DSH, the tray and the command line."""

import contextlib
import sys
import threading
from collections.abc import Callable, Generator
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.live import conversations
from paoding.live.btw import Exchange, SideQuestions
from paoding.live.catalog import not_for_people, read_presets
from paoding.live.client import Cancel, HostClient
from paoding.live.fresh import Fresh, FreshStart
from paoding.live.link import Call, Handler
from paoding.live.messages import printable
from paoding.live.model import Conversation
from paoding.service.live_questions import Part, Question, answer_in_parts
from paoding.service.notices import Notice
from paoding.team.tools import LINK_TOOLS

if TYPE_CHECKING:
    from paoding.service.live import LiveService


class LiveFeatures:
    """Only `ask` returns at once."""

    def __init__(self, service: "LiveService", notify: Callable[[Notice], None]) -> None:
        self._service, self._notify = service, notify
        self.side_questions = SideQuestions(service.home)
        self.handlers: dict[tuple[str, str], Handler] = {
            ("command", "btw"): self._typed_btw,
            ("command", "fresh"): self._typed_fresh,
            **{("tool", name): partial(self._tool_called, name) for name in LINK_TOOLS},
        }

    def conversations(self) -> list[Conversation]:
        return conversations.list_conversations(self._service.host(one.key).client for one in self._service.state.hosts)

    def presets(self, host: str) -> dict[str, str]:
        """The names of those worth offering, by id."""
        presets, left_out = read_presets(self._service.host(host).client), not_for_people(self._service.home)
        return {preset: name for preset, name in presets.items() if preset not in left_out}

    def ask(self, conversation: Conversation, question: str) -> Exchange:
        """The exchange goes on filling itself in."""
        client, exchange = self._service.host(conversation.host).client, Exchange(conversation, question)
        self._start_answering(client, exchange)
        return exchange

    def start_fresh(
        self,
        conversation: Conversation,
        preset: str,
        *,
        stop_turn: bool,
        on_step: Callable[[str], None],
        cancel: Cancel,
    ) -> Fresh:
        host = self._service.host(conversation.host)
        fresh = FreshStart(self._service.home, host.client, conversation.id, preset, stop_turn, on_step, cancel).run()
        self._notify(host.notice(_("The fresh start is ready"), fresh.conversation))
        if host.state and not host.state.is_desktop:
            host.open_in_browser(fresh.conversation.id, unless_moved_from=conversation.id)
        return fresh

    def stream_to_command(self, payload: bytes) -> Generator[bytes, None, None]:
        parts = answer_in_parts(self._service.home, self.side_questions, msgspec.json.decode(payload, type=Question))
        with contextlib.closing(parts):
            try:
                yield from map(msgspec.json.encode, parts)
            except PaodingError as error:
                yield msgspec.json.encode(Part(error=str(error), done=True))

    def _start_answering(self, client: HostClient, exchange: Exchange) -> None:
        threading.Thread(target=self._answer, args=(client, exchange), name="btw", daemon=True).start()

    def _answer(self, client: HostClient, exchange: Exchange) -> None:
        for _piece in self.side_questions.ask(client, exchange):
            self._service.on_answer(exchange)
        self._service.on_answer(exchange)

    def _tool_called(self, name: str, call: Call) -> str:
        return self._service.children.tools.handlers[name](call)

    def _typed_btw(self, call: Call) -> str:
        """DSH logs and uploads what this returns or raises, so it is fixed text, with nothing of the exchange."""
        question, present = call.input.strip(), self._service.present
        exchange = Exchange(call.conversation, question) if question else self.side_questions.last(call.conversation.id)
        if exchange is None:
            raise PaodingError(_("There has been no side question here yet. Type one after /btw."))
        if present:
            present(exchange)
            if question:
                self._start_answering(call.client, exchange)
            return _("See Paoding Desktop's popup for the answer.")
        if question:
            exchange.cancel = call.cancel
            self._answer(call.client, exchange)
        if sys.stdout and sys.stdout.isatty():  # redirected, it would be a file
            shown = printable("\n\n".join(filter(None, (exchange.question, exchange.answer, exchange.error))))
            self._notify(Notice(_("Side question"), details=shown, topic="btw"))
        if exchange.error:
            raise PaodingError(_("The side question failed. Run `paoding btw` to see why."))
        return _("The answer is ready. Run `paoding btw` to see it.")

    def _typed_fresh(self, call: Call) -> str:
        fresh = FreshStart(self._service.home, call.client, call.conversation.id, call.input, cancel=call.cancel).run()
        if fresh.not_archived:  # the page has moved on, and would not show this
            self._notify(Notice(_("Fresh start"), fresh.describe(), is_error=True, topic="fresh"))
        return fresh.describe()
