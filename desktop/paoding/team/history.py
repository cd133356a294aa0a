"""Every config that was applied or replaced, so that an earlier one can be brought back."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes, write_atomic
from paoding.base.i18n import _
from paoding.base.textdiff import diff

KEPT = 200


@dataclass(frozen=True)
class Revision:
    number: int
    path: Path

    @property
    def saved_at(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime).astimezone()

    @property
    def unapplied_mark(self) -> Path:
        return self.path.with_suffix(".unapplied")

    @property
    def was_applied(self) -> bool:
        return not self.unapplied_mark.exists()

    def read(self) -> bytes:
        return read_bytes(self.path) or b""


class History:
    def __init__(self, state_dir: Path) -> None:
        self._folder = state_dir / "history"

    def revisions(self) -> list[Revision]:
        """Oldest first. A number never changes or comes back."""
        found = (Revision(int(path.stem), path) for path in self._folder.glob("*.yml") if path.stem.isdecimal())
        return sorted(found, key=lambda revision: revision.number)

    def revision(self, number: int) -> Revision:
        for revision in self.revisions():
            if revision.number == number:
                return revision
        raise PaodingError(_("There is no config number {n} in the history.").format(n=number))

    def change(self, number: int) -> str:
        """The diff from the config before it."""
        after = self.revision(number).read()
        if earlier := [revision for revision in self.revisions() if revision.number < number]:
            return diff(earlier[-1].read(), after, f"#{earlier[-1].number}", f"#{number}")
        return diff(b"", after, "/dev/null", f"#{number}")

    def record(self, data: bytes, *, applied: bool = True) -> None:
        """One that is not `applied` is kept only because it is about to be replaced."""
        revisions = self.revisions()
        if not revisions or revisions[-1].read() != data:
            number = revisions[-1].number + 1 if revisions else 1
            revisions.append(Revision(number, self._folder / f"{number:06}.yml"))
            write_atomic(revisions[-1].path, data)
            if not applied:
                write_atomic(revisions[-1].unapplied_mark, b"")
        elif applied:
            revisions[-1].unapplied_mark.unlink(missing_ok=True)
        for revision in revisions[:-KEPT]:
            revision.path.unlink(missing_ok=True)
            revision.unapplied_mark.unlink(missing_ok=True)
