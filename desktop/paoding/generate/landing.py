"""Putting a set of changes on disk: all of them, or none."""

import contextlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from paoding.base import files, locks, places
from paoding.base.errors import PaodingError, Problem, describe_os_error
from paoding.base.i18n import _
from paoding.generate.draft import Change
from paoding.host.home import Home
from paoding.host.lock import host_lock
from paoding.host.processes import is_running

_LOCK_TIMEOUT = 60
_ATTEMPTS = 3


class ChangedMeanwhileError(PaodingError):
    """Someone else wrote a file after we read it. Planning again is the cure."""


def write_lock(home: Home) -> contextlib.AbstractContextManager[None]:
    refusal = _("Another Paoding Desktop is still writing to this DSH home.")
    return locks.holding(home.state_dir / "write.lock", _LOCK_TIMEOUT, refusal)


def land(changes: Sequence[Change], home: Home) -> None:
    """Everything is staged first, so that a full disk or a read-only file stops us before anything has changed."""
    with contextlib.ExitStack() as stack:
        for guarded in _host_locks(changes, home):
            stack.enter_context(host_lock(guarded))
        steps = _stage(changes, stack)
        _expect({change.path: change.before for change in changes})
        _commit(steps)
        _expect({change.path: change.after for change in changes})
    for folder in {change.path.parent for change in changes if change.after is None}:
        _remove_if_empty(folder, home)


def retry_if_changed(plan_and_land: Callable[[], None]) -> None:
    for _attempt in range(_ATTEMPTS - 1):
        with contextlib.suppress(ChangedMeanwhileError):
            plan_and_land()
            return
    plan_and_land()


def clear_leftovers(home: Home) -> None:
    """Staged files of a process that was killed. Call it holding the write lock."""
    patches = [home.patch, *(profile.patch for profile in home.profiles())]
    near = [files.real_path(path).parent for path in (home.root, home.config, home.legacy_settings, *patches)]
    ours = (home.own_dir, *home.own_dir.glob("*/"), home.state_dir, home.state_dir / "history")
    caches = (places.cache_dir(), *places.cache_dir().glob("*/"))
    for folder in {*near, *ours, *caches, home.presets_dir, *home.presets_dir.glob("*/")}:
        for path in folder.glob(f".*{files.STAGING_SUFFIX}"):
            if not is_running(files.stager_of(path)):  # an upgrade stages files too, under a lock of its own
                _discard(path)


def _expect(contents: dict[Path, bytes | None]) -> None:
    for path, data in contents.items():
        if files.read_bytes(path) != data:
            raise ChangedMeanwhileError(Problem.at(path, _("Something else keeps changing this file.")))


def _host_locks(changes: Sequence[Change], home: Home) -> list[Path]:
    guards = {profile.patch: profile.manifest for profile in home.profiles()}
    guards[home.legacy_settings] = home.legacy_settings
    return sorted(guards[change.path] for change in changes if change.path in guards and change.path.parent.is_dir())


_Step = tuple[Change, Path | None, Path]  # what is renamed to where; None deletes


def _stage(changes: Sequence[Change], stack: contextlib.ExitStack) -> list[_Step]:
    steps: dict[Path, _Step] = {}
    for change in changes:
        target = files.real_path(change.path) if change.after is not None else change.path
        try:
            files.require_writable(target)
            if change.after is None:
                steps[target] = (change, None, target)
                continue
            if len(change.after) > files.LIMIT_MB * files.MEGABYTE:  # it could never be read back, or removed
                message = _("The presets would take this file over the limit of {n} MB. Inline fewer skills.")
                raise PaodingError(Problem.at(change.path, message.format(n=files.LIMIT_MB)))
            # A new folder is built aside and moved in whole: DSH lists a half-made preset as broken.
            top = next((folder for folder in reversed(target.parents) if not folder.exists()), target)
            staged = files.staging_path(top)
            if top not in steps:
                stack.callback(_discard, staged)
                steps[top] = (change, staged, top)
            (staged / target.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
            files.stage(staged / target.relative_to(top), change.after, target)
        except OSError as error:
            raise PaodingError(describe_os_error(error, change.path)) from error
    return list(steps.values())


def _commit(steps: list[_Step]) -> None:
    for done, (change, staged, target) in enumerate(steps):
        try:
            if staged:
                files.replace(staged, target)
            else:
                target.unlink()
        except OSError as error:
            for earlier, _staged, landed in reversed(steps[:done]):
                with contextlib.suppress(PaodingError):
                    _discard(landed) if earlier.before is None else files.write_atomic(landed, earlier.before)
            raise PaodingError(describe_os_error(error, change.path)) from error


def _discard(path: Path) -> None:
    with contextlib.suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _remove_if_empty(folder: Path, home: Home) -> None:
    while home.root in folder.parents and not folder.is_symlink() and folder.is_dir() and not os.listdir(folder):  # noqa: PTH208
        folder.rmdir()
        folder = folder.parent
