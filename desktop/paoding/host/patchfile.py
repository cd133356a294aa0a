"""A cordis.patch.yml as text. Edits splice whole lines and leave every other byte as it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _
from paoding.base.yamltree import Node

MAX_LINES = 1_000_000
_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_CONTENT = re.compile(r"(?!\.\.\.\s*$)\s*[^#\s]")
_INSERT = re.compile(r" *-\s+insert:\s*(#.*)?$")
# Rows cannot follow "[]", so it waits behind this comment until they are gone again.
_SET_ASIDE = "# Paoding Desktop puts this back when its rows are removed: "
_STAND_IN = "paoding-stand-in"


@dataclass(frozen=True)
class InsertedRow:
    """One row of an `- insert:` entry, found without parsing: a damaged row of ours can still be replaced."""

    id: str
    lines: range
    insert_line: int
    text: str


@dataclass(frozen=True)
class PatchFile:
    path: Path
    lines: tuple[str, ...]
    bom: str = ""

    @classmethod
    def of(cls, path: Path, data: bytes | None) -> "PatchFile":
        # DSH reads these files as UTF-8 and puts up with other bytes in a comment.
        text = (data or b"").decode("utf-8", "surrogateescape")
        _require_length(max(text.count("\n"), text.count("\r")), path)
        return cls(path, tuple(_LINE.findall(text.removeprefix(_BOM))), _BOM if text.startswith(_BOM) else "")

    def to_bytes(self) -> bytes:
        return (self.bom + "".join(self.lines)).encode("utf-8", "surrogateescape")

    @cached_property
    def root(self) -> Node:
        if not any(map(_CONTENT.match, self.lines)):
            return Node(None, 1)  # ruamel.yaml refuses a lone "..."
        text = "".join(self.lines)
        root = _parse(text if text.endswith(("\n", "\r")) else text + "\n", self.path)
        stray = root if not isinstance(root.value, list | None) else None
        stray = stray or next((entry for entry in root.sequence if not isinstance(entry.value, dict)), None)
        if stray:
            message = _('A patch file must be a list of entries such as "- id: ...". DSH will not start with this one.')
            raise PaodingError(Problem.at(self.path, message, stray.line))
        return root

    @property
    def entries(self) -> list[Node]:
        return self.root.sequence

    def find(self, line: str) -> list[int]:
        return [index for index, text in enumerate(self.lines) if text.strip() == line]

    @cached_property
    def inserted_rows(self) -> list[InsertedRow]:
        return list(self._scan_rows())

    def lines_of(self, rows: list[InsertedRow]) -> set[int]:
        """With each `- insert:` that holds nothing else."""
        kept = set(self.inserted_rows) - set(rows)
        emptied = {row.insert_line for row in rows} - {row.insert_line for row in kept}
        return emptied.union(*(row.lines for row in rows))

    def without_rows(self, rows: list[InsertedRow]) -> "PatchFile":
        return self.without(self.lines_of(rows))

    def blanked(self, indexes: set[int]) -> "PatchFile":
        """Line numbers stay true."""
        return replace(self, lines=tuple("\n" if index in indexes else line for index, line in enumerate(self.lines)))

    def without(self, indexes: set[int]) -> "PatchFile":
        lines = [line for index, line in enumerate(self.lines) if index not in indexes]
        if lines and len(self.lines) - 1 in indexes and not self.lines[-1].endswith(("\n", "\r")):
            lines[-1] = lines[-1].rstrip("\r\n")
        result = replace(self, lines=tuple(lines))
        try:
            _checked = result.root
        except PaodingError:
            # Parse again with the gaps kept, so that the error names a line of the file that the user sees.
            _checked = self.blanked(indexes).root
            raise
        return result

    def with_entries(self, text: str, *, after: int | None = None) -> "PatchFile":
        """Add entries after a line, or at the end, and verify that all the others still read the same."""
        _require_length(len(self.lines) + text.count("\n"), self.path)
        ready = self._ready_for_entries()
        position = ready._document_end() if after is None else after + 1
        indent = " " * _indent(ready.lines[ready.root.line - 1]) if ready.entries else ""
        # A stand-in takes the place of our own entries here: parsing those would take seconds.
        trial = ready._spliced(position, f"- id: {_STAND_IN}\n", indent)
        try:
            others = [entry.plain() for entry in trial.entries if entry.plain() != {"id": _STAND_IN}]
            intact = len(others) == len(trial.entries) - 1 and others == [entry.plain() for entry in self.entries]
        except PaodingError:
            intact = False
        if not intact:
            message = _('Nothing can be added to this list safely. Write it with one "- " entry below the other.')
            raise PaodingError(Problem.at(self.path, message, self.root.line))
        return ready._spliced(position, text, indent)

    def as_valid_list(self) -> "PatchFile":
        """After a removal: DSH does not boot on a file that holds no list."""
        set_aside = {index for index, line in enumerate(self.lines) if line.startswith(_SET_ASIDE)}
        if self.root.value is not None:
            others = self.without(set_aside)
            return self if any("paoding" in line.lower() for line in others.lines) else others  # some of ours remain
        if set_aside:
            return replace(self, lines=tuple(line.removeprefix(_SET_ASIDE) for line in self.lines))
        return self._spliced(self._document_end(), "[]\n", "")

    def edited(self, node: Node, text: str) -> "PatchFile":
        whole = "".join(self.lines)
        return replace(self, lines=tuple(_LINE.findall(whole[: node.start] + text + whole[node.end :])))

    def _document_end(self) -> int:
        ends = (index for index, line in enumerate(self.lines) if re.match(r"\.\.\.(\s|$)", line))
        return next(ends, len(self.lines))

    def _ready_for_entries(self) -> "PatchFile":
        if self.root.value != []:
            return self
        first = self.root.line - 1
        last = first + len(_LINE.findall("".join(self.lines)[self.root.start : self.root.end])) - 1
        lines = (_SET_ASIDE + line if first <= index <= last else line for index, line in enumerate(self.lines))
        return replace(self, lines=tuple(lines))

    def _spliced(self, position: int, text: str, indent: str) -> "PatchFile":
        newline = "\r\n" if self.lines and self.lines[0].endswith("\r\n") else "\n"
        before, added = list(self.lines[:position]), [indent + line + newline for line in text.split("\n")[:-1]]
        if before and not before[-1].endswith(("\n", "\r")):
            # The file had no final line end and still has none, which lets a removal restore it exactly.
            before[-1] += newline
            added[-1] = added[-1].rstrip("\r\n")
        return replace(self, lines=(*before, *added, *self.lines[position:]))

    def _scan_rows(self) -> Iterator[InsertedRow]:
        for entry in self._items(range(len(self.lines))):
            if _INSERT.match(self.lines[entry.start].rstrip()):
                for row in self._items(entry[1:]):
                    text = "".join(self.lines[row.start : row.stop])
                    depth = _indent(self.lines[row.start])
                    found = re.search(
                        rf"""^ {{{depth}}}[- ] id: *["']?([\w.-]+)["']? *(#.*)?\r?$""", text, re.MULTILINE
                    )
                    yield InsertedRow(found[1] if found else "", row, entry.start, text)

    def _items(self, span: range) -> Iterator[range]:
        """The items of the list in `span`, each without the comments that follow it."""
        item, depth = range(0), 0
        for index in span:
            line = self.lines[index]
            content = line.strip()
            if not content or content[0] == "#":
                continue
            if item and _indent(line) > depth:
                item = range(item.start, index + 1)
                continue
            if item:
                yield item
            item, depth = range(index, index + 1) if content[:2] in ("-", "- ") else range(0), _indent(line)
        if item:
            yield item


def _require_length(lines: int, path: Path) -> None:
    if lines > MAX_LINES:
        raise PaodingError(Problem.at(path, _("The file is over the limit of {n} lines.").format(n=MAX_LINES)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


@lru_cache(maxsize=16)
def _parse(text: str, path: Path) -> Node:
    return yamltree.parse(re.sub("[\udc80-\udcff]", "\ufffd", text), path)
