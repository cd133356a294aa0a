"""The rows that a profile runs: its bundles' patches, then its own patch, then the home's."""

import re

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import read_bytes
from paoding.base.yamltree import Node
from paoding.host import layers
from paoding.host.home import Home, Profile
from paoding.host.patchfile import PatchFile

# Rows of DSH's own bundles, which are packed away, that users configure by id.
_BASE = ({"id": "agent-default-model"}, {"id": "llm-pi-ai"}, {"id": "llm-deepseek"})
_PRESET_ROW = re.compile(r"""name: *["']?@deepseek-ai/dsh-agent-preset["']?\s""")


def profile_rows(home: Home, profile: Profile, problems: list[Problem]) -> list[layers.Row]:
    """A layer that cannot be read goes into `problems`, and the others still count."""
    bundled = profile.bundle_patches(*profile.bundles())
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


def _is_preset(text: str) -> bool:
    first_name = text.find("name:")  # a later one may be that of a preset inside a group
    return first_name >= 0 and bool(_PRESET_ROW.match(text, first_name))
