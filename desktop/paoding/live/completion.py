"""Model calls through the bridge. DSH records none of them, so their token counts are kept here."""

import contextlib
import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import msgspec

from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.live.client import Cancel, HostClient, HostError
from paoding.live.conversations import Context, Message

CALLS_FILE = "calls.jsonl"
_PAYLOAD_TOO_LARGE = 413


class TooLongError(HostError):
    """The request does not fit the model."""


class CutShortError(HostError):
    def __init__(self) -> None:
        super().__init__(_("The model stopped before its answer was complete."))


@dataclass(frozen=True)
class Completer:
    """Asks a conversation's own model, with no tools."""

    home: Home
    client: HostClient
    context: Context
    kind: str
    cancel: Cancel

    def stream(self, messages: list[Message]) -> Generator[str, None, None]:
        usage: dict[str, int] = {}
        reason: dict[str, Any] = {"kind": "missing"}
        try:
            chunks = self.client.stream("llm", self.cancel, **self.context.route, messages=messages)
            with contextlib.closing(chunks):
                for chunk in chunks:
                    if chunk["type"] == "text-delta":
                        yield chunk["text"]
                    usage, reason = chunk.get("usage", usage), chunk.get("reason", reason)
        finally:
            self._count(usage)
        if failure := reason.get("failure"):
            too_long = failure.get("code") == "CONTEXT_WINDOW_EXCEEDED" or failure.get("status") == _PAYLOAD_TOO_LARGE
            message = _("The model failed: {cause}").format(cause=failure.get("message", reason["kind"]))
            raise TooLongError(message) if too_long else HostError(message)
        if reason["kind"] not in ("stop", "tool-calls"):
            raise CutShortError

    def _count(self, usage: dict[str, int]) -> None:
        if not usage:
            return
        record = {
            "format": 1,
            "time": time.time_ns() // 1_000_000,
            "kind": self.kind,
            "provider": self.context.route["provider"],
            "model": self.context.route["model"],
            "workspace": self.context.session.cwd,
            "tokens": {name: count for name, count in usage.items() if isinstance(count, int)},
        }
        with contextlib.suppress(OSError):  # a full disk must not cost the answer
            self.home.state_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
            with (self.home.state_dir / CALLS_FILE).open("ab") as file:
                file.write(msgspec.json.encode(record) + b"\n")
