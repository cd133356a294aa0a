"""The stream from one host to the watching process. It blocks on a socket, so an idle link costs nothing."""

import contextlib
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from paoding.base.errors import PaodingError, explained
from paoding.base.i18n import _
from paoding.live.client import Cancel, HostClient, HostError
from paoding.live.model import Conversation

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    """A slash command that the user typed, or a tool that the model called."""

    client: HostClient
    input: Any
    conversation: Conversation
    cancel: Cancel  # set when the caller gives up or the link drops


# What a handler returns or raises is recorded in DSH's log.
Handler = Callable[[Call], str]


class Link:
    """`handlers` are keyed by (kind, name), and each call gets a thread. Every other message goes to `on_message`."""

    def __init__(
        self,
        client: HostClient,
        handlers: Mapping[tuple[str, str], Handler],
        on_message: Callable[[dict[str, Any]], None],
    ) -> None:
        self._client, self._handlers, self._on_message = client, handlers, on_message
        self._calls: dict[str, Cancel] = {}
        self._closed = Cancel()

    def run(self, events: Sequence[str], signals: Sequence[str]) -> None:
        """Until the link ends. `events` are types of session events, and `signals` the host's own events."""
        try:
            with contextlib.closing(self._client.listen(self._closed, events=events, signals=signals)) as messages:
                for message in messages:
                    self._dispatch(message)
        finally:
            for cancel in list(self._calls.values()):
                cancel.set()

    def close(self) -> None:
        self._closed.set()

    def conversation(self, described: dict[str, Any]) -> Conversation:
        return msgspec.convert(described | {"host": self._client.key}, Conversation)

    def _dispatch(self, message: dict[str, Any]) -> None:
        if message["kind"] in ("command", "tool"):
            self._calls[message["id"]] = Cancel()
            threading.Thread(target=self._serve, args=(message,), name="live-call", daemon=True).start()
        elif message["kind"] != "cancel":
            self._on_message(message)
        elif cancel := self._calls.get(message["id"]):
            cancel.set()

    def _serve(self, message: dict[str, Any]) -> None:
        try:
            call = Call(
                self._client, message["input"], self.conversation(message["session"]), self._calls[message["id"]]
            )
            text, failed = self._handlers[message["kind"], message["name"]](call), False
        except Exception as error:
            text, failed = str(explained_discreetly(error)), True
        del self._calls[message["id"]]
        with contextlib.suppress(HostError):
            self._client.op("reply", id=message["id"], text=text, failed=failed)


def explained_discreetly(error: Exception) -> PaodingError:
    if isinstance(error, PaodingError | OSError):
        return explained(error)
    log_fault(error)
    return PaodingError(_("Paoding Desktop failed unexpectedly. Its log has details."))


def log_fault(error: Exception) -> None:
    """Where it happened, without the message, which could quote a side question."""
    import traceback

    log.error("Unexpected %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
