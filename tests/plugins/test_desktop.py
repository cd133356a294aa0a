"""The `desktop` profile, with the app's documented layout built from a real dsh, Node and pnpm."""

import shutil
import subprocess
import uuid

import pytest

from paoding.host import programs as host_programs
from paoding.plugins import desktop
from paoding.service import updates as updates_module
from paoding.service.updates import Updates
from support import node_tools, programs
from support.waiting import wait_for


@pytest.fixture
def running_app(box, monkeypatch):
    monkeypatch.setattr(desktop, "APP_NAME", f"app {uuid.uuid4().hex[:8]}")  # other tests run beside this one
    with subprocess.Popen([shutil.copy(shutil.which("sleep"), box.root / desktop.APP_NAME), "600"]) as app:
        yield app
        app.kill()


def with_update(rig, pnpm="12", **release):
    rig.use(pnpm).publish("a@1.0.0")
    rig.install({"a": "^1.0.0"}, "Desktop")
    rig.publish("a@1.1.0", **release)
    return rig.contents("Desktop")


def test_its_own_pnpm_installs_under_the_lock_and_its_own_dsh_verifies(rig, monkeypatch):
    contents = rig.box.root / "DSH.app/Contents"
    runtime = contents / "Resources/runtime"
    for link, real in {
        runtime / "cli/bin/dsh": programs.dsh(programs.NEW_HOST),
        runtime / "pnpm": node_tools.pnpm("11.7").resolve().parents[1],
        contents / "MacOS" / desktop.APP_NAME: node_tools.node(),
    }.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(real)
    monkeypatch.setattr(host_programs, "desktop_launcher_places", lambda: [runtime / "cli/bin/dsh"])
    with_update(rig)
    plan = rig.plan()
    assert plan.steps[0].commands[0][-3:] == (str(runtime / "pnpm/bin/pnpm.mjs"), "add", "a@1.1.0")
    locked, lock = [], rig.home.profile("Desktop").directory / "package.json.lock"
    monkeypatch.setattr(
        rig.registry, "requests", type("Log", (), {"append": lambda *_: locked.append(lock.exists())})()
    )

    assert [outcome.status for outcome in rig.upgrade(plan)] == ["upgraded"]
    assert locked and all(locked) and not lock.exists()


def test_while_it_runs_nothing_changes_and_the_upgrade_can_wait(rig, running_app, monkeypatch):
    monkeypatch.setattr(updates_module, "DESKTOP_POLL_SECONDS", 0.1)
    before = with_update(rig)
    assert "DSH Desktop is running" in rig.upgrade()[0].reason
    notices = []
    updates = Updates(rig.home, lambda: None, notices.append, lambda: None)
    updates.start()
    try:
        updates.upgrade()
        assert wait_for(lambda: updates.state.question).accept == "Upgrade when DSH Desktop quits"
        updates.answer(True)
        wait_for(lambda: updates.state.is_waiting_for_desktop)
        assert rig.contents("Desktop") == before
        running_app.kill()
        wait_for(lambda: updates.state.snapshots and not updates.state.is_upgrading)
    finally:
        updates.stop()
    assert "installed, start not verified" in notices[-1].body
    assert rig.version("a", "Desktop") == "1.1.0"


def test_an_early_private_store_is_refused(rig):
    with_update(rig)
    store = rig.home.root / "desktop/pnpm/store/v11"
    rig.box.write("profiles/Desktop/node_modules/.modules.yaml", f"storeDir: {store}\n")
    [outcome] = rig.upgrade()
    assert outcome.status == "refused" and "early DSH Desktop" in outcome.reason


def test_its_command_line_is_not_taken_for_the_app(box, monkeypatch):
    monkeypatch.setattr(desktop, "APP_NAME", f"app {uuid.uuid4().hex[:8]}")
    script = box.write(box.root / "cli.js", "echo up; read line\n")
    argv = [shutil.copy("/bin/sh", box.root / desktop.APP_NAME), "-e", script]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as command:
        assert command.stdout.readline() == b"up\n"
        assert not desktop.is_running()
