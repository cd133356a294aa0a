"""The figures: as they are kept for each log, and as they are reported."""

from typing import Literal

import msgspec

Reason = Literal["torn", "damaged", "unknown", "too_large", "unreadable"]
MAIN, LIVE = "main:", "live:"  # what the names of agents that are no role start with


class SkipError(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason: Reason = reason


class Tally(msgspec.Struct, gc=False):
    """Everything that adds up. The four kinds of token do not overlap."""

    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    requests: int = 0
    delegations: int = 0
    turns: int = 0
    failed_turns: int = 0
    failed_requests: int = 0
    failed_tools: int = 0
    duration_ms: int = 0


class Session(msgspec.Struct, array_like=True, gc=False):
    """What is kept of a conversation: names and numbers, never its text."""

    id: str
    workspace: str = ""
    preset: str = ""
    is_child: bool = False
    role: str = ""  # where its own log says so
    children: dict[str, str] = {}  # the tool that started each
    cells: list[tuple[str, str, tuple[int, ...]]] = []  # a local day, a model, and the fields of their Tally


class Reading(msgspec.Struct, array_like=True, gc=False):
    """What came of one file."""

    size: int
    modified_ns: int
    sessions: list[Session] = []
    skipped: Reason | None = None


class Row(Tally, kw_only=True):
    name: str = ""
    total_tokens: int = 0
    cache_share: float | None = None  # of all that was sent to the model
    mean_turn_ms: int | None = None
    last_day: str | None = None


class Skipped(msgspec.Struct):
    path: str
    reason: Reason


class Report(msgspec.Struct, kw_only=True):
    format: int = 1
    since: str | None
    until: str
    logs: int
    skipped: int
    totals: Row
    by_role: list[Row]
    by_model: list[Row]
    by_workspace: list[Row]
    by_day: list[Row]
    skipped_logs: list[Skipped]
    team_names: dict[str, str]  # by preset id
