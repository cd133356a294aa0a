"""Engines are the user's own installs."""

from pathlib import Path

from paoding.engines.model import ENGINES
from paoding.host.programs import find_program


def find_engine(name: str) -> Path | None:
    """The engine's command, from PATH or the usual install places. Starts nothing."""
    return find_program(name) if name in ENGINES else None
