"""The changes that a plan wants, held in memory over the real files."""

from dataclasses import dataclass
from pathlib import Path

from paoding.base import textdiff
from paoding.base.files import read_bytes, real_path
from paoding.host.home import PATCH_NAME
from paoding.host.patchfile import PatchFile


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None
    after: bytes | None

    def diff(self) -> str:
        names = (str(self.path) if data is not None else "/dev/null" for data in (self.before, self.after))
        context = 3 if self.path.name not in (PATCH_NAME, "settings.yaml") else 0  # the user's lines there hold keys
        return textdiff.diff(self.before or b"", self.after or b"", next(names), next(names), context)


class Draft:
    """It also remembers every path that was looked at, which is exactly what must be watched."""

    def __init__(self) -> None:
        self.consulted: set[Path] = set()
        self._patch_names: dict[Path, Path] = {}
        self._on_disk: dict[Path, bytes | None] = {}
        self._wanted: dict[Path, bytes | None] = {}

    def name_of(self, path: Path) -> Path:
        """Profiles can share one patch file through a symlink. It goes by the first name that was asked for."""
        self.consulted.add(path)
        return self._patch_names.setdefault(real_path(path), path) if path.name == PATCH_NAME else path

    def original(self, path: Path, limit_mb: int = 64) -> bytes | None:
        path = self.name_of(path)
        if path not in self._on_disk:
            self._on_disk[path] = read_bytes(path, limit_mb)
        return self._on_disk[path]

    def read(self, path: Path, limit_mb: int = 64) -> bytes | None:
        path = self.name_of(path)
        return self._wanted[path] if path in self._wanted else self.original(path, limit_mb)

    def write(self, path: Path, data: bytes | None) -> None:
        """None deletes. Files land in the order in which they are first written here."""
        if data != self.read(path):
            self._wanted[self.name_of(path)] = data

    def write_first(self, path: Path, data: bytes) -> None:
        self.original(path)
        self._wanted = {path: data} | self._wanted | {path: data}

    def patch(self, path: Path) -> PatchFile:
        return PatchFile.of(self.name_of(path), self.read(path))

    def write_patch(self, patch: PatchFile) -> None:
        """Leave a valid list, or no file if ours was all that it held."""
        removable = not patch.to_bytes() and not patch.path.is_symlink()
        self.write(patch.path, None if removable else patch.as_valid_list().to_bytes())

    def changes(self) -> list[Change]:
        wanted = (Change(path, self._on_disk[path], data) for path, data in self._wanted.items())
        return [change for change in wanted if change.before != change.after]

    def outcome(self) -> dict[Path, bytes | None]:
        """What each file that was read holds once the changes have landed."""
        return self._on_disk | self._wanted
