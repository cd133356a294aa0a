"""A failure at any step leaves the last good state whole."""

import errno
import itertools
import os
import shutil
import subprocess
import sys

import pytest

from paoding.base import files
from support.sandbox import PAODING
from support.team import applied, apply, by_id, load_yaml, messages, preset_rows

OLD, NEW = "roles: {design: {persona: Old}}", "roles: {design: {persona: New}}\nworkspaces: {/srv/a: {}}"
# Dies without any clean-up just before its nth call that changes the disk.
DYING_APPLY = """
import os, sys
from paoding.cli.main import main
left = int(sys.argv[1])
def fatal(call):
    def wrapper(*args, **options):
        global left
        left -= 1
        return call(*args, **options) if left else os._exit(9)
    return wrapper
os.replace, os.fsync, os.unlink = map(fatal, (os.replace, os.fsync, os.unlink))
sys.exit(main(sys.argv[2:]))
"""


def assert_bootable(box):
    """Everything parses, and everything that is referred to exists."""
    for folder in box.home.presets_dir.glob("orchestrator*"):
        if (folder / "agent.cordis.yml").exists():
            hook = next(
                row["name"]
                for row in load_yaml((folder / "agent.cordis.yml").read_bytes())
                if row["id"] == "paoding-team"
            )
            assert (folder / hook).exists()
    presets = preset_rows(box.home.patch) if box.home.patch.exists() else {}
    for preset in presets.values():
        assert (box.home.own_dir / preset["plugins"][1]["name"].rpartition("/")[2]).exists()
        assert all(
            config["agentPreset"] in presets
            for row, config in by_id(preset["plugins"]).items()
            if row.startswith("delegation-")
        )
    settings = box.home.profile("web").patch
    assert "orchestrator" in presets or not settings.exists() or "orchestrator" not in settings.read_text()


@pytest.mark.parametrize("command", [["apply"], ["uninstall", "--yes"]], ids=lambda command: command[0])
def test_a_kill_at_any_point_leaves_dsh_bootable_and_the_next_run_finishes(box, tmp_path, command):
    applied(box, OLD, "make-default")
    box.save_config(NEW)
    shutil.copytree(box.home.root, tmp_path / "start")
    applied(box, action=command[0])
    finished = box.files()
    for step in itertools.count(1):
        shutil.rmtree(box.home.root)
        shutil.copytree(tmp_path / "start", box.home.root)
        run = subprocess.run([sys.executable, "-c", DYING_APPLY, str(step), *command], env=box.env, capture_output=True)
        if run.returncode == 0:
            break
        assert run.returncode == 9, run.stderr
        assert_bootable(box)
        applied(box, action=command[0])
        assert {
            path: data for path, data in box.files().items() if "backups" not in path and ".lock" not in path
        } == finished
    assert step > 5


@pytest.mark.parametrize("failing", ["fsync", "replace"])
def test_a_full_disk_at_any_point_changes_nothing(box, monkeypatch, failing):
    applied(box, OLD)
    box.save_config(NEW)
    before, real = box.files(), getattr(os, failing)
    for step in itertools.count(1):
        calls = itertools.count(1)

        def fail_once(*arguments, calls=calls, step=step):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        monkeypatch.setattr(os, failing, fail_once)
        report = apply(box)
        if not report.errors:
            break
        assert "disk is full" in messages(report.errors)
        assert [team.id for team in report.teams] == ["orchestrator"]
        assert box.files() == before
    assert step > 3


@pytest.mark.parametrize("name", ["cordis.patch.yml", ".agent-presets/orchestrator/agent.cordis.yml"])
def test_a_read_only_file_changes_nothing(box, name):
    applied(box, OLD)
    box.save_config(NEW)
    (box.home.root / name).chmod(0o444)
    before = box.files()
    assert f"{name}: The file is read-only" in box.run("apply", expect=1).stderr
    assert box.files() == before


def test_an_unreadable_config_is_not_taken_for_a_missing_one(box):
    box.home.config.mkdir(parents=True)
    assert "not a regular file" in messages(apply(box).errors)
    box.home.config.rmdir()
    box.home.config.symlink_to(box.root / "unmounted/config.yml")
    assert "missing" in messages(apply(box).errors)
    assert box.files() == {}


def test_many_processes_applying_at_once_agree(box):
    box.save_config(NEW)
    runs = [subprocess.Popen([PAODING, "apply"], env=box.env, stdout=subprocess.PIPE, text=True) for _ in range(5)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0] * 5
    assert sum("nothing to change" not in output for output in outputs) == 1
    assert_bootable(box)


def test_an_edit_made_while_we_work_is_not_overwritten(box, monkeypatch):
    applied(box, OLD)
    real, edits = files.stage, ["- id: mine\n  disabled: true\n"]

    def stage_then_edit(*arguments):
        real(*arguments)
        if edits:
            box.home.patch.write_text(edits.pop() + box.home.patch.read_text())

    monkeypatch.setattr(files, "stage", stage_then_edit)
    applied(box, NEW)
    assert box.home.patch.read_text().startswith("- id: mine\n")
    assert "orchestrator-a" in preset_rows(box.home.patch)


def test_a_profile_patch_waits_for_the_hosts_lock(box):
    applied(box)
    lock = box.write("profiles/web/package.json.lock", f"{os.getppid()}\n")
    assert apply(box, action="make-default").errors[0].path == str(lock)
    assert not box.home.profile("web").patch.exists()
    with subprocess.Popen(["true"]) as gone:
        lock.write_text(f"{gone.pid}\n")
    assert applied(box, action="make-default").is_default
    assert not lock.exists()


def test_a_save_over_a_changed_file_is_refused(box):
    applied(box, OLD)
    report = apply(box, action="save", replacing=b"something older")
    assert report.conflict and box.home.config.read_text() == OLD
