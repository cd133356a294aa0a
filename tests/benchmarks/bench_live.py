"""What side questions and fresh starts add to the model's own time, and what a link costs while idle.

The scripted model answers at once, so each time is all overhead, the host's and the script's own included.
"""

import os
import random
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil

from support.desktop import desktop
from support.live_rig import live_rig, served
from support.programs import HOSTS, NEW_HOST
from support.sandbox import PAODING
from support.waiting import wait_for

RUNS, IDLE_SECONDS = 7, 10
SIZES = {"a short conversation": 2_000, "a 2 MB context": 2_000_000}


def _conversation(rig, size):
    """Of ten turns. A large one is on a preset that does not compact, so that it keeps its size."""
    words, session = random.Random(size), rig.create("minimal" if size > 100_000 else "standard")
    for _turn in range(10):
        rig.talk(" ".join(f"{words.getrandbits(36):09x}" for _word in range(size // 100)), session)
    return session


def _timed(rig, session, line):
    start = time.perf_counter()
    kind, text = rig.type(session, line)
    assert kind == "success", text
    return (time.perf_counter() - start) * 1000


def _latency(rig, version):
    with served(rig.home):  # with no popup, /btw returns when the answer is whole
        for name, size in SIZES.items():
            small, btw, fresh = size < 100_000, [], []
            for _run in range(RUNS):
                rig.model.reset()
                session = _conversation(rig, size)
                btw.append(_timed(rig, session, "/btw why?"))
                assert len(rig.model.of("btw")[0].conversation) > size * 0.95
                fresh.append(_timed(rig, session, "/fresh"))
            for what, times, target in (("/btw", btw, "under 100 ms"), ("/fresh", fresh, "under 300 ms")):
                yield f"{what}, {name}, DSH {version}", f"{statistics.median(times):.0f} ms", target if small else "-"


def _switches(process):
    tasks = Path(f"/proc/{process.pid}/task").glob("*/status")
    return sum(int(line.split()[1]) for task in tasks for line in task.read_text().splitlines() if "ctxt_sw" in line)


def _idle(rig):
    session = rig.talk()
    with desktop(rig.box.root, rig.box.env) as screen:
        tray = screen.start(PAODING)
        wait_for(lambda: "not running" not in rig.type(session, "/btw")[1], "the link")
        time.sleep(IDLE_SECONDS)  # for the work of starting to end
        before = _switches(tray)
        time.sleep(IDLE_SECONDS)
        yield f"Wake-ups of the tray in {IDLE_SECONDS} s with a host linked", str(_switches(tray) - before), "0"
        yield (
            "Memory of the tray with a host linked",
            f"{psutil.Process(tray.pid).memory_info().rss / 2**20:.0f} MB",
            "-",
        )


def measure():
    rows = []
    for version in HOSTS:
        with (
            tempfile.TemporaryDirectory() as folder,
            live_rig(Path(folder, "user"), version) as rig,
            mock.patch.dict(os.environ, rig.box.env, clear=True),
        ):
            rows += _idle(rig) if version == NEW_HOST else ()
            rows += _latency(rig, version)
    return rows
