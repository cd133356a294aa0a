"""The data folders that ship with the app."""

from pathlib import Path

# They are mapped into the package at install time, so only the import system knows where they are.
from paoding import presets, resources  # type: ignore[attr-defined]

PRESETS = Path(presets.__file__).parent
RESOURCES = Path(resources.__file__).parent
