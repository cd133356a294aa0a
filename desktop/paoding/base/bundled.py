"""The data folders that ship with the app."""

from functools import cache
from pathlib import Path
from typing import Any

# They are mapped into the package at install time, so only the import system knows where they are.
from paoding import presets, resources  # type: ignore[attr-defined]

PRESETS = Path(presets.__file__).parent
RESOURCES = Path(resources.__file__).parent


@cache
def preset_data(name: str) -> Any:
    """A YAML file of `presets/`. The result is shared: do not change it."""
    from paoding.base import yamlcache

    return yamlcache.plain(name, (PRESETS / name).read_text("utf-8"))
