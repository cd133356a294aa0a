"""Killing a command with SIGKILL at a random point, and checking that nothing was lost."""

import contextlib
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import psutil

from paoding.team.history import History
from support.team import applied, load_yaml, preset_rows

OLD = "# mine\nroles: {design: {persona: Old}}\n"
NEW = "roles: {design: {persona: New}, extra: {tools: [read]}}\nworkspaces: {/srv/a: {}}\n"
USERS_ROWS = "# mine\n- id: web\n  disabled: true\n"
# Dies at its nth step that changes a file or starts a program. Given 0, it lives and prints how many there were.
DYING = """
import os, sys
from paoding.cli.main import main
fatal, steps = int(sys.argv[1]), 0
def count(event, arguments):
    global steps
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.link", "subprocess.Popen"):
        steps += 1
        if steps == fatal:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
code = main(sys.argv[2:])
print(steps)
sys.exit(code)
"""


def run(box, command, *, step=0, seconds=None):
    """The number of steps that it took, or None if it was killed."""
    argv = [sys.executable, "-B", "-c", DYING, str(step), *map(str, command)]  # bytecode files would count as steps
    with subprocess.Popen(argv, env=box.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            output = process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            return None
    assert process.returncode in (0, -signal.SIGKILL), output
    return None if process.returncode else int(output.split()[-1])


def kill_writes(box, chance, count, *, saving):
    """An apply, or a save as the window makes it."""
    box.write("cordis.patch.yml", USERS_ROWS)
    applied(box, OLD, "make-default")
    command = ["import", box.write(box.root / "new.yml", NEW)] if saving else ["apply"]
    if not saving:
        box.save_config(NEW)
    start = shutil.copytree(box.root, box.root.with_name("start"), symlinks=True)
    steps, finished, endings = run(box, command), box.files(), Counter()
    for _ in range(count):
        shutil.rmtree(box.root)
        shutil.copytree(start, box.root, symlinks=True)
        assert run(box, command, step=chance.randint(1, steps)) is None
        config = box.home.config.read_text()
        assert config in (OLD, NEW)
        assert box.home.patch.read_text().startswith(USERS_ROWS)
        presets = preset_rows(box.home.patch)
        for preset in presets.values():
            assert (box.home.own_dir / preset["plugins"][1]["name"].rpartition("/")[2]).exists()
        assert load_yaml(box.home.profile("web").patch.read_bytes())
        assert OLD.encode() in [revision.read() for revision in History(box.home.state_dir).revisions()]
        endings["new presets" if "orchestrator-a" in presets else "old presets"] += 1

        applied(box)  # what the tray does when it next starts
        if config == OLD:
            run(box, command)
        # Presets that the record does not vouch for are backed up before they are replaced.
        assert not {name for name, _data in box.files().items() ^ finished.items() if "/backups/" not in name}
        assert list(box.root.rglob("*.paoding-tmp")) == []
    return endings


def kill_upgrades(rig, chance, count, pnpm="11", profile="web"):
    """Every other kill is by the clock, since most of an upgrade is spent waiting for pnpm and the trial start."""
    box, command = rig.box, ["upgrade", "a", "b", "--yes"]
    box.env["TMPDIR"] = str(box.root)
    rig.use(pnpm).publish("a@1.0.0", "b@1.0.0", "off@1.0.0")
    rig.install({"a": "^1.0.0", "b": "^1.0.0", "off": "^1.0.0"}, profile, disabled=["off"])
    rig.publish("a@1.1.0", "b@1.1.0")
    before, bundles, endings = rig.contents(profile), rig.manifest(profile)["dsh"], Counter()
    started = time.monotonic()
    steps, seconds = run(box, command), time.monotonic() - started
    box.run("undo", "--yes")
    while endings.total() < count:
        point = {"seconds": chance.uniform(0, seconds)} if endings.total() % 2 else {"step": chance.randint(1, steps)}
        was_killed = run(box, command, **point) is None
        box.run("check")  # it recovers first, as the tray does when it starts
        version = rig.version("a", profile)
        assert rig.version("b", profile) == version, point  # both or neither
        if version == "1.1.0":
            assert rig.manifest(profile)["dsh"] == bundles
            box.run("undo", "--yes")
        box.run("apply")
        # DSH and this app both take over a lock whose holder is dead.
        after = {name: file for name, file in rig.contents(profile).items() if name != "package.json.lock"}
        assert after == before, (point, {name for name in {*after, *before} if after.get(name) != before.get(name)})
        assert _at_work_in(rig.home.root) == [], point
        endings["upgraded, then undone" if version == "1.1.0" else "as before"] += was_killed
    return endings


def _at_work_in(folder):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            found += [process.cmdline()] if process.cwd().startswith(str(folder)) else []
    return found
