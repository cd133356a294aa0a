"""The lock that DSH takes before it writes a profile or its settings file."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import staging_path
from paoding.base.i18n import _
from paoding.host.processes import is_running

_SIGNING_SECONDS = 2


class HostBusyError(PaodingError):
    """Another process holds the host's lock. Trying again later is the cure."""


@contextlib.contextmanager
def host_lock(guarded: Path, timeout: float = 3) -> Iterator[None]:
    """Hold `<guarded>.lock` the way DSH does: created exclusively, naming the holder's pid."""
    lock = guarded.with_name(guarded.name + ".lock")
    deadline = time.monotonic() + timeout
    while not _create(lock):
        if _holder_is_dead(lock):
            lock.unlink(missing_ok=True)
        elif time.monotonic() > deadline:
            message = _("DSH is changing this profile. Try again when it has finished.")
            raise HostBusyError(Problem.at(lock, message))
        else:
            time.sleep(0.05)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def _create(lock: Path) -> bool:
    # An empty lock blocks DSH for good, so it must appear with the pid already in it.
    staged = staging_path(lock)
    try:
        staged.write_bytes(b"%d\n" % os.getpid())
        lock.hardlink_to(staged)
    except FileExistsError:
        return False
    finally:
        staged.unlink(missing_ok=True)
    return True


def _holder_is_dead(lock: Path) -> bool:
    try:
        if holder := lock.read_bytes():
            return not is_running(int(holder))
        # DSH writes its pid at once. On a full disk it fails to, and leaves a lock that nobody would ever release.
        return time.time() - lock.stat().st_mtime > _SIGNING_SECONDS
    except (FileNotFoundError, PermissionError, ValueError):  # Windows denies reading one that is being deleted
        return False
