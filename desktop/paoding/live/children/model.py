"""A round is one call's work: a swarm's slices and reviewer, or one routed child."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from paoding.live.model import Conversation

State = Literal["queued", "running", "completed", "failed", "cancelled"]
DSH = "dsh"
SILENCE_SECONDS = 120
_LAST_WORDS = 160


def new_id() -> str:
    return secrets.token_hex(3)


class Caller(msgspec.Struct, frozen=True, rename="camel"):
    provider: str
    model: str
    cwd: str
    sandbox: str
    depth: int
    mounts_presets: bool  # whether the host's own sub-agents can take another preset


class Order(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a child is to be started."""

    prompt: str
    label: str  # its name in DSH
    route: dict[str, str] = {}  # provider, model and reasoningEffort
    engine: str = DSH
    preset: str = ""
    persona: str = ""
    role: dict[str, Any] | None = None  # a rule for the team's hook
    deny: tuple[str, ...] = ()
    fork: bool = False
    continuable: bool = False
    deepest: int = 0  # the depth that its descendants may reach


class Child(msgspec.Struct, eq=False):
    """Only the thread that runs it changes it; anyone may read it."""

    title: str
    order: Order
    is_reviewer: bool = False
    task: str = ""  # a slice's own part of its prompt
    id: str = msgspec.field(default_factory=new_id)
    state: State = "queued"
    session: str = ""  # its session in DSH, or its engine's resume token
    host_reports: bool = False  # DSH itself tells the caller when it ends
    steps: int = 0
    tool: str = ""
    target: str = ""
    output: str = ""  # its latest message, whole or in part
    error: str = ""
    written: tuple[str, ...] = ()
    started: float = 0
    heard: float = 0
    ended: float = 0

    @property
    def is_over(self) -> bool:
        return self.state not in ("queued", "running")

    @property
    def is_silent(self) -> bool:
        return self.state == "running" and time.time() - self.heard >= SILENCE_SECONDS

    @property
    def elapsed(self) -> int:
        return max(int((self.ended or time.time()) - self.started), 0) if self.started else 0

    @property
    def last_words(self) -> str:
        words = " ".join(self.output[-2 * _LAST_WORDS :].split())
        return words if len(words) <= _LAST_WORDS else "…" + words[-_LAST_WORDS:]

    @property
    def model(self) -> str:
        engine = "" if self.order.engine == DSH else self.order.engine
        return " · ".join(filter(None, (engine, self.order.route.get("model"))))

    def begin(self) -> None:
        self.started = self.heard = time.time()
        self.state = "running"


class Round(msgspec.Struct):
    key: str  # what makes two calls the same
    kind: Literal["swarm", "routed"]
    goal: str
    conversation: Conversation
    caller: Caller
    children: list[Child]
    concurrency: int = 1
    stopped: bool = False  # cancelled as a whole
    created: float = msgspec.field(default_factory=time.time)

    @property
    def is_over(self) -> bool:
        return all(child.is_over for child in self.children)

    @property
    def slices(self) -> list[Child]:
        return [child for child in self.children if not child.is_reviewer]

    def count(self, state: str) -> int:
        return sum(child.state == state for child in self.slices)

    @property
    def state(self) -> State:
        """A review that breaks down does not undo finished slices."""
        states = {child.state for child in self.slices}
        if not self.is_over:
            return "running"
        if "cancelled" in states or (self.stopped and self.kind == "swarm"):
            return "cancelled"
        return "failed" if "failed" in states else "completed"

    def overlaps(self) -> dict[str, list[Child]]:
        """The files that more than one slice wrote."""
        writers = defaultdict[str, list[Child]](list)
        for child in self.children:
            for path in child.written:
                writers[path].append(child)
        return {path: children for path, children in writers.items() if len(children) > 1}


def children_of(rounds: Iterable[Round]) -> list[Child]:
    return [child for one in rounds for child in one.children]


def find_child(rounds: Iterable[Round], child_id: str) -> tuple[Round, Child] | None:
    return next(((one, child) for one in rounds for child in one.children if child.id == child_id.lower()), None)
