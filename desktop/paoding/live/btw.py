"""Side questions: one answer over a conversation's context, which the conversation never learns of."""

import contextlib
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.live.client import Cancel, HostClient
from paoding.live.completion import Completer, TooLongError
from paoding.live.conversations import Message, read_context
from paoding.live.messages import before_markup, split_at_open_calls, transcript, user_message
from paoding.live.model import Conversation

REMEMBERED = 20
_SHORTEST_EXCERPT = 1000
_BRIEF = (
    "The user has a side question. You are not the agent at work in this conversation: it carries on without you and "
    "will not see this exchange. Answer once, briefly and in the user's language, from what you can read here. You "
    "have no tools, so write no tool calls and promise no actions. If the answer is not here, say so."
)


@dataclass(repr=False, eq=False)
class Exchange:
    """It grows while the answer streams in."""

    conversation: Conversation
    question: str
    answer: str = ""
    error: str = ""
    done: bool = False
    cancel: Cancel = field(default_factory=Cancel)


class SideQuestions:
    """Exchanges are held in memory only."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._exchanges: deque[Exchange] = deque(maxlen=REMEMBERED)

    def last(self, session_id: str = "") -> Exchange | None:
        """Of one conversation, or of any."""
        recent = reversed(self._exchanges.copy())
        return next((exchange for exchange in recent if session_id in ("", exchange.conversation.id)), None)

    def ask(self, client: HostClient, exchange: Exchange) -> Generator[str, None, None]:
        """Fills `exchange` in, and yields each new piece of its answer. A failure is in `exchange.error`."""
        earlier = [
            one for one in self._exchanges.copy() if one.conversation.id == exchange.conversation.id and one.answer
        ]
        self._exchanges.append(exchange)
        raw = ""
        try:
            with contextlib.closing(self._pieces(client, exchange, earlier)) as pieces:
                for piece in pieces:
                    raw += piece
                    yield from _extend(exchange, before_markup(raw, unfinished=True))
            fallback = _("The model tried to use a tool, which a side question cannot do. Ask in the conversation.")
            if not raw.strip():
                raise PaodingError(_("The model gave no answer."))
            yield from _extend(exchange, before_markup(raw).strip() or fallback)
        except PaodingError as error:
            exchange.error = str(error)
        finally:
            exchange.done = True

    def _pieces(self, client: HostClient, exchange: Exchange, earlier: list[Exchange]) -> Generator[str, None, None]:
        context = read_context(client, exchange.conversation.id)
        model = Completer(self._home, client, context, "btw", exchange.cancel)
        for messages in _requests(context.messages, earlier, exchange.question):
            with contextlib.suppress(TooLongError):
                yield from model.stream(messages)
                return
        raise PaodingError(_("The question is too long for the model."))


def _extend(exchange: Exchange, text: str) -> Iterator[str]:
    if piece := text.strip()[len(exchange.answer) :]:
        exchange.answer += piece
        yield piece


def _requests(history: list[Message], earlier: list[Exchange], question: str) -> Iterator[list[Message]]:
    """The whole conversation first, unchanged so that the provider's cache serves it. Then ever less of its end."""
    asked = [f"Earlier side question: {one.question}\nYour answer: {one.answer}" for one in earlier]
    ending = [_BRIEF, *asked, f"Side question: {question}"]
    settled, underway = split_at_open_calls(history)
    status = [f"The agent is in the middle of this step:\n{transcript(underway)}"] if underway else []
    yield [*settled, user_message("\n\n".join([*status, *ending]))]
    text = transcript(history)
    while True:
        yield [user_message("\n\n".join([f"The latest part of a conversation:\n{text}", *ending]))]
        if len(text) < _SHORTEST_EXCERPT:
            return
        text = text[len(text) // 2 :]
