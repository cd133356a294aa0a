"""A side question from the command line: through the watching process, which remembers it, or else on the spot."""

import contextlib
from collections.abc import Generator, Iterator

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.live.btw import Exchange, SideQuestions
from paoding.live.client import HostGoneError
from paoding.live.conversations import connect
from paoding.live.model import Conversation
from paoding.service import control


class Question(msgspec.Struct, frozen=True):
    conversation: Conversation | None
    text: str = ""  # empty asks for the last exchange


class Part(msgspec.Struct, frozen=True):
    question: str = ""  # only when an earlier exchange is shown
    answer: str = ""
    error: str = ""
    done: bool = False


def ask(home: Home, question: Question) -> Iterator[Part]:
    part = None
    for encoded in control.stream(home, "btw", msgspec.json.encode(question)):
        yield (part := msgspec.json.decode(encoded, type=Part))
    if part is None:
        yield from answer_in_parts(home, SideQuestions(home), question)
    elif not part.done:
        raise PaodingError(_("Paoding Desktop ended before the answer was complete."))


def answer_in_parts(home: Home, memory: SideQuestions, question: Question) -> Generator[Part, None, None]:
    conversation = question.conversation
    if not (question.text and conversation):
        last = memory.last(conversation.id if conversation else "")
        if last is None:
            raise PaodingError(
                _("There is no earlier side question. They are kept only while the tray or `watch` runs.")
            )
        yield Part(last.question, last.answer, last.error, done=True)
        return
    client = connect(home).get(conversation.host)
    if client is None:
        raise HostGoneError
    yield Part()  # the question has been taken, so it must not be asked a second time
    exchange = Exchange(conversation, question.text)
    with contextlib.closing(memory.ask(client, exchange)) as pieces:
        yield from (Part(answer=piece) for piece in pieces)
    yield Part(error=exchange.error, done=True)
