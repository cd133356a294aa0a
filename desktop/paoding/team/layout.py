"""YAML as it is written: where each key, alias and bracket stands. `yamltree` gives only what it means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ruamel.yaml import events

from paoding.base.yamltree import parser_for
from paoding.base.yamlwrite import flow

_COLON = re.compile(r"\s*:")
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")


@dataclass(eq=False)
class Span:
    kind: Literal["scalar", "alias", "list", "map"]
    start: int  # after any anchor or tag
    end: int  # trailing comments and blank lines are not part of it
    text: str = ""
    style: str = ""  # a scalar's quote or block mark; "[" for any flow collection
    tag: str | None = None
    items: "list[Span]" = field(default_factory=list)
    entries: "list[Entry]" = field(default_factory=list)
    target: "Span | None" = None  # of an alias

    @property
    def is_flow(self) -> bool:
        return self.style == "["

    @property
    def resolved(self) -> "Span":
        return self.target or self

    def walk(self) -> "Iterator[Span]":
        yield self
        for child in (*self.items, *(part for entry in self.entries for part in (entry.key, entry.value))):
            yield from child.walk()

    def copy(self) -> str:
        """The same value on one line, with every alias written out."""
        span = self.resolved
        if span.kind == "list":
            return "[" + ", ".join(item.copy() for item in span.items) + "]"
        if span.kind == "map":
            return "{" + ", ".join(f"{entry.key.copy()}: {entry.value.copy()}" for entry in span.entries) + "}"
        if not span.style and not span.tag and re.fullmatch(r"[\w.+~<-]*", span.text):
            return span.text or "null"
        return (f"!<{span.tag}> " if span.tag else "") + flow(span.text)


@dataclass(eq=False)
class Entry:
    key: Span
    value: Span
    start: int  # of the key, with any anchor
    after_colon: int

    @property
    def is_merge(self) -> bool:
        return self.key.text == "<<" and not self.key.style


def read_layout(text: str) -> Span | None:
    """`text` must be valid YAML. None if it holds no document."""
    stream = parser_for(text).parse(text)
    first = next((event for event in stream if isinstance(event, events.NodeEvent)), None)
    return _read(first, stream, text, {}) if first else None


def _read(event: Any, stream: Iterator[Any], text: str, anchors: dict[str, Span]) -> Span:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, events.AliasEvent):
        return Span("alias", start, end, target=anchors[event.anchor])
    start = min(end, _PROPERTIES.match(text, start).end())  # type: ignore[union-attr]
    if isinstance(event, events.ScalarEvent):
        span = Span("scalar", start, end, event.value, event.style or "", event.tag)
        if span.style in ("|", ">"):
            written = text[start:end]
            keeps_blank_lines = re.match(r".\d?\+", written)
            span.end = start + re.search(r"(\r?\n)?\Z" if keeps_blank_lines else r"(\r?\n *)*\Z", written).start()  # type: ignore[union-attr]
    else:
        kind: Literal["list", "map"] = "list" if isinstance(event, events.SequenceStartEvent) else "map"
        span = Span(kind, start, end, style="[" if event.flow_style else "")
    if event.anchor:
        anchors[event.anchor] = span
    if span.kind == "scalar":
        return span
    while not isinstance(child := next(stream), events.CollectionEndEvent):
        last = _read(child, stream, text, anchors)
        if span.kind == "list":
            span.items.append(last)
        else:
            colon = _COLON.match(text, last.end)
            value_event = next(stream)
            value = _read(value_event, stream, text, anchors)
            entry = Entry(last, value, child.start_mark.index, colon.end() if colon else last.end)
            last = value
            if value_event.start_mark.index == value_event.end_mark.index and last.kind == "scalar":
                last.start = last.end = entry.after_colon  # the parser puts an empty value at the next token
            span.entries.append(entry)
        span.end = last.end
    if span.is_flow:
        span.end = child.end_mark.index
    return span
