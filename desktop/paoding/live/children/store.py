"""Finished rounds on disk, so that the duplicate guard and continuable children outlive the app."""

import contextlib
import logging
from pathlib import Path
from typing import Literal

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.files import write_atomic
from paoding.host.home import Home
from paoding.live.children.model import Round

log = logging.getLogger(__name__)


class _File(msgspec.Struct):
    format: Literal[1]
    round: Round


class Store:
    def __init__(self, home: Home) -> None:
        self._folder = home.state_dir / "rounds"

    def load(self) -> list[Round]:
        """Oldest first. A file that cannot be read is left alone."""
        rounds = []
        for path in self._folder.glob("*.json"):
            with contextlib.suppress(OSError, msgspec.MsgspecError, UnicodeDecodeError):
                rounds.append(msgspec.json.decode(path.read_bytes(), type=_File).round)
        return sorted(rounds, key=lambda one: one.created)

    def save(self, round_: Round) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomic(self._path(round_), msgspec.json.encode(_File(1, round_)))
        except (OSError, PaodingError) as error:  # a full disk must not cost the caller its report
            log.warning("A finished round was not saved: %s", error)

    def delete(self, round_: Round) -> None:
        with contextlib.suppress(OSError):
            self._path(round_).unlink()

    def _path(self, round_: Round) -> Path:
        return self._folder / f"{round_.key}.json"
