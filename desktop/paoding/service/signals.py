"""Hearing Ctrl+C and SIGTERM without a timer."""

import contextlib
import signal
import socket
from collections.abc import Iterator


@contextlib.contextmanager
def stop_bell() -> Iterator[tuple[socket.socket, socket.socket]]:
    """The first socket becomes readable on either signal, or when anything is sent to the second.

    Python runs a handler only once its main thread wakes, which a signal that lands on another thread does not cause.
    """
    ear, bell = socket.socketpair()
    with ear, bell:
        bell.setblocking(False)
        signal.set_wakeup_fd(bell.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_args: None)
        try:
            yield ear, bell
        finally:
            signal.set_wakeup_fd(-1)
