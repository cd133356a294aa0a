"""Teams saved under a name. Each is a small config file, so it can be edited, shared and imported."""

import re
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem, describe_os_error
from paoding.base.files import read_bytes, write_atomic
from paoding.base.i18n import _
from paoding.team.edits import TeamForm
from paoding.team.form import Form, read_form
from paoding.team.parse import parse_config
from paoding.team.rewrite import rewrite

_HEADER = b"# A named team of Paoding Desktop, format 1. It takes the same keys as the config.\n"
_DEVICE_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def name_problem(name: str) -> str:
    """Why `name` cannot be a file's name on every system, or ""."""
    is_portable = re.fullmatch(r'[^.\s/\\:*?"<>|][^/\\:*?"<>|]{0,59}', name) and not _DEVICE_NAMES.fullmatch(name)
    if is_portable and name.isprintable() and name == name.strip():
        return ""
    return _('A name has 1 to 60 characters, none of / \\ : * ? " < > |, and does not start with a dot.')


class NamedTeams:
    def __init__(self, dsh_home: Path) -> None:
        self.folder = dsh_home / "paoding-teams"

    def names(self) -> list[str]:
        return sorted((path.stem for path in self.folder.glob("[!.]*.yml")), key=str.casefold)

    def find(self, name: str) -> str | None:
        """Letter case is ignored, as some file systems do."""
        names = self.names()
        return name if name in names else next((known for known in names if known.casefold() == name.casefold()), None)

    def read(self, name: str) -> Form:
        path = self._existing(name)
        data = read_bytes(path, yamltree.MAX_MB) or b""
        parse_config(data, path)
        return TeamForm(read_form(data, path)).settings()

    def save(self, name: str, settings: Form) -> None:
        if problem := name_problem(name):
            raise PaodingError(problem)
        path = self.folder / f"{self.find(name) or name}.yml"
        data = rewrite(_HEADER + b"{}\n", settings, path)
        parse_config(data, path)
        write_atomic(path, data)

    def delete(self, name: str) -> None:
        try:
            self._existing(name).unlink()
        except OSError as error:
            raise PaodingError(describe_os_error(error)) from error

    def _existing(self, name: str) -> Path:
        if found := self.find(name):
            return self.folder / f"{found}.yml"
        raise PaodingError(Problem(_('There is no named team "{name}".').format(name=name)))
