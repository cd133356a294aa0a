"""Every fault and every kind of broken plugin ends with the profile as it was."""

import signal
import subprocess
import threading
from typing import get_args

import psutil
import pytest

from paoding.host.lock import host_lock
from paoding.plugins import install, snapshots, store
from paoding.plugins.findings import Key
from support.programs import NEW_HOST, OLD_HOST
from support.registry import Fault
from support.releases import Behaviour, Release
from support.sandbox import PAODING

FAULTS = {
    "metadata-404": (NEW_HOST, "12", "web"),
    "metadata-500": (OLD_HOST, "10", "web"),
    "metadata-stall": (NEW_HOST, "12", "desktop"),
    "tarball-404": (NEW_HOST, "11", "web"),
    "tarball-corrupt": (NEW_HOST, "10", "desktop"),
    "tarball-cut": (OLD_HOST, "12", "web"),
    "tarball-stall": (OLD_HOST, "11", "web"),
    "tarball-die": (NEW_HOST, "11.7", "desktop"),
}
BROKEN = [
    ("throw-import", OLD_HOST, "fixture failure"),
    ("throw-apply", NEW_HOST, "fixture failure"),
    ("throw-later", NEW_HOST, "exited"),
    ("exit", NEW_HOST, "exited"),
    ("syntax-error", NEW_HOST, "failed to import"),
    ("missing-import", OLD_HOST, "fixture-not-installed"),
    ("missing-service", NEW_HOST, "fixtureNoSuchService"),
    ("hang", OLD_HOST, "not ready"),
    ("bad-patch", OLD_HOST, "exited"),
    ("missing-patch", NEW_HOST, "status 1"),
    ("no-bundle", NEW_HOST, "no longer a DSH plugin"),
]


def with_update(rig, host=NEW_HOST, pnpm="12", profile="web", **release):
    rig.use(pnpm, host).publish("a@1.0.0", "off@1.0.0")
    rig.install({"a": "^1.0.0", "off": "^1.0.0"}, profile, disabled=["off"])
    rig.publish("a@1.1.0", **release)
    return rig.contents(profile)


def assert_restored(rig, outcomes, before, cause="", profile="web"):
    [outcome] = outcomes
    assert outcome.status == "restored" and cause in outcome.reason, (outcome, rig.output)
    assert rig.contents(profile) == before
    assert snapshots.all_snapshots(rig.home) == []


def working_in(folder):
    return [one for one in psutil.process_iter(["cwd"]) if (one.info["cwd"] or "").startswith(str(folder))]


def test_no_kind_is_left_out():
    assert set(FAULTS) == set(get_args(Fault))
    assert {"ok", *(case[0] for case in BROKEN)} == set(get_args(Behaviour))


@pytest.mark.parametrize("fault", FAULTS)
def test_registry_faults(rig, fault, monkeypatch):
    host, pnpm, profile = FAULTS[fault]
    before = with_update(rig, host, pnpm, profile)
    plan = rig.plan()
    rig.registry.faults["a"] = fault
    if "stall" in fault:
        monkeypatch.setattr(install, "DEADLINE_SECONDS", 3)
    assert_restored(rig, rig.upgrade(plan), before, profile=profile)
    assert working_in(rig.home.root) == []


@pytest.mark.parametrize(("behaviour", "host", "cause"), BROKEN)
def test_broken_plugins(rig, behaviour, host, cause, request):
    if behaviour == "hang":
        request.getfixturevalue("short_deadline")
    before = with_update(rig, host, behaviour=behaviour)
    assert_restored(rig, rig.upgrade(), before, cause)


@pytest.mark.parametrize("pnpm", ["10", "11", "12"])
def test_a_build_script_is_never_approved(rig, pnpm):
    ran = rig.box.root / "ran"
    before = with_update(rig, pnpm=pnpm, profile="desktop", manifest={"scripts": {"postinstall": f"touch {ran}"}})
    assert_restored(rig, rig.upgrade(), before, "wants to run a build script", "desktop")
    assert not ran.exists()


def test_the_delay_is_not_waived_for_a_young_dependency(rig):
    rig.publish("helper@1.0.0", age=60, behaviour="no-bundle")
    before = with_update(rig, manifest={"dependencies": {"helper": "1.0.0"}})
    assert_restored(rig, rig.upgrade(), before, "helper@1.0.0 came out less than 24 hours ago")


