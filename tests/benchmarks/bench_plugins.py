"""Version checks against `pnpm outdated`, and a verified upgrade against a bare one."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[1]))

from paoding.base import places
from support import programs
from support.plugin_rig import Rig
from support.registry import Registry
from support.sandbox import PAODING, Sandbox

LATENCY = 0.1
# In a process of its own, as in the tray: the registry's threads must not share its interpreter.
RUNNING_TRAY = """
import sys, threading
from paoding.base.settings import load_settings
from paoding.host.home import Home
from paoding.service import updates
updates.FIRST_CHECK_SECONDS = 3600
changed = threading.Event()
service = updates.Updates(Home.locate(load_settings()), changed.set, lambda notice: None, lambda: None)
service.start()
for _request in sys.stdin:
    service.check_now()
    while service.state.is_checking:
        changed.wait()
        changed.clear()
    print(len(service.state.findings.upgradable), flush=True)
"""


@contextlib.contextmanager
def outdated_profile(plugins):
    with tempfile.TemporaryDirectory() as folder, Registry() as registry:
        box = Sandbox(Path(folder))
        with mock.patch.dict(os.environ, box.env, clear=True):
            rig = Rig(box, registry).use("11")
            names = [f"plugin-{number}" for number in range(plugins)]
            rig.publish(*(f"{name}@1.0.0" for name in names))
            rig.install(dict.fromkeys(names, "^1.0.0"))
            rig.publish(*(f"{name}@1.1.0" for name in names), "@deepseek-ai/dsh@0.2.0")
            registry.latency = LATENCY
            yield rig


def median_ms(run, prepare=lambda: None, times=5):
    taken = []
    for _round in range(times):
        prepare()
        started = time.perf_counter()
        run()
        taken.append(time.perf_counter() - started)
    return f"{statistics.median(taken) * 1000:.0f} ms"


def command(*argv, says, cwd=None):
    def run():
        result = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert says in result.stdout, result.stdout + result.stderr

    return run


def checks(rig, plugins):
    def forget(folder):
        return lambda: shutil.rmtree(folder, ignore_errors=True)

    outdated = command("pnpm", "outdated", says="1.1.0", cwd=rig.home.profile("web").directory)
    # From its cache pnpm 11 sends no request, and misses the new releases.
    baseline = f"{median_ms(outdated, forget(rig.box.root / '.cache/pnpm'), 3)} (pnpm 11 outdated)"
    check = command(PAODING, "check", says="1.1.0 available")
    first = median_ms(check, forget(places.cache_dir() / "pnpm"), 3)
    with subprocess.Popen([sys.executable, "-c", RUNNING_TRAY], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tray:

        def check_in_tray():
            os.write(tray.stdin.fileno(), b"\n")
            assert int(tray.stdout.readline()) == plugins

        check_in_tray()
        in_tray = median_ms(check_in_tray)
    return [
        (f"Check of {plugins} plugins at {LATENCY * 1000:.0f} ms latency, in the running tray", in_tray, baseline),
        (f"`paoding check`, {plugins} plugins, whole process", median_ms(check), baseline),
        (f"`paoding check`, {plugins} plugins, after the npm configuration changed", first, baseline),
    ]


def upgrades(rig):
    names = (f"plugin-{number}" for number in range(20))
    dsh = [programs.dsh(programs.NEW_HOST), "plugin", "--profile", "web", "update"]

    def verified(count):
        return lambda: command(PAODING, "upgrade", "--yes", *islice(names, count), says="DSH starts")()

    bare = median_ms(lambda: command(*dsh, f"{next(names)}@1.1.0", says="Done")(), times=3)
    what = "`paoding upgrade` of {} in 20 plugins, with snapshot, trial boots and presets"
    return [
        (what.format("one"), median_ms(verified(1), times=3), f"{bare} (dsh plugin update)"),
        (what.format("three"), median_ms(verified(3), times=1), f"{bare} each"),
    ]


def measure() -> list[tuple[str, str, str]]:
    with outdated_profile(20) as rig:
        rows = checks(rig, 20) + upgrades(rig)
    with outdated_profile(200) as rig:
        return rows + checks(rig, 200)


if __name__ == "__main__":
    for row in measure():
        print(" | ".join(row))
