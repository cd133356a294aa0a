"""What a child was told, said and did, as the user reads it."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.live import conversations
from paoding.live.children.model import DSH, Child
from paoding.live.client import HostError


class Entry(NamedTuple):
    heading: str
    text: str


def transcript(home: Home, child: Child) -> list[Entry]:
    """From DSH's own log, of which no copy is kept. Failing that, the prompt and the last message."""
    entries = _logged(home, child) or [Entry("", _why_not_logged(child)), Entry(_("Prompt"), child.order.prompt)]
    if child.output.strip() not in "".join(entry.text for entry in entries if entry.heading == _("Sub-agent")):
        entries.append(Entry(_("Sub-agent"), child.output))
    return [entry for entry in (*entries, Entry(_("Error"), child.error)) if entry.text]


def as_text(entries: Iterable[Entry]) -> str:
    return "\n\n".join(f"[{heading}]\n{text}" if heading else text for heading, text in entries)


def _logged(home: Home, child: Child) -> list[Entry]:
    with contextlib.suppress(PaodingError):
        for client in conversations.connect(home).values() if child.order.engine == DSH and child.session else ():
            with contextlib.suppress(HostError):
                headings = {"user": _("Prompt"), "assistant": _("Sub-agent"), "tool": _("Tool result")}
                messages = client.op("transcript", sessionId=child.session)
                return [entry for one in messages for entry in _entries(headings[one["role"]], one["content"])]
    return []


def _why_not_logged(child: Child) -> str:
    if child.order.engine != DSH:
        return _("Only the prompt and the last message are shown. The engine keeps the rest.")
    if not child.session:
        return _("This sub-agent has not started.")
    return _("Only the prompt and the last message are shown. DSH must be running for the rest.")


def _entries(heading: str, blocks: Iterable[dict[str, Any]]) -> Iterator[Entry]:
    for block in blocks:
        if block["type"] == "text":
            yield Entry(heading, block["text"])
        elif block["type"] == "tool-call":
            yield Entry(_("Tool call: {tool}").format(tool=block["name"]), _readable(block["arguments"]))
        elif block["type"] == "tool-result":
            yield from _entries(_("Tool result"), block["content"])
        elif block["type"] == "image":
            yield Entry(heading, _("[image]"))


def _readable(arguments: str) -> str:
    """A model may escape every character that is not ASCII."""
    try:
        return json.dumps(json.loads(arguments), ensure_ascii=False).encode("utf-8", "replace").decode()
    except (ValueError, RecursionError):
        return arguments
