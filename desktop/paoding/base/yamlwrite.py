"""Writing YAML in which users' text can only ever be text.

ruamel.yaml is too slow for a block of 30 presets on every save, and its line folding can change a `!!js` value.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from paoding.base.yamltree import Js

_BARE = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)$)[a-z][a-z0-9_-]*", re.ASCII | re.IGNORECASE)
# JSON lets these through; YAML forbids them or takes them for line breaks.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")
_ONE_LINE_WIDTH = 110


def flow(value: Any) -> str:
    """The value on one line."""
    if isinstance(value, str):
        return value if _BARE.fullmatch(value) else _quoted(value)
    if isinstance(value, Js):
        return "!!js " + _quoted(value.source)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    return json.dumps(value)


def block(value: dict[str, Any] | list[Any]) -> str:
    """The value as an indented document."""
    return "".join(line + "\n" for line in _block_lines(value))


def _quoted(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _block_lines(value: dict[str, Any] | list[Any] | tuple[Any, ...]) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            lines, is_block = _value_lines(item)
            yield f"{flow(key)}:" if is_block else f"{flow(key)}: {lines.pop(0)}"
            yield from ("  " + line for line in lines)
    else:
        for item in value:
            first, *rest = _value_lines(item)[0]
            yield "- " + first
            yield from ("  " + line for line in rest)


def _value_lines(value: Any) -> tuple[list[str], bool]:
    if isinstance(value, str) and "\n" in value.rstrip("\n"):
        return _long_text(value), False
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    if not any(isinstance(member, dict | list | tuple) for member in members):
        line = flow(value)
        if not isinstance(value, dict) or len(line) <= _ONE_LINE_WIDTH:
            return [line], False
    return list(_block_lines(value)), True


def _long_text(text: str) -> list[str]:
    """One line of text per line of YAML, so that a diff is readable, yet none can pass for a comment or a marker."""
    lines = [_quoted(line)[1:-1] for line in text.split("\n")]
    lines = [re.sub("^ ", r"\\x20", line) for line in lines]
    return ('"' + "\\n\\\n".join(lines) + '"').split("\n")
