"""Everything that the presets depend on, as the last run left it."""

import contextlib
from pathlib import Path

from paoding.base import places
from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes
from paoding.base.settings import load_settings
from paoding.host import programs
from paoding.host.home import Home
from paoding.host.installs import launcher_files
from paoding.service.operations import Outcome
from paoding.service.watcher import ANY_NAME


class Inputs:
    """Files are compared by content, which is how our own writes never trigger another run."""

    def __init__(self, home: Home) -> None:
        """Call this before the run, so that nothing can change unnoticed during it."""
        self._home = home
        self._launchers = _launcher_paths()
        self._surroundings = self._look_around()
        self._contents: dict[Path, int] = {}
        self._unread: set[Path] = {home.config, home.patch}

    def record(self, outcome: Outcome) -> None:
        self._contents = {path: hash(data) for path, data in outcome.draft.outcome().items()}
        self._unread = (self._unread | outcome.draft.consulted) - self._contents.keys()

    @property
    def paths(self) -> list[Path]:
        return [*self._contents, *self._unread, *self._launchers, self._home.profiles_dir / ANY_NAME]

    def changed(self) -> bool:
        try:
            files_changed = any(hash(read_bytes(path)) != known for path, known in self._contents.items())
            return files_changed or self._look_around() != self._surroundings
        except (PaodingError, OSError):
            return True

    def _look_around(self) -> object:
        found = []
        for path in self._launchers:
            with contextlib.suppress(OSError):
                details = path.stat()
                found.append((path, details.st_ino, details.st_mtime_ns, details.st_ctime_ns))
        with contextlib.suppress(OSError):
            return found, self._home.profiles()
        return found


def _launcher_paths() -> list[Path]:
    """Wherever a change could mean another DSH: the one in use, and every place where one could appear."""
    paths = [places.settings_file(), *programs.desktop_launcher_places()]
    with contextlib.suppress(PaodingError):
        configured = load_settings().dsh_path
        if launcher := programs.find_program("dsh", configured):
            paths += launcher_files(launcher)
        for folder in () if configured else programs.search_folders():
            if launcher and folder == launcher.parent:
                break
            paths += (folder.absolute() / name for name in programs.file_names("dsh"))
    return paths