def test_the_users_own_delay_stands(rig):
    with_update(rig, age=3600)
    with (rig.home.profile("web").directory / "pnpm-workspace.yaml").open("a") as workspace:
        workspace.write("minimumReleaseAge: 1440\n")
    before = rig.contents()
    assert_restored(rig, rig.upgrade(allow_young=True), before, "minimumReleaseAge")


def test_exit_0_with_nothing_moved_is_not_success(rig):
    before = with_update(rig)
    plan = rig.plan()
    (rig.box.bin / "pnpm").unlink()
    rig.box.write(rig.box.bin / "pnpm", "#!/bin/sh\necho Already up to date\n").chmod(0o755)
    assert_restored(rig, rig.upgrade(plan), before, "1.0.0 is installed instead of 1.1.0")


def test_a_branch_that_went_back_is_no_upgrade(rig):
    rig.use().install({"a": rig.commit(Release("a", "2.0.0"))})
    rig.commit(Release("a", "1.0.0"))
    before = rig.contents()
    assert_restored(rig, rig.upgrade(), before, "downgrade")


def test_a_plugin_that_pnpm_moves_on_the_side_is_not_upgraded_unasked(rig):
    rig.use("10").publish("a@1.0.0")
    rig.install({"a": "^1.0.0", "cloned": rig.commit(Release("cloned", "1.0.0"))}, "desktop")
    rig.commit(Release("cloned", "1.0.1"))
    rig.publish("a@1.1.0")
    store.hold(rig.home, Key("desktop", "cloned"))
    before = rig.contents("desktop")
    assert_restored(rig, rig.upgrade(), before, "also changed cloned", "desktop")


def test_cancel_ends_the_whole_tree_and_restores(rig):
    before = with_update(rig, pnpm="11")
    rig.registry.faults["a"] = "tarball-stall"
    assert_restored(rig, rig.upgrade(cancel=rig.registry.stalled), before, "cancelled")
    assert working_in(rig.home.root) == []


def test_nothing_starts_while_someone_else_is_at_work(rig):
    before = with_update(rig)
    with store.exclusive(rig.home, "upgrade", 0):
        assert "Another upgrade" in rig.box.run("upgrade", "a", "--yes", expect=1).stderr
    with host_lock(rig.home.profile("web").manifest):
        assert [outcome.status for outcome in rig.upgrade()] == ["refused"]
    assert rig.contents() == before


def test_a_stale_plan_never_downgrades(rig):
    with_update(rig)
    plan = rig.plan()
    rig.publish("a@2.0.0")
    rig.pnpm("web", "add", "a@2.0.0")
    assert [outcome.status for outcome in rig.upgrade(plan, threading.Event())] == ["refused"]
    assert rig.version("a") == "2.0.0"


def interrupt_an_upgrade(rig, how):
    rig.registry.faults["a"] = "tarball-stall"
    with subprocess.Popen([PAODING, "upgrade", "a", "--yes"], stdout=subprocess.DEVNULL) as command:
        assert rig.registry.stalled.wait(60)
        command.send_signal(how)


@pytest.mark.parametrize(("how", "pnpm"), [(signal.SIGKILL, "11"), (signal.SIGINT, "12")])
def test_an_upgrade_cut_short_is_rolled_back(rig, how, pnpm):
    before = with_update(rig, pnpm=pnpm)
    interrupt_an_upgrade(rig, how)
    assert ("has been rolled back" in rig.box.run("check").stderr) == (how == signal.SIGKILL)
    assert rig.contents() == before and working_in(rig.home.root) == []


def test_recovery_asks_first_when_plugins_changed_since_the_crash(rig):
    before = with_update(rig, profile="desktop")
    interrupt_an_upgrade(rig, signal.SIGKILL)
    manifest = rig.home.profile("desktop").manifest
    manifest.write_text(manifest.read_text().replace('"off": "^1.0.0"', '"off": "1.0.0"'))
    assert "not rolled back yet" in rig.box.run("upgrade", "a", "--yes", expect=1).stderr
    assert rig.manifest("desktop")["dependencies"]["off"] == "1.0.0"
    rig.box.run("undo", "--yes", "--force")
    assert rig.contents("desktop") == before
