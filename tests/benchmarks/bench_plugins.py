"""Version checks against `pnpm outdated`, and verified upgrades against bare ones."""

import contextlib
import shutil
import statistics
import subprocess
from itertools import islice

from measuring import COMMAND, TRAY, command_ms, elapsed_ms, median_ms, rows, scratch_user
from real_tray import trays

from paoding.base import places
from support import programs
from support.plugin_rig import Rig
from support.registry import Registry

SIZES = "20 plugins, of which 1 is upgraded; a registry that takes 100 ms"


@contextlib.contextmanager
def outdated_profile(names):
    with scratch_user() as box, Registry() as registry:
        rig = Rig(box, registry).use("11")
        rig.publish(*(f"{name}@1.0.0" for name in names))
        rig.install(dict.fromkeys(names, "^1.0.0"))
        rig.publish(*(f"{name}@1.1.0" for name in names), "@deepseek-ai/dsh@0.2.0")
        box.run("apply")
        registry.latency = 0.1
        yield rig


def run(*argv, says, cwd=None):
    result = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert says in result.stdout, result.stdout + result.stderr


def checks(rig):
    def forget(folder):
        return lambda: shutil.rmtree(folder, ignore_errors=True)

    box, profile = rig.box, rig.home.profile("web").directory
    # From its cache pnpm 11 sends no request, and misses the new releases.
    uncached = forget(box.root / ".cache/pnpm")
    return {
        "outdated": median_ms(lambda: run("pnpm", "outdated", says="1.1.0", cwd=profile), 3, uncached),
        "first": command_ms(box, "check", says="1.1.0 available", runs=3, prepare=forget(places.cache_dir() / "pnpm")),
        "check": command_ms(box, "check", says="1.1.0 available"),
        "hold": command_ms(box, "hold", "plugin-0", says="is held"),
        "unhold": command_ms(box, "unhold", "plugin-0", says="offered again", runs=1),
    }


def bare(rig, names):
    def dsh(verb, version):
        specs = (f"{name}@{version}" for name in names)
        run(programs.dsh(programs.NEW_HOST), "plugin", "--profile", "web", verb, *specs, says="Done")
        assert {rig.version(name) for name in names} == {version}

    return elapsed_ms(lambda: dsh("update", "1.1.0")), elapsed_ms(lambda: dsh("add", "1.0.0"))


def by_command(rig, names):
    upgraded = command_ms(rig.box, "upgrade", "--yes", *names, says="DSH starts", runs=1)
    assert {rig.version(name) for name in names} == {"1.1.0"}
    return upgraded, command_ms(rig.box, "undo", "--yes", says="Went back to", runs=1)


def in_the_window(tray, names):
    updates, page = tray.services.updates, tray.open("updates")

    def answered(ask):
        """The time that the user takes to read the question is left out."""
        asked = tray.ms(ask, lambda: page.panels.currentWidget() is page.question)
        taken = asked + tray.ms(page.question.accept.click, lambda: not updates.state.is_upgrading)
        assert updates.state.messages and not any(message.is_error for message in updates.state.messages)
        return taken

    checked = [tray.ms(page.check.click, lambda: not updates.state.is_checking) for _run in range(5)]
    found = [one for one in updates.state.findings.upgradable if one.name in names]
    assert len(found) == len(names)
    held = tray.ms(page.versions.hold.click, lambda: "held" in {one.state for one in updates.state.findings.plugins})
    updates.release(next(one.key for one in updates.state.findings.plugins if one.state == "held"))
    upgraded = answered(lambda: updates.upgrade([one.key for one in found]))
    return upgraded, answered(lambda: updates.undo(updates.state.snapshots[-1])), statistics.median(checked), held


def at_size(plugins):
    names = [f"plugin-{number}" for number in range(plugins)]
    with outdated_profile(names) as rig, trays(rig.box) as in_a_tray:
        figures, unused = checks(rig), iter(names)
        for keys, sample in (
            (("bare", "bare_undo"), bare),
            (("upgrade", "undo"), by_command),
            (
                ("tray_upgrade", "tray_undo", "tray_check", "tray_hold"),
                lambda _rig, some: in_a_tray(in_the_window, some),
            ),
        ):
            samples = [sample(rig, list(islice(unused, plugins // 20))) for _run in range(3)]
            figures |= zip(keys, map(statistics.median, zip(*samples, strict=True)), strict=True)
    return figures


def measure():
    outdated, update = ("`pnpm outdated`", "outdated"), ("`dsh plugin update`, unverified", "bare")
    add = ("`dsh plugin add` of the old version", "bare_undo")
    return rows(
        at_size(20),
        at_size(200),
        ("A version check", TRAY, "tray_check", *outdated),
        ("`check`", COMMAND, "check", *outdated),
        ("`check`, after the npm configuration changed", COMMAND, "first", *outdated),
        ("An upgrade", TRAY, "tray_upgrade", *update),
        ("`upgrade`", COMMAND, "upgrade", *update),
        ("Undoing it", TRAY, "tray_undo", *add),
        ("`undo`", COMMAND, "undo", *add),
        ("Holding a plugin", TRAY, "tray_hold"),
        ("`hold`", COMMAND, "hold"),
    )
