"""Locks that our own processes share. The system releases one whose holder is killed."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from paoding.base.errors import PaodingError


class BusyError(PaodingError):
    """Another process of ours holds the lock."""


@contextlib.contextmanager
def attempt(path: Path, timeout: float) -> Iterator[bool]:
    """Whether this process got the lock."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = FileLock(path)
    with contextlib.suppress(Timeout):
        lock.acquire(timeout)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextlib.contextmanager
def holding(path: Path, timeout: float, refusal: str) -> Iterator[None]:
    with attempt(path, timeout) as is_held:
        if not is_held:
            raise BusyError(refusal)
        yield
