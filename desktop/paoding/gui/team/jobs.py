"""Work that reads or parses files, kept off the GUI thread."""

import contextlib
import gc
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from paoding.base.errors import PaodingError, explained

# Work that parses starts this long after a window opens, so that the two do not slow each other down.
AFTER_PAINTING_MS = 40
Result = TypeVar("Result")


@cache
def _favour_the_gui_thread() -> None:
    """A parsing thread holds Python's lock, which one repaint needs dozens of times."""
    sys.setswitchinterval(0.0002)  # by default each of those waits 5 ms
    gc.freeze()  # or the collections that parsing sets off walk every imported module, with the lock held


class Jobs(QObject):
    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self, work: Callable[[], Result], done: Callable[[Result], object], failed: Callable[[PaodingError], object]
    ) -> None:
        """`done` or `failed` is called on the GUI thread."""

        def in_background() -> None:
            try:
                outcome = partial(done, work())
            except Exception as error:  # or the page would wait for ever
                outcome = partial(failed, explained(error))
            with contextlib.suppress(RuntimeError):  # the widget is gone
                self._finished.emit(outcome)

        _favour_the_gui_thread()
        threading.Thread(target=in_background, name="editor", daemon=True).start()

    def _deliver(self, outcome: Callable[[], object]) -> None:
        outcome()
