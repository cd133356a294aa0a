"""The tools' arguments. DSH does not check them against the schemas."""

from typing import Annotated, Literal, TypeVar

import msgspec

from paoding.base.errors import PaodingError

MOST_SLICES = 64
_Text = Annotated[str, msgspec.Meta(max_length=200_000)]
_Name = Annotated[str, msgspec.Meta(max_length=500)]


class _Arguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    def __post_init__(self) -> None:
        for field in msgspec.structs.fields(self):
            if field.required and getattr(self, field.name) == "":
                raise ValueError(f"`{field.name}` must not be empty")


class Task(_Arguments, frozen=True):
    title: _Name
    prompt: _Text
    model: _Name = ""


class SwarmRun(_Arguments, frozen=True):
    goal: _Text
    tasks: Annotated[list[Task], msgspec.Meta(min_length=1, max_length=MOST_SLICES)]
    wait: bool = True
    rerun: bool = False


class SwarmStatus(_Arguments, frozen=True):
    id: _Name = ""


class SwarmControl(_Arguments, frozen=True):
    action: Literal["cancel_all", "cancel_unit", "cancel_queued", "clear"]
    id: _Name = ""


class Routed(_Arguments, frozen=True):
    prompt: _Text
    description: _Name
    preset: _Name = ""
    model: _Name = ""
    provider: _Name = ""
    max_depth: Annotated[int, msgspec.Meta(ge=1)] = 3
    run_in_background: bool = True
    fork: bool = False
    continuable: bool = False
    engine: _Name = ""


class RoutedControl(_Arguments, frozen=True):
    action: Literal["status", "stop", "continue"]
    id: _Name = ""
    prompt: _Text = ""


_A = TypeVar("_A", bound=_Arguments)


def read(given: object, kind: type[_A]) -> _A:
    try:
        return msgspec.convert(_tidy(given), kind)
    except msgspec.ValidationError as error:
        raise PaodingError(f"Invalid arguments: {error}. Nothing was done.") from error


def _tidy(value: object) -> object:
    """Models send null for what they mean to leave out, and a repeated call may differ in its outer spaces."""
    if isinstance(value, dict):
        return {key: _tidy(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    return value.strip() if isinstance(value, str) else value
