"""The rows that a profile runs: its bundles' patches, then its own patch, then the home's."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode, read_bytes
from paoding.base.yamltree import Node
from paoding.host import layers
from paoding.host.home import Home, Profile
from paoding.host.patchfile import PatchFile

# Rows of DSH's own bundles, which are packed away, that users configure by id.
_BASE = ({"id": "agent-default-model"}, {"id": "llm-pi-ai"}, {"id": "llm-deepseek"})
_PRESET_ROW = re.compile(r"""name: *["']?@deepseek-ai/dsh-agent-preset["']?\s""")


def profile_rows(home: Home, profile: Profile, problems: list[Problem]) -> list[layers.Row]:
    """A layer that cannot be read goes into `problems`, and the others still count."""
    bundled = (path for name in bundle_names(profile) for path in bundle_patches(profile, name))
    entries: list[Node] = []
    for path in (*bundled, profile.patch, home.patch):
        try:
            patch = PatchFile.of(path, read_bytes(path))
            # What is inside a preset serves that preset alone, and takes long to parse.
            presets = [row for row in patch.inserted_rows if _is_preset(row.text)]
            entries += patch.without_rows(presets).entries
        except PaodingError as error:
            problems += error.problems
    names = {entry["id"].text: entry["name"].text for entry in entries if entry["name"].text}
    return layers.compose(entries, [row | {"name": names.get(row["id"])} for row in _BASE])


def bundle_names(profile: Profile) -> list[str]:
    bundles = dig(read_json(profile.manifest), "dsh", "profile", "bundles")
    return [name for name in bundles if isinstance(name, str)] if isinstance(bundles, list) else []


def bundle_patches(profile: Profile, name: str) -> Iterator[Path]:
    package = profile.directory / "node_modules" / name
    named = dig(read_json(package / "package.json"), "dsh", "bundle", "patch")
    return (package / one for one in (named if isinstance(named, list) else [named]) if isinstance(one, str))


def dig(value: Any, *keys: str) -> Any:
    """What stands under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def read_json(path: Path) -> Any:
    """None for a file that is missing or broken: the doctor is the one to say which."""
    try:
        return json.loads(decode(read_bytes(path) or b"", path))
    except (PaodingError, ValueError, RecursionError):
        return None


def _is_preset(text: str) -> bool:
    first_name = text.find("name:")  # a later one may be that of a preset inside a group
    return first_name >= 0 and bool(_PRESET_ROW.match(text, first_name))
