"""The long fault runs: `.venv/bin/python tests/faults/soak.py [--seed N] [RUN...]`. Linux only; `disk` needs root."""

import argparse
import contextlib
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

sys.path[0] = str(Path(__file__).resolve().parents[1])
import psutil

from faults import fuzz, kills, limits
from paoding.base.files import MEGABYTE
from paoding.service.operations import perform
from paoding.service.report import Request
from support.plugin_rig import Rig
from support.registry import Registry
from support.sandbox import Sandbox
from support.team import applied, apply, messages
from support.waiting import wait_for

# The wait for an editor to finish is cut, or it alone would take eight minutes.
HURRIED_TRAY = """
from paoding.service import team_service, watcher
team_service.DEBOUNCE = watcher.DEBOUNCE = 0.002
from paoding.cli.main import main
main([])
"""


@contextlib.contextmanager
def scratch_user(parent=None):
    with tempfile.TemporaryDirectory(prefix="paoding-soak-", dir=parent) as folder:
        box = Sandbox(Path(folder, "user"))
        with mock.patch.dict(os.environ, box.env, clear=True):
            yield box


def kill_writes(seed):
    for saving in (False, True):
        with scratch_user() as box:
            endings = kills.kill_writes(box, random.Random(seed), 80, saving=saving)
        yield f"80 kills of {'a save' if saving else 'an apply'}: {dict(endings)}"


def kill_upgrades(seed):
    for pnpm, profile in (("12", "web"), ("11", "web"), ("11.7", "desktop"), ("10", "desktop")):
        with scratch_user() as box, Registry() as registry:
            endings = kills.kill_upgrades(Rig(box, registry), random.Random(f"{seed} {pnpm}"), 10, pnpm, profile)
        yield f"10 kills of an upgrade in {profile} with pnpm {pnpm}: {dict(endings)}"


def saves(_seed):
    with scratch_user() as box:
        applied(box, "profile: web")
        with subprocess.Popen([sys.executable, "-c", HURRIED_TRAY], stderr=subprocess.DEVNULL) as tray:
            try:
                samples = [_after_saves(box, tray, range(start, start + 500)) for start in range(0, 5000, 500)]
            finally:
                tray.terminate()
    yield f"(MB, open files, threads) after each 500 of 5,000 saves, every one applied: {samples}"
    assert samples[-1][0] - samples[1][0] < 3 and samples[-1][1] <= samples[1][1] + 2


def _after_saves(box, tray, numbers):
    for number in numbers:
        box.save_config(f"roles: {{design: {{persona: save-{number}-end}}}}\n")
        wait_for(lambda number=number: f"save-{number}-end" in box.home.patch.read_text(), f"save {number}")
    process = psutil.Process(tray.pid)
    return round(process.memory_info().rss / MEGABYTE, 1), process.num_fds(), process.num_threads()


def fuzzing(seed):
    for target in fuzz.TARGETS:
        count = 2000 if target in (fuzz.config, fuzz.manifest) else 10_000
        with scratch_user() as box:
            for number in range(count):
                target(box, random.Random(f"{seed} {number}"))
        yield f"{count} inputs to {target.__name__}"


def caps(_seed):
    for name, case in (limits.QUICK | limits.SLOW).items():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        with scratch_user() as box:
            limits.try_limit(box, *case)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        yield f"{name}: refused within {limits.MEMORY_MB} MB, in {seconds:.1f} s of processor time"


@contextlib.contextmanager
def _small_disk(megabytes):
    with tempfile.TemporaryDirectory(prefix="paoding-disk-") as disk:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", disk], check=True)
        try:
            with scratch_user(disk) as box:
                yield box, Path(disk)
        finally:
            subprocess.run(["umount", disk], check=True)


@contextlib.contextmanager
def _filled(disk, kilobytes_left):
    free = os.statvfs(disk)
    (disk / "filler").write_bytes(bytes(free.f_bavail * free.f_frsize - kilobytes_left * 1024))
    yield
    (disk / "filler").unlink()


def disk(_seed):
    with _small_disk(4) as (box, folder):
        applied(box, kills.OLD)
        before, save = box.files(), Request("save", config=kills.NEW.encode())
        subprocess.run(["mount", "-o", "remount,ro", folder], check=True)
        errors = perform(box.home, save).report.errors
        subprocess.run(["mount", "-o", "remount,rw", folder], check=True)
        assert "read-only" in messages(errors) and box.files() == before
        yield "a save on a read-only disk: refused, nothing changed"
        for left in range(0, 2000, 4):
            with _filled(folder, left):
                if not (errors := perform(box.home, save).report.errors):
                    break
                assert "disk is full" in messages(errors) and box.files() == before, left
        assert box.home.config.read_text() == kills.NEW and not apply(box).files
        yield f"a save with 0 to {left - 4} KB free: refused {left // 4} times with nothing changed, then done"
    with _small_disk(16) as (box, folder), Registry() as registry:
        rig = Rig(box, registry).use("11")
        rig.publish("a@1.0.0")
        rig.install({"a": "^1.0.0"})
        rig.publish("a@1.1.0")
        before, plan, endings = rig.contents(), rig.plan(), []
        for left in range(0, 2000, 8):
            with _filled(folder, left):
                (outcome,) = rig.upgrade(plan)
            endings.append(outcome.status)
            if outcome.status in ("upgraded", "unverified"):
                break
            assert outcome.status != "unfinished" and rig.contents() == before, (left, outcome)
        assert rig.version("a") == "1.1.0"
        yield f"an upgrade with 0, 8, 16... KB free: {dict(Counter(endings))}"


RUNS = {run.__name__: run for run in (kill_writes, kill_upgrades, saves, fuzzing, caps, disk)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"default: all of {', '.join(RUNS)}")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.runs) - set(RUNS):
        parser.error(f"there is no run {', '.join(unknown)}")
    for name in options.runs or RUNS:
        started = time.monotonic()
        for line in RUNS[name](options.seed):
            print(" ", line, flush=True)
        print(f"{name}: passed in {time.monotonic() - started:.0f} s", flush=True)
