"""What the benchmarks share."""

import contextlib
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from support.host import running_host
from support.programs import NEW_HOST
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


def command_ms(box, *arguments, says="", runs=5, prepare=lambda: None):
    """A whole `paoding` process, which must print `says`."""

    def run():
        assert says in box.run(*arguments).stdout

    return median_ms(run, runs, prepare)


def host_start_ms(box, runs=3):
    """Until DSH serves its page on this home."""

    def start():
        started = time.perf_counter()
        with running_host(NEW_HOST, box.home.root):
            return (time.perf_counter() - started) * 1000

    return statistics.median(start() for _run in range(runs))


def medians(samples):
    """Of several dicts with the same keys."""
    samples = list(samples)
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}


def rows(usual, tenfold, *lines):
    """Each line is (what, through, our key) or (what, through, our key, baseline, its key), into the two dicts."""
    for what, through, ours, *beside in lines:
        baseline, theirs = beside or ("", None)
        unit = "MB" if ours.endswith("_mb") else "B" if ours.endswith("_bytes") else "" if "count" in ours else "ms"
        figures = [(usual.get(key), tenfold.get(key)) for key in (ours, theirs)]
        yield Row(what, through, figures[0], baseline, figures[1], unit)
