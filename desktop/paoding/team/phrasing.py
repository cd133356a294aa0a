"""Writing a new value the way that a person would, for a file that people edit."""

import re
from typing import Any

from paoding.base.yamlwrite import flow

WIDTH = 110
_WORDS = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)$)[^\W\d_][\w./-]*(?: [\w./-]+)*", re.IGNORECASE)


def inline(value: Any, quote: str = "") -> str:
    """On one line, valid inside brackets too. `quote` is the one that the old value had."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, bool):
        return flow(value)
    if quote == "'" and value.isprintable():
        return "'" + str(value).replace("'", "''") + "'"
    if _WORDS.fullmatch(value):
        return f'"{value}"' if quote == '"' else str(value)
    return flow(value)


def after_key(value: Any, step: int, *, literal: bool, quote: str = "") -> tuple[str, list[str]]:
    """What follows the colon, and the lines below it, indented from the key. `literal` allows a `|` block."""
    indent = " " * step
    if isinstance(value, dict) and value:
        return "", _indented(entry_lines(value, step, literal=literal), indent)
    if isinstance(value, tuple) and len(inline(value)) > WIDTH - 20:
        return "", [f"{indent}- {inline(item)}" for item in value]
    if isinstance(value, str) and literal and _fits_a_block(value):
        return "|" if value.endswith("\n") else "|-", _indented(value.removesuffix("\n").split("\n"), indent)
    return inline(value, quote), []


def entry_lines(entries: dict[str, Any], step: int, *, literal: bool) -> list[str]:
    lines = []
    for key, value in entries.items():
        head, body = after_key(value, step, literal=literal)
        lines += [f"{inline(key)}: {head}".rstrip(" "), *body]
    return lines


def _indented(lines: list[str], indent: str) -> list[str]:
    return [indent + line if line else "" for line in lines]


def _fits_a_block(text: str) -> bool:
    body = text.removesuffix("\n")
    printable = re.sub("[\n\t\u3000]", "", body).isprintable()
    return "\n" in text and printable and bool(body) and body == body.strip()
