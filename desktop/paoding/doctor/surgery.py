"""Edits that take the least out of a user's file. Lines become comments, so that nothing is lost."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode
from paoding.base.i18n import _
from paoding.base.yamltree import Node, reads_as_alias
from paoding.generate.block import Block
from paoding.generate.draft import Draft
from paoding.host.home import Profile
from paoding.host.patchfile import PatchFile

OFF = "# [off: Paoding doctor] "


def is_content(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def commented(patch: PatchFile, indexes: Iterable[int]) -> PatchFile:
    chosen = set(indexes)
    return replace(patch, lines=tuple(OFF + line if i in chosen else line for i, line in enumerate(patch.lines)))


def users_part(block: Block) -> PatchFile:
    """Our own rows, which are long and can be made again, become blank lines: line numbers stay true."""
    return block.patch.blanked(block.patch.lines_of(block.our_rows(())))


def save(draft: Draft, patch: PatchFile) -> None:
    """DSH does not start on a file of comments alone."""
    draft.write(patch.path, (patch if any(map(is_content, patch.lines)) else patch.as_valid_list()).to_bytes())


def syntax_problem(patch: PatchFile) -> Problem | None:
    try:
        _checked = patch.root
    except PaodingError as error:
        return error.problems[0]
    return None


def unreadable_lines(patch: PatchFile, problem: Problem) -> list[int]:
    """The smallest row or entry around a syntax error that does not parse by itself."""
    content = [index for index, line in enumerate(patch.lines) if is_content(line)]
    if stock := [index for index in content if re.fullmatch(r"\[ *\] *(#.*)?", patch.lines[index].rstrip())]:
        return stock[:1]  # what came after DSH's stock "[]" is fine without it
    entries = _items(patch, content)
    reached = [entry for entry in entries if entry[0] < (problem.line or 0)] or entries[:1]
    for entry in reversed(reached[-2:]):
        rows = _items(patch, entry[1:]) if re.match(r" *- +insert:\s*(#.*)?$", patch.lines[entry[0]]) else []
        for lines in (*(rows if len(rows) > 1 else ()), entry):
            alone = syntax_problem(replace(patch, lines=tuple(patch.lines[index] for index in lines)))
            if alone and alone.message != reads_as_alias():
                return lines
    return reached[-1] if reached else []


def _items(patch: PatchFile, content: list[int]) -> list[list[int]]:
    items: list[list[int]] = []
    depth = len(patch.lines[content[0]]) - len(patch.lines[content[0]].lstrip(" ")) if content else 0
    for index in content:
        line = patch.lines[index]
        if not items or line.startswith(" " * depth + "-") or not line[0].isspace():
            items.append([])
        items[-1].append(index)
    return items


def comment_out(draft: Draft, seen: PatchFile, indexes: list[int]) -> None:
    """The lines that had these numbers in `seen`, wherever another fix has since moved them."""
    patch, first = draft.patch(seen.path), indexes[0]
    starts = [
        start
        for start in range(len(patch.lines) - indexes[-1] + first)
        if all(patch.lines[start + index - first] == seen.lines[index] for index in indexes)
    ]
    if not starts:
        raise _needs_another_fix(patch)
    start = min(starts, key=lambda found: abs(found - first))
    save(draft, commented(patch, (start + index - first for index in indexes)))


def parts(patch: PatchFile) -> Iterator[tuple[Node, Node]]:
    """Each inserted row and each other entry, with what must go in order to remove it."""
    for entry in patch.entries:
        rows = entry["insert"].sequence
        yield from ((row, row if len(rows) > 1 else entry) for row in rows or [entry])


def switch_off(draft: Draft, block: Block, value: Any) -> None:
    """Take out the last row or entry of the user's that reads as `value`."""
    view = users_part(block)
    node = next((whole for part, whole in reversed(list(parts(view))) if part.plain() == value), None)
    if node is None:
        raise _needs_another_fix(view)
    text = "".join(view.lines)
    dash = re.search(r"(?m)^ *-\s+\Z", text[: node.start])
    start = dash.start() if dash else node.start
    end = len(text[: node.end].rstrip())
    offsets = list(itertools.accumulate(map(len, view.lines), initial=0))
    span = [index for index in range(len(view.lines)) if offsets[index] < end and offsets[index + 1] > start]
    if dash:
        result = commented(block.patch, (index for index in span if is_content(view.lines[index])))
    else:  # in a [flow, list] it shares its lines with others, so only the backup keeps it
        rest = re.sub(r"^[ \t]*,", "", text[end : offsets[span[-1] + 1]])
        lines = block.patch.lines
        kept = text[offsets[span[0]] : start] + rest
        result = replace(block.patch, lines=(*lines[: span[0]], kept, *lines[span[-1] + 1 :]))
    if problem := syntax_problem(users_part(replace(block, patch=result))):
        raise PaodingError(problem)
    save(draft, result)


def drop_bundle(draft: Draft, profile: Profile, name: str) -> None:
    """The way that DSH itself disables a plugin: it stays installed."""
    text = decode(draft.read(profile.manifest) or b"", profile.manifest)
    quoted = re.escape(json.dumps(name, ensure_ascii=False))

    def without_it(found: re.Match[str]) -> str:
        return re.sub(rf"\s*,\s*{quoted}|{quoted}\s*,?\s*", "", found[0])

    draft.write(profile.manifest, re.sub(r'"bundles"\s*:\s*\[[^\]]*\]', without_it, text).encode())


def tidy_json(draft: Draft, profile: Profile) -> None:
    """Mends what editors and hands do to a package.json: a BOM, UTF-16, a comma before a closing bracket."""
    text = decode(draft.read(profile.manifest) or b"", profile.manifest)
    text = re.sub(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])', lambda found: found[1] or "", text)
    try:
        json.loads(text)
    except ValueError as error:
        raise PaodingError(str(error)) from error
    draft.write(profile.manifest, text.encode())


def _needs_another_fix(patch: PatchFile) -> PaodingError:
    return PaodingError(Problem.at(patch.path, _("This fix works only together with the ones before it.")))
