"""Only one process may watch a home."""

import contextlib
from collections.abc import Iterator

from filelock import FileLock, Timeout

from paoding.host.home import Home


@contextlib.contextmanager
def sole_instance(home: Home, wait: float = 0) -> Iterator[bool]:
    """Whether this process is the one. A lock settles it, since two launches can both find no socket."""
    home.state_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = FileLock(home.state_dir / "instance.lock")
    with contextlib.suppress(Timeout):
        lock.acquire(timeout=wait)
    try:
        yield lock.is_locked
    finally:
        lock.release()
