"""The exceptions to its release delay that pnpm writes into a profile when given an exact version."""

import re
from pathlib import Path

from paoding.base import yamltree
from paoding.base.files import read_text, write_atomic
from paoding.plugins.inventory import WORKSPACE


def _exceptions(text: str, path: Path) -> dict[str, list[tuple[yamltree.Node, list[str]]]]:
    by_package: dict[str, list[tuple[yamltree.Node, list[str]]]] = {}
    for node in yamltree.parse(text, path)["minimumReleaseAgeExclude"].sequence:
        if found := re.fullmatch(r"(.+)@(.+)", node.text or ""):
            by_package.setdefault(found[1], []).append((node, [part.strip() for part in found[2].split("||")]))
    return by_package


def waived(folder: Path) -> set[str]:
    path = folder / WORKSPACE
    listed = _exceptions(read_text(path), path).items()
    return {f"{name}@{version}" for name, lines in listed for _node, versions in lines for version in versions}


def merge_exceptions(folder: Path) -> None:
    """pnpm 11.7 adds a line for each version, reads only a package's first, and then refuses its own lockfile."""
    path = folder / WORKSPACE
    text = original = read_text(path)
    edits = []
    for name, lines in _exceptions(text, path).items():
        if len(lines) > 1:
            first, every = lines[0][0], dict.fromkeys(version for _node, versions in lines for version in versions)
            edits.append((first.start, first.end, f"'{name}@{' || '.join(every)}'"))
            for node, _versions in lines[1:]:
                if dash := re.search(r"\r?\n *- +\Z", text[: node.start]):
                    edits.append((dash.start(), node.end, ""))
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    if text != original:
        write_atomic(path, text.encode())
