"""What the benchmarks share."""

import contextlib
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from support.sandbox import Sandbox

TRAY, COMMAND, IN_DSH = "tray", "command", "in DSH"


class Row(NamedTuple):
    """A line of the table. Each pair is (at the usual size, at ten times that), in `unit`; None where none applies."""

    what: str
    through: str
    ours: tuple
    baseline: str = ""
    theirs: tuple = (None, None)
    unit: str = "ms"


@contextlib.contextmanager
def scratch_user():
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        box = Sandbox(Path(folder, "user"))
        with mock.patch.dict(os.environ, box.env, clear=True):
            yield box


def elapsed_ms(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def median_ms(action, runs=5, prepare=lambda: None):
    """`prepare` runs before each `action`, untimed."""
    return statistics.median((prepare(), elapsed_ms(action))[1] for _run in range(runs))
