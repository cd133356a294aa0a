"""Keeping a process that idles all day small. glibc holds on to freed memory, thread by thread, unless told not to."""

import ctypes
import platform
from functools import cache

_M_ARENA_MAX = -8


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc" else None


def share_one_arena() -> None:
    """Call it before starting threads. They take turns under the GIL anyway."""
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Call it after a burst of work."""
    if glibc := _glibc():
        glibc.malloc_trim(0)
