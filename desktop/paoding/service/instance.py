"""Only one process may watch a home."""

from contextlib import AbstractContextManager

from paoding.base import locks
from paoding.host.home import Home


def sole_instance(home: Home, wait: float = 0) -> AbstractContextManager[bool]:
    """Whether this process is the one. A lock settles it, since two launches can both find no socket."""
    return locks.attempt(home.state_dir / "instance.lock", wait)
