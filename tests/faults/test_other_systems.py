"""What macOS and Windows do differently, as far as it can be played out here."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from watchdog import events

from paoding.base import files
from paoding.generate import landing
from paoding.host import processes, programs, trees
from paoding.service import watcher as watching
from support.team import applied


def test_lost_events_and_a_file_made_readable_wake_the_watcher(box):
    config, woken = box.save_config("profile: web"), threading.Event()
    watcher = watching.Watcher(box.home.root, woken.set)
    try:
        watcher.watch([config])
        config.chmod(0o600)
        assert woken.wait(30)
        woken.clear()
        emitter = next(one for one in watcher._observer.emitters if one.watch.path == str(box.home.root))
        emitter.queue_event(events.EventsLostEvent(str(box.home.root), is_directory=True))
        assert woken.wait(30)
    finally:
        watcher.stop()


def test_watching_as_on_macos_sees_a_new_profile_and_leaves_the_home_folder_to_polling(box, monkeypatch):
    monkeypatch.setattr(watching, "_IS_RECURSIVE", True)
    box.home.profiles_dir.mkdir(parents=True)
    woken = threading.Event()
    watcher = watching.Watcher(box.home.root, woken.set)
    try:
        assert not watcher.watch([box.home.profiles_dir / watching.ANY_NAME])
        box.home.profile("new").directory.mkdir()
        assert woken.wait(30)
    finally:
        watcher.stop()


def test_on_windows_a_program_is_the_cmd_beside_npms_shell_script(box, monkeypatch):
    for path in (box.bin / "pnpm", box.bin / "pnpm.cmd"):
        box.write(path, "").chmod(0o755)
    monkeypatch.setattr(sys, "platform", "win32")
    assert programs.file_names("pnpm")[1] == "pnpm.cmd"
    monkeypatch.setattr(programs.shutil, "which", lambda path: os.access(path, os.X_OK))
    assert programs.find_program("pnpm") == box.bin / "pnpm.cmd"


def test_a_junctions_target_is_a_plain_path(box):
    (box.root / "link").symlink_to("\\\\?\\C:\\store\\a")
    assert str(trees.link_target(box.root / "link")) == "C:\\store\\a"


def test_dsh_finds_a_node_that_is_not_on_the_desktops_path(box):
    box.write(box.root / ".nvm/versions/node/v24/bin/node-24", "#!/bin/sh\necho ran\n").chmod(0o755)
    dsh = box.write(box.root / ".local/share/pnpm/dsh", "#!/bin/sh\nexec node-24\n")
    dsh.chmod(0o755)
    assert processes.run([dsh], processes.child_environment(dsh), 60).stdout == "ran\n"


def test_threads_writing_one_file_never_mix_their_bytes(box):
    path, versions = box.root / "shared", [bytes([n]) * 50_000 * (n + 1) for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda data: files.write_atomic(path, data), versions * 10))
    assert path.read_bytes() in versions


def test_only_the_staged_files_of_dead_processes_are_cleared(box):
    applied(box)
    with subprocess.Popen(["true"]) as gone:
        dead = box.write(f".package.json.1.{gone.pid}{files.STAGING_SUFFIX}", "")
    alive = box.write(files.staging_path(box.home.patch), "")
    landing.clear_leftovers(box.home)
    assert alive.exists() and not dead.exists()
