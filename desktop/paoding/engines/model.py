"""What goes into a turn of an engine, and what comes out."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

# Each name is also the engine's command.
TITLES = {"codex": "Codex", "claude": "Claude Code", "codebuddy": "CodeBuddy Code"}
ENGINES = tuple(TITLES)


class Permission(StrEnum):
    """DSH's sandbox modes, narrowest first. `Permission(text)` raises ValueError for any other."""

    READ_ONLY = "read-only"
    WORKSPACE_WRITE = "workspace-write"
    FULL_ACCESS = "danger-full-access"


@dataclass(frozen=True)
class Progress:
    """The whole state of a turn so far: each one replaces the one before."""

    steps: int = 0  # tool calls started
    tool: str = ""  # the one at work, or "" between tools
    file: str = ""  # the file that tool works on, if it names one
    words: str = ""  # the end of what the model last said
    written: tuple[str, ...] = ()  # absolute paths that the engine's editing tools changed
    resume: str = ""  # as in Result, as soon as it is known


@dataclass(frozen=True)
class Result:
    state: Literal["completed", "failed", "cancelled"]
    output: str = ""  # the final answer; after a failure or a cancel, all that the model had said
    error: str = ""  # set only when failed; English, because the calling model reads it
    resume: str = ""  # continues this conversation, with the same engine and folder; "" if it never began
    denied: tuple[str, ...] = ()  # tool calls that the engine reported as refused at this permission level
