"""Adding up the events of one conversation."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from msgspec.json import Decoder

from paoding.team.tools import SWARM_LABEL
from paoding.usage import events
from paoding.usage.events import Event
from paoding.usage.lines import decode
from paoding.usage.model import Session, SkipError
from paoding.usage.tallies import Tallies

KNOWN_FORMATS = (3, 4)
_LEADING_TYPE = re.compile(rb'\{"type":"([^"\\]+)"')
_ROLE_TAG = re.compile(r"\[\[paoding-role:([^\]]+)\]\]")
_FORK_PROVIDER = re.compile(r"paoding-fork-(.+)")
_FAILED_TURNS = ("error", "interrupted")  # DSH writes the second when it reopens a conversation after a crash
_KIND, _HEADER, _TASK = Decoder(events.Kind), Decoder(events.Header), Decoder(events.Task)


class Conversation:
    def __init__(self, first_line: bytes) -> None:
        kind = decode(_KIND, first_line)
        if kind.type != "session" or kind.version not in KNOWN_FORMATS:
            raise SkipError("unknown")
        self._header = decode(_HEADER, first_line)
        self._preset, self._model = self._header.agent_preset, ""
        self._start_counting()
        self._is_inherited = self._header.is_seeded

    def _start_counting(self) -> None:
        self._is_inherited = False
        self._tallies = Tallies()
        self._role = self._first_model = ""
        self._turn_started: int | None = None
        self._last_active = 0
        self._running: dict[str, str] = {}  # the tool of each call that has no result yet
        self._tasks: dict[str, tuple[str, str]] = {}  # the tool and label of each delegation that has no child yet
        self._started = defaultdict[str | None, list[tuple[str, events.Child]]](list)  # by the label of the call

    def read(self, line: bytes) -> None:
        leading = _LEADING_TYPE.match(line)  # spares parsing the events that hold no figures
        if known := _HANDLERS.get(leading[1] if leading else decode(_KIND, line).type.encode()):
            decoder, handle = known
            event = decode(decoder, line)
            handle(self, event.time, event.data)

    def finish(self) -> Session:
        header = self._header
        if self._is_inherited:  # it ends before its own events begin
            raise SkipError("torn")
        self._close_turn(self._last_active)
        is_child = header.origin == "subagent"  # a user's fork has a parent too
        if is_child:
            self._tallies.at(header.created_at, self._first_model or self._model).delegations += 1
        return Session(
            header.id, header.cwd, self._preset, is_child, self._role, self._children(), self._tallies.cells()
        )

    def _seed_ended(self, _time: int, seed: events.SeedEnd) -> None:
        if seed.inherited:  # a fork starts with a copy of its parent's events, which count there
            self._start_counting()

    def _preset_selected(self, _time: int, selection: events.Selection) -> None:
        self._preset = selection.agent_preset

    def _described(self, _time: int, child: events.Descriptor) -> None:
        if named := _FORK_PROVIDER.match(child.provider) or _ROLE_TAG.match(child.persona):
            self._role = named[1]

    def _routed(self, _time: int, route: events.Route) -> None:
        self._model = route.model or self._model
        self._first_model = self._first_model or self._model

    def _turn_began(self, time: int, _data: events.Nothing) -> None:
        self._close_turn(self._last_active)
        self._turn_started = self._last_active = time
        self._running.clear()
        self._tasks.clear()

    def _turn_ended(self, time: int, end: events.TurnEnd) -> None:
        self._close_turn(time, failed=end.reason.kind in _FAILED_TURNS)

    def _close_turn(self, time: int, *, failed: bool = False) -> None:
        if self._turn_started is not None:
            tally = self._tallies.at(time, self._model)
            tally.turns += 1
            tally.failed_turns += failed
            tally.duration_ms += max(time - self._turn_started, 0)
            self._turn_started = None

    def _answered(self, time: int, answer: events.Answer) -> None:
        self._routed(time, answer.message.source)
        self._tallies.add_request(time, self._model, answer.usage)
        self._last_active = time

    def _attempted(self, time: int, attempt: events.Attempt) -> None:
        """A call that gave no message may still have been charged for."""
        chunks = [record.chunk for record in reversed(attempt.stream)]
        tally = self._tallies.add_request(time, self._model, next((c.usage for c in chunks if c.usage), None))
        tally.failed_requests += any(chunk.reason.kind == "error" for chunk in chunks)
        self._last_active = time

    def _compacted(self, time: int, compaction: events.Compaction) -> None:
        if compaction.usage:
            self._tallies.add_request(time, compaction.model or self._model, compaction.usage)

    def _tool_called(self, _time: int, call: events.ToolCall) -> None:
        self._running[call.call_id] = call.name
        if '"prompt"' in call.arguments:
            with contextlib.suppress(SkipError):  # the model may write any arguments
                self._tasks[call.call_id] = call.name, decode(_TASK, call.arguments.encode()).description

    def _tool_returned(self, time: int, result: events.ToolResult) -> None:
        message = result.message
        if self._running.pop(message.source.call_id, None) is None:
            return  # an old result, written again in a shorter form
        self._last_active = time
        if message.is_error or any(block.is_error for block in message.content):
            self._tallies.at(time, self._model).failed_tools += 1
            self._tasks.pop(message.source.call_id, None)

    def _child_started(self, _time: int, child: events.Child) -> None:
        """The event names no call. Several may be running, and one sent to the background has already returned."""
        exact = [call for call, (_tool, label) in self._tasks.items() if child.label == label]
        titled = [call for call, (_tool, label) in self._tasks.items() if child.label.endswith(f" · {label}")]
        if child.label.startswith(SWARM_LABEL):  # queued slices start long after their call
            self._started[child.label].append(("swarm_run", child))
        elif calls := exact or titled:
            tool, label = self._tasks.pop(calls[0])
            self._started[label].append((tool, child))
        elif len(tools := set(self._running.values())) == 1:
            self._started[None].append((tools.pop(), child))

    def _children(self) -> dict[str, str]:
        """Children with one label are announced in any order, but created in the order of their calls."""
        tools: dict[str, str] = {}
        for alike in self._started.values():
            by_age = sorted((child for _tool, child in alike), key=lambda child: child.child_created_at)
            tools |= {child.child_id: tool for (tool, _child), child in zip(alike, by_age, strict=True)}
        return tools


_HANDLERS: dict[bytes, tuple[Decoder[Any], Callable[[Conversation, int, Any], None]]] = {
    b"session/end-seed": (Decoder(Event[events.SeedEnd]), Conversation._seed_ended),
    b"agent-preset/selected": (Decoder(Event[events.Selection]), Conversation._preset_selected),
    b"subagent/descriptor": (Decoder(Event[events.Descriptor]), Conversation._described),
    b"subagent/catalog": (Decoder(Event[events.Child]), Conversation._child_started),
    b"request/context": (Decoder(Event[events.Route]), Conversation._routed),
    b"turn/start": (Decoder(Event[events.Nothing]), Conversation._turn_began),
    b"turn/end": (Decoder(Event[events.TurnEnd]), Conversation._turn_ended),
    b"assistant/message": (Decoder(Event[events.Answer]), Conversation._answered),
    b"assistant/attempt": (Decoder(Event[events.Attempt]), Conversation._attempted),
    b"compaction/summary": (Decoder(Event[events.Compaction]), Conversation._compacted),
    b"tool/call": (Decoder(Event[events.ToolCall]), Conversation._tool_called),
    b"tool/result": (Decoder(Event[events.ToolResult]), Conversation._tool_returned),
}
