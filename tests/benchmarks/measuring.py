"""What the benchmarks share."""

import contextlib
import os
import statistics
import tempfile
from pathlib import Path
from unittest import mock

from support.sandbox import Sandbox


@contextlib.contextmanager
def scratch_user():
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        box = Sandbox(Path(folder, "user"))
        with mock.patch.dict(os.environ, box.env, clear=True):
            yield box


def median_ms(sample, runs):
    """`sample()` returns seconds."""
    return statistics.median(sample() for _ in range(runs)) * 1000
