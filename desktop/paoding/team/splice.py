"""Changing one key of a YAML text, and no other byte."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from paoding.team import phrasing
from paoding.team.layout import Entry, Span, read_layout

Key = tuple[str, ...]
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_COMMA = re.compile(r"((?:\s|#[^\r\n]*)*),[ \t]*")


class Splicer:
    """`spell(parent, written)` gives the usual spelling of a key or of a list's item.

    A value that several places share through an anchor is first copied to them, so that an edit changes one place.
    """

    def __init__(self, text: str, spell: Callable[[Key, str], str], *, literal: bool = True) -> None:
        self.text, self._spell, self._literal = text, spell, literal
        self._newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"

    def change(self, changes: dict[Key, Any], with_emptied: Callable[[Key], bool]) -> None:
        """None drops a key, and a tuple edits a list item by item. Missing parents are made."""
        spans = list(self._root.walk()) if self._root else []
        is_plain = not any(span.target or any(entry.is_merge for entry in span.entries) for span in spans)
        left = self._change_in_one_pass(changes) if is_plain else changes
        new_keys: dict[Key, dict[str, Any]] = {}
        for key, value in left.items():
            if value is not None and is_plain:
                new_keys.setdefault(key[:-1], {})[key[-1]] = value
            elif value is not None:
                self._put(key[:-1], {key[-1]: value})
        for parent, entries in new_keys.items():
            self._put(parent, entries)
        for key in (key for key, value in left.items() if value is None):
            self.drop(key, with_emptied=with_emptied)

    def drop(self, key: Key, *, with_emptied: Callable[[Key], bool] = lambda _parent: False) -> None:
        """`with_emptied` says which parents go too once they hold nothing else."""
        while len(self._trail(key)) == len(key):  # a merge key may hold the same key again
            trail = self._own_trail(key)
            parent, entry = trail[-1]
            owner = trail[-2][1] if len(trail) > 1 and trail[-2][1].value is parent else None
            if len(parent.entries) > 1 or parent.is_flow:
                self._cut(parent, [(entry.start, entry.value.end)])
            elif owner and with_emptied(key[:-1]) and "#" not in self.text[owner.after_colon : entry.start]:
                self.drop(key[:-1], with_emptied=with_emptied)
            else:
                self._empty(parent, entry)

    def rename(self, key: Key, name: str) -> None:
        if len(self._trail(key)) == len(key):
            written = self._own_trail(key)[-1][1].key
            self._splice(written.start, written.end, phrasing.inline(name, written.style))
            self.drop(key)

    @cached_property
    def _root(self) -> Span | None:
        return read_layout(self.text)

    def _change_in_one_pass(self, changes: dict[Key, Any]) -> dict[Key, Any]:
        """From the end backwards, so that one parse serves hundreds of keys. Returns the changes left to make."""
        found = {key: trail[-1] for key in changes if len(trail := self._trail(key)) == len(key)}
        left = dict(changes)
        for key, (parent, entry) in sorted(found.items(), key=lambda item: -item[1][1].start):
            if changes[key] is not None:
                self._set(key, parent, entry, left.pop(key))
            elif entry is not parent.entries[0]:  # dropping the first may empty its parent
                self._cut(parent, [(entry.start, entry.value.end)])
                del left[key]
        return left

    def _put(self, parent: Key, entries: dict[str, Any]) -> None:
        """One entry, or several that are all new."""
        key = (*parent, next(iter(entries)))
        trail = self._own_trail(key, may_override=True)
        if len(trail) == len(key):
            self._set(key, *trail[-1], entries[key[-1]])
            return
        for name in reversed(parent[len(trail) :]):
            entries = {name: entries}
        self._add(trail, entries)

    def _set(self, key: Key, parent: Span, entry: Entry, value: Any) -> None:
        if isinstance(value, tuple) and value and entry.value.items:
            self._edit_list(key, entry, value)
        else:
            self._replace(parent, entry, value)

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new.replace("\n", self._newline) + self.text[end:]
        self.__dict__.pop("_root", None)

    def _trail(self, key: Key, *, may_override: bool = False) -> list[tuple[Span, Entry]]:
        """Each mapping and entry on the way to `key`, as far as they exist."""
        trail: list[tuple[Span, Entry]] = []
        span = self._root
        for depth, name in enumerate(key):
            found = self._find(span.resolved, key[:depth], name) if span else None
            if not span or not found:
                break
            is_merged = found[0] is not span.resolved
            if may_override and depth == len(key) - 1 and is_merged and found[1].key.text == name:
                break  # a key of its own will beat the merged one
            trail.append(found)
            span = found[1].value
        return trail

    def _find(self, mapping: Span, parent: Key, name: str) -> tuple[Span, Entry] | None:
        for entry in mapping.entries:
            if not entry.is_merge and self._spell(parent, entry.key.resolved.text) == name:
                return mapping, entry
        merges = (entry.value.resolved for entry in mapping.entries if entry.is_merge)
        sources = (source.resolved for merged in merges for source in merged.items or [merged])
        return next(filter(None, (self._find(source, parent, name) for source in sources)), None)

    def _own_trail(self, key: Key, *, may_override: bool = False) -> list[tuple[Span, Entry]]:
        while True:
            trail = self._trail(key, may_override=may_override)
            aliases = self._aliases_in_the_way(trail, reaches_key=len(trail) == len(key))
            if not aliases:
                return trail
            for alias in sorted(aliases, key=lambda span: -span.start):
                self._splice(alias.start, alias.end, alias.copy())

    def _aliases_in_the_way(self, trail: list[tuple[Span, Entry]], *, reaches_key: bool) -> list[Span]:
        aliases = [span for span in self._root.walk() if span.target] if self._root else []
        if not trail or not aliases:
            return []
        # The first alias that the way leads through: past it, the text belongs to another place.
        holder = self._root
        for mapping, entry in trail:
            if holder and mapping is not holder:
                merges = (other.value for other in holder.entries if other.is_merge)
                if through := [span for merge in merges for span in merge.walk() if span.target]:
                    return through
            if entry.value.target:
                return [entry.value]
            holder = entry.value
        last = trail[-1][1]
        changed = {span for mapping, entry in trail for span in (mapping, entry.value)}
        changed |= {last.key, *last.value.walk()} if reaches_key else set()
        return [alias for alias in aliases if alias.target in changed]

    def _add(self, trail: list[tuple[Span, Entry]], entries: dict[str, Any]) -> None:
        mapping = trail[-1][1].value if trail else self._root
        if mapping and mapping.entries and mapping.is_flow:
            end = mapping.entries[-1].value.end
            self._splice(end, end, ", " + phrasing.inline(entries)[1:-1])
            return
        lines = phrasing.entry_lines(entries, self._step(), literal=self._literal)
        if mapping and mapping.entries:
            self._insert_below(mapping.end, lines, self._column(mapping.entries[0].start))
        elif trail:
            self._replace(*trail[-1], entries)
        else:
            if mapping and mapping.text + mapping.style:
                self._splice(mapping.start, mapping.end, "")
            gap = "" if self.text[-1:] in ("", "\n") else "\n"
            self._splice(len(self.text), len(self.text), gap + "".join(line + "\n" for line in lines))

    def _replace(self, parent: Span, entry: Entry, value: Any) -> None:
        old, column = entry.value, self._column(entry.start)
        quote = old.style if old.style in ("'", '"') else ""
        head, body = phrasing.after_key(value, self._step(), literal=self._literal, quote=quote)
        if parent.is_flow:
            head, body = phrasing.inline(value, quote), []
        start, end = old.start, old.end
        if old.style in ("|", ">"):  # its header line may end in a comment
            end = start + re.match(r".[-+\d]*", self.text[start : start + 3]).end()  # type: ignore[union-attr]
            self._splice(self._line_end(start), old.end, "")
        elif (old.entries or old.items) and not old.is_flow:
            start = entry.after_colon
        if not head and not self.text[entry.after_colon : start].strip():
            start = entry.after_colon
        self._insert_below(end, body, column)
        self._splice(start, end, f" {head}" if head and start == entry.after_colon else head)

    def _edit_list(self, key: Key, entry: Entry, wanted: tuple[str, ...]) -> None:
        old = entry.value
        names = [self._spell(key, item.resolved.text) for item in old.items]
        last = old.items[-1]
        quote = last.style if last.style == "'" or all(item.style for item in old.items) else ""
        added = [phrasing.inline(name, quote) for name in wanted if name not in names]
        if old.is_flow:
            self._splice(last.end, last.end, self._wrapped(added, last.end, self._column(entry.start) + self._step()))
        else:
            self._insert_below(last.end, [f"- {item}" for item in added], self._indent(old.items[0].start))
        self._cut(
            old, [(item.start, item.end) for item, name in zip(old.items, names, strict=True) if name not in wanted]
        )

    def _wrapped(self, items: Iterable[str], position: int, indent: int) -> str:
        text, column = "", self._column(position)
        for item in items:
            fits = column + len(item) + 2 < phrasing.WIDTH
            text += f", {item}" if fits else f",\n{' ' * indent}{item}"
            column = (column + 2 if fits else indent) + len(item)
        return text

    def _cut(self, parent: Span, members: Sequence[tuple[int, int]]) -> None:
        ends = [entry.value.end for entry in parent.entries] or [item.end for item in parent.items]
        for start, end in reversed(members):
            start -= len(re.search(r"([&!]\S* +)*\Z", self.text[start - self._column(start) : start])[0])  # type: ignore[index]
            if not parent.is_flow:
                self._cut_lines(start, end)
                continue
            if comma := _COMMA.match(self.text, end):
                self._splice(comma.end(1), comma.end(), "")
            self._splice(start, end, "")
            line = self.text[start - self._column(start) : self._line_end(start)]
            if not line.strip():
                self._cut_lines(start, start)
            before = max((position for position in ends if position < start), default=0)
            if not comma and before and (earlier := _COMMA.match(self.text, before)):
                closes = self.text[earlier.end() : earlier.end() + 1] != "#"
                self._splice(earlier.end(1), earlier.end() if closes else earlier.end(1) + 1, "")

    def _empty(self, mapping: Span, only: Entry) -> None:
        """With no entries left, a block mapping would read as null."""
        spans = self._root.walk() if self._root else ()
        owner = next((entry for span in spans for entry in span.entries if entry.value is mapping), None)
        if owner is None:
            self._splice(only.start, self._line_end(only.value.end), "{}")
            return
        self._cut_lines(only.start, only.value.end)
        anchor = re.match(r"( +[&!]\S*)*", self.text[owner.after_colon : self._line_end(owner.after_colon)])
        position = owner.after_colon + anchor.end()  # type: ignore[union-attr]
        self._splice(position, position, " {}")

    def _cut_lines(self, start: int, end: int) -> None:
        following = self.text.find("\n", end)
        self._splice(start - self._column(start), following + 1 if following >= 0 else len(self.text), "")

    def _insert_below(self, position: int, lines: list[str], column: int) -> None:
        end = self._line_end(position)
        self._splice(end, end, "".join("\n" + (" " * column + line if line else "") for line in lines))

    def _step(self) -> int:
        """How far this file indents."""
        found = re.search(r"^[^\s#].*:\s*\n( {2,8})[^\s#-]", self.text, re.MULTILINE)
        return len(found[1]) if found else 2

    def _column(self, position: int) -> int:
        return position - self.text.rfind("\n", 0, position) - 1

    def _indent(self, position: int) -> int:
        line = self.text[position - self._column(position) : position]
        return len(line) - len(line.lstrip(" "))

    def _line_end(self, position: int) -> int:
        return _REST_OF_LINE.match(self.text, position).end()  # type: ignore[union-attr]
