"""A turn as it is asked for, and what is known of it so far. Each engine's reader fills this in."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from paoding.engines.model import Permission, Progress, Result

Event = dict[str, Any]
_LAST_WORDS = 300


class RefusedError(Exception):
    """The turn cannot run as asked."""


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    env: dict[str, str]
    input: list[str | None]  # None closes stdin


@dataclass
class Turn:
    engine: str
    prompt: str = field(repr=False)
    cwd: Path
    permission: Permission
    model: str = ""
    resume: str = ""

    session: str = ""
    said: list[str] = field(default_factory=list)
    saying: str = ""  # the message that is still arriving
    steps: int = 0
    calls: dict[str, tuple[str, str]] = field(default_factory=dict)  # those at work, by id: tool and file
    written: dict[str, None] = field(default_factory=dict)
    denied: dict[str, None] = field(default_factory=dict)
    answer: str | None = None  # set once the engine reports success
    error: str = ""
    replies: list[str | None] = field(default_factory=list)  # waiting to go to its stdin

    @property
    def confined(self) -> bool:
        return self.permission is not Permission.FULL_ACCESS

    @property
    def partial_output(self) -> str:
        return "\n\n".join(filter(None, [*self.said, self.saying]))

    def begin_call(self, call: str, tool: str, file: str = "") -> None:
        self.steps += call not in self.calls
        self.calls[call] = (tool, file)

    def wrote(self, file: str) -> None:
        self.written[os.path.normpath(self.cwd / file)] = None

    def was_denied(self, tool: object, file: str) -> None:
        self.denied[f"{tool} {file}".strip()] = None

    def result(self, state: Literal["completed", "failed", "cancelled"], output: str, error: str = "") -> Result:
        return Result(state, output, error, self.session or self.resume, tuple(self.denied))

    def progress(self) -> Progress:
        tool, file = next(reversed(self.calls.values()), ("", ""))
        words = self.saying or next(reversed(self.said), "")
        return Progress(self.steps, tool, file, words[-_LAST_WORDS:], tuple(self.written), self.session)
