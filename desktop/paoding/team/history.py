"""Every config that was applied, so that an earlier one can be brought back."""

import difflib
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes, write_atomic
from paoding.base.i18n import _

KEPT = 200


def diff(before: bytes, after: bytes, before_name: str, after_name: str) -> str:
    old, new = (data.decode(json.detect_encoding(data), "replace").splitlines() for data in (before, after))
    return "".join(line + "\n" for line in difflib.unified_diff(old, new, before_name, after_name, lineterm=""))


@dataclass(frozen=True)
class Revision:
    number: int
    path: Path

    @property
    def saved_at(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime).astimezone()

    def read(self) -> bytes:
        return read_bytes(self.path) or b""


class History:
    def __init__(self, state_dir: Path) -> None:
        self._folder = state_dir / "history"

    def revisions(self) -> list[Revision]:
        """Oldest first. A number never changes or comes back."""
        found = (Revision(int(path.stem), path) for path in self._folder.glob("*.yml") if path.stem.isdecimal())
        return sorted(found, key=lambda revision: revision.number)

    def change(self, number: int) -> str:
        """The diff from the config before it."""
        revisions = {revision.number: revision for revision in self.revisions()}
        if number not in revisions:
            raise PaodingError(_("There is no config number {n} in the history.").format(n=number))
        earlier = max((other for other in revisions if other < number), default=0)
        before = revisions[earlier].read() if earlier else b""
        return diff(before, revisions[number].read(), f"#{earlier}" if earlier else "/dev/null", f"#{number}")

    def record(self, data: bytes) -> None:
        revisions = self.revisions()
        if revisions and revisions[-1].read() == data:
            return
        write_atomic(self._folder / f"{revisions[-1].number + 1 if revisions else 1:06}.yml", data)
        for revision in revisions[: 1 - KEPT]:
            revision.path.unlink(missing_ok=True)
