"""Problems as users read them: where, what, and what to do about it."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from paoding.base.i18n import _, labelled


@dataclass(frozen=True)
class Problem:
    message: str
    path: str | None = None
    line: int | None = None

    @classmethod
    def at(cls, path: Path, message: str, line: int | None = None) -> "Problem":
        return cls(message, str(path), line)

    def __str__(self) -> str:
        if self.path is None:
            return self.message
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"

    def brief(self, below: Path | None = None) -> str:
        """For a notification or a label, where a whole path would crowd out the cause. `below` keeps some of it."""
        if self.path is None:
            return self.message
        path = Path(self.path)
        name = path.name if below is None else str(path.relative_to(below) if below in path.parents else path)
        place = _("{file}, line {line}").format(file=name, line=self.line) if self.line else name
        return labelled(place, self.message)


class PaodingError(Exception):
    """A failure the user can act on. It carries every problem found, not just the first."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = tuple(Problem(problem) if isinstance(problem, str) else problem for problem in problems)
        super().__init__("\n".join(map(str, self.problems)))


def problem_lines(errors: Iterable[Problem], warnings: Iterable[Problem]) -> list[str]:
    """Errors come last, where a terminal leaves them in view."""
    lines = [_("warning: {problem}").format(problem=problem) for problem in warnings]
    return lines + [_("error: {problem}").format(problem=problem) for problem in errors]


def describe_os_error(error: OSError, path: Path | None = None) -> Problem:
    advice = {
        errno.ENOSPC: _("The disk is full. Free some space and try again."),
        errno.EACCES: _("Permission denied. Check the permissions of this file and its folder."),
        errno.EROFS: _("The file system is read-only."),
    }
    place = path or error.filename
    return Problem(advice.get(error.errno or 0, error.strerror or str(error)), str(place) if place else None)


def explained(error: Exception) -> PaodingError:
    """For a worker that must outlive any failure. A fault of ours is also logged."""
    if isinstance(error, PaodingError):
        return error
    if isinstance(error, OSError):
        return PaodingError(describe_os_error(error))
    import logging

    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return PaodingError(_("Paoding Desktop failed unexpectedly ({cause}). The log has details.").format(cause=error))
