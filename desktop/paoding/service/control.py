"""The user-only local socket of the one process that watches a home, and how commands reach it."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import read_bytes, write_atomic
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.service.report import Report, Request

if TYPE_CHECKING:
    from multiprocessing.connection import _ConnectionBase

    Connection = _ConnectionBase[Any, Any]  # Windows has a class of its own

_REPLY_TIMEOUT = 120


class Message(msgspec.Struct, frozen=True):
    name: str
    config: str
    request: Request | None = None
    payload: bytes | None = None  # set when the answer is to be streamed


class Reply(msgspec.Struct, frozen=True):
    pid: int
    paused: bool = False
    has_window: bool = False
    report: Report | None = None
    lost_by_quitting: tuple[str, ...] = ()


class _Endpoint(msgspec.Struct, frozen=True):
    address: str
    key: bytes


def tell(home: Home, name: str, request: Request | None = None) -> Reply | None:
    """None if nothing is watching this home."""
    with _talking(home, Message(name, str(home.config), request)) as connection:
        if connection is not None:
            if not connection.poll(_REPLY_TIMEOUT):
                raise PaodingError(_("The running Paoding Desktop does not answer. Quit it and try again."))
            return msgspec.json.decode(connection.recv_bytes(), type=Reply)
    return None


def stream(home: Home, name: str, payload: bytes) -> Iterator[bytes]:
    """The parts of an answer as they come. There are none if nothing is watching this home."""
    with _talking(home, Message(name, str(home.config), payload=payload)) as connection:
        while connection is not None:
            yield connection.recv_bytes()


@contextlib.contextmanager
def _talking(home: Home, message: Message) -> Iterator["Connection | None"]:
    """The block ends quietly when the other side does."""
    published = read_bytes(_endpoint_file(home))
    if published is None:
        yield None
        return
    from multiprocessing import AuthenticationError
    from multiprocessing.connection import Client

    gone = contextlib.suppress(OSError, EOFError, AuthenticationError, msgspec.MsgspecError)
    with gone, contextlib.ExitStack() as stack:
        connection = None
        with gone:  # it may have been killed, and left its address behind
            endpoint = msgspec.json.decode(published, type=_Endpoint)
            opened = stack.enter_context(Client(endpoint.address, authkey=endpoint.key))
            opened.send_bytes(msgspec.json.encode(message))
            connection = opened
        yield connection


def execute(home: Home, request: Request) -> Report:
    """By the watching process if there is one, so that the two never disagree about which DSH is installed."""
    reply = tell(home, "request", request)
    if reply and reply.report:
        return reply.report
    from paoding.service.operations import perform

    return perform(home, request).report


def regenerate(home: Home) -> Report:
    return execute(home, Request())


def refuse_other_config(home: Home, message: Message) -> Report | None:
    if os.path.realpath(message.config) == os.path.realpath(home.config):
        return None
    text = _("The running Paoding Desktop uses {config} for this DSH home. Quit it to use another config.")
    return Report(str(home.root), message.config, errors=(Problem(text.format(config=home.config)),))


@contextlib.contextmanager
def serving(
    home: Home,
    answer: Callable[[Message], Reply],
    answer_in_parts: Callable[[Message], Generator[bytes, None, None]] | None = None,
) -> Iterator[None]:
    """Only for the holder of the instance lock. `answer_in_parts` serves `stream` until the caller leaves."""
    from multiprocessing import AuthenticationError
    from multiprocessing.connection import Listener, answer_challenge, deliver_challenge

    key = os.urandom(32)

    def converse(connection: "Connection") -> None:
        with connection, contextlib.suppress(OSError, EOFError, AuthenticationError, msgspec.MsgspecError):
            deliver_challenge(connection, key)
            answer_challenge(connection, key)
            message = msgspec.json.decode(connection.recv_bytes(), type=Message)
            if message.payload is None:
                connection.send_bytes(msgspec.json.encode(answer(message)))
            elif answer_in_parts:
                with contextlib.closing(answer_in_parts(message)) as parts:
                    for part in parts:
                        connection.send_bytes(part)

    def accept(listener: Listener) -> None:
        with contextlib.suppress(OSError):  # the listener was closed
            while True:
                threading.Thread(target=converse, args=(listener.accept(),), daemon=True).start()

    with _private_address() as address, Listener(address, backlog=16) as listener:
        with contextlib.suppress(PaodingError):  # on a full disk, commands just do their work themselves
            write_atomic(_endpoint_file(home), msgspec.json.encode(_Endpoint(str(listener.address), key)))
        threading.Thread(target=accept, args=(listener,), name="control", daemon=True).start()
        try:
            yield
        finally:
            _endpoint_file(home).unlink(missing_ok=True)


@contextlib.contextmanager
def _private_address() -> Iterator[str | None]:
    if os.name == "nt":
        yield None  # a named pipe with a random name
        return
    # A socket's whole path must fit in about 100 bytes.
    places = (os.environ.get("XDG_RUNTIME_DIR", ""), tempfile.gettempdir())
    usable = (place for place in places if len(os.fsencode(place)) < 70 and os.access(place, os.W_OK))
    with tempfile.TemporaryDirectory(prefix="paoding-", dir=next(usable, "/tmp")) as folder:
        yield f"{folder}/socket"


def _endpoint_file(home: Home) -> Path:
    return home.state_dir / "endpoint.json"
