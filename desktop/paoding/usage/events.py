"""The few fields of DSH's events that are read. The decoder passes over all others, the text among them."""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=10**12)]
Time = Annotated[int, Meta(ge=0, le=32 * 10**12)]  # in ms; Windows knows no date after the year 3000
Folder = Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]
Data = TypeVar("Data")


class _Fields(Struct, rename="camel", gc=False, frozen=True):
    pass


class Kind(_Fields, frozen=True):
    type: str = ""
    version: object = None


class Header(_Fields, frozen=True):
    id: str
    created_at: Time
    cwd: Folder = ""
    agent_preset: str = ""
    is_seeded: bool = False
    origin: str = ""


class Event(Struct, Generic[Data], gc=False):
    time: Time
    data: Data


class Tokens(_Fields, frozen=True):
    input_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    output_tokens: Count = 0


class Route(_Fields, frozen=True):
    model: str = ""


class _Authored(_Fields, frozen=True):
    source: Route = Route()


class _Reason(_Fields, frozen=True):
    kind: str = ""


class _Chunk(_Fields, frozen=True):
    usage: Tokens | None = None
    reason: _Reason = _Reason()


class _StreamRecord(_Fields, frozen=True):
    chunk: _Chunk = _Chunk()


class Attempt(_Fields, frozen=True):
    stream: tuple[_StreamRecord, ...] = ()


class Answer(_Fields, frozen=True):
    message: _Authored = _Authored()
    usage: Tokens | None = None


class Compaction(Route, frozen=True):
    usage: Tokens | None = None


class TurnEnd(_Fields, frozen=True):
    reason: _Reason = _Reason()


class ToolCall(_Fields, frozen=True):
    call_id: str = ""
    name: str = ""
    arguments: str = ""


class Task(_Fields, frozen=True):
    """The arguments of a delegation tool."""

    description: str


class _Outcome(_Fields, frozen=True):
    is_error: bool = False


class _ToolMessage(_Outcome, frozen=True):
    source: ToolCall = ToolCall()
    content: tuple[_Outcome, ...] = ()  # format 3 has the flag here


class ToolResult(_Fields, frozen=True):
    message: _ToolMessage = _ToolMessage()


class Child(_Fields, frozen=True):
    child_id: str = ""
    child_created_at: Time = 0
    label: str = ""


class Descriptor(_Fields, frozen=True):
    provider: str = ""
    persona: str = ""


class Selection(_Fields, frozen=True):
    agent_preset: str = ""


class SeedEnd(_Fields, frozen=True):
    inherited: bool = False


class Nothing(_Fields, frozen=True):
    pass


class LiveCall(_Fields, frozen=True):
    """A line of our own record of the calls that are in no log of DSH's."""

    format: Annotated[int, Meta(ge=1, le=1)]
    time: Time
    kind: str
    model: str
    tokens: Tokens
    workspace: Folder | None = None
