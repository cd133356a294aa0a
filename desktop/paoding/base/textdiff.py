"""Unified diffs that stay quick on long files of near-identical entries."""

import difflib
import json
from collections import Counter
from collections.abc import Iterator, Sequence


def diff(before: bytes, after: bytes, before_name: str, after_name: str, context: int = 3) -> str:
    old, new = (data.decode(json.detect_encoding(data), "replace").splitlines() for data in (before, after))
    lines = []
    for hunk in _AnchoredMatcher(old, new).get_grouped_opcodes(context):
        lines.append(f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@")
        for kind, old_start, old_end, new_start, new_end in hunk:
            lines += [(" " if kind == "equal" else "-") + line for line in old[old_start:old_end]]
            lines += ["+" + line for line in new[new_start:new_end] if kind != "equal"]
    return "".join(f"{line}\n" for line in (f"--- {before_name}", f"+++ {after_name}", *lines)) if lines else ""


def _span(start: int, end: int) -> str:
    return f"{start + 1}" if end - start == 1 else f"{start + (end > start)},{end - start}"


class _AnchoredMatcher(difflib.SequenceMatcher[str]):
    """difflib takes quadratic time where lines repeat, so it only gets the stretches between lines that do not."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        blocks: list[difflib.Match] = []
        for old, new, size in self._matches():
            if blocks and (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) == (old, new):
                blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + size)
            elif size:
                blocks.append(difflib.Match(old, new, size))
        return [*blocks, difflib.Match(len(self._old), len(self._new), 0)]

    def _matches(self) -> Iterator[tuple[int, int, int]]:
        old_start = new_start = 0
        for old_end, new_end, size in (*self._anchors(), (len(self._old), len(self._new), 0)):
            old, new = self._old[old_start:old_end], self._new[new_start:new_end]
            between = (
                [(0, 0, len(old))] if old == new else difflib.SequenceMatcher(None, old, new).get_matching_blocks()
            )
            yield from ((old_start + in_old, new_start + in_new, length) for in_old, in_new, length in between)
            yield old_end, new_end, size
            old_start, new_start = old_end + size, new_end + size

    def _anchors(self) -> Iterator[tuple[int, int, int]]:
        in_old, in_new = Counter(self._old), Counter(self._new)
        old, new = (
            {line: index for index, line in enumerate(lines) if in_old[line] == in_new[line] == 1}
            for lines in (self._old, self._new)
        )
        shared = list(old)
        for start, _other_start, size in difflib.SequenceMatcher(None, shared, list(new)).get_matching_blocks():
            yield from ((old[line], new[line], 1) for line in shared[start : start + size])
