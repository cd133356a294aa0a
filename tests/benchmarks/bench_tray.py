"""Start-up, idle memory and idle wake-ups, beside a bare PySide6 tray on the same desktop."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from measuring import scratch_user

from paoding.base.bundled import RESOURCES
from support.desktop import desktop
from support.programs import NEW_HOST
from support.sandbox import PAODING

BARE = f"""
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon
app = QApplication([])
menu = QMenu()
menu.addAction("Quit", app.quit)
tray = QSystemTrayIcon(QIcon({str(RESOURCES / "icons/fine.svg")!r}))
tray.setContextMenu(menu)
tray.show()
app.exec()
"""
COMMANDS = {"ours": [PAODING], "bare": [sys.executable, "-c", BARE]}
RUNS, SETTLE, IDLE = 11, 8, 20


def time_to_icon(screen, command):
    """Until the tray has taken the icon in, which the X server reports without our polling for it."""
    with subprocess.Popen(
        ["stdbuf", "-oL", "xev", "-root", "-event", "substructure"], env=screen.env, stdout=subprocess.PIPE, text=True
    ) as events:
        time.sleep(0.3)
        started, app = time.perf_counter(), screen.start(*command)
        next(line for line in events.stdout if line.startswith("ReparentNotify"))
        elapsed = time.perf_counter() - started
        events.terminate()
    return app, elapsed


def context_switches(pid):
    statuses = (path.read_text().splitlines() for path in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(int(line.split()[1]) for lines in statuses for line in lines if "ctxt_switches" in line)


def measure():
    start, memory, wakeups = {name: [] for name in COMMANDS}, {}, {}
    with scratch_user() as box, desktop(box.root.parent, box.env) as screen:
        box.install_dsh(NEW_HOST)
        box.save_config("workspaces: {/srv/a: {}, /srv/b: {}, /srv/c: {}}")
        box.run("apply")
        for run in range(RUNS):
            for name, command in COMMANDS.items():
                app, elapsed = time_to_icon(screen, command)
                start[name].append(elapsed * 1000)
                if run == 0:
                    box.save_config(f"workspaces: {{/srv/a: {{}}, /srv/b: {{}}, /srv/{name}: {{}}}}")
                    time.sleep(SETTLE)
                    before = context_switches(app.pid)
                    time.sleep(IDLE)
                    wakeups[name] = context_switches(app.pid) - before
                    memory[name] = psutil.Process(app.pid).memory_info().rss / 2**20
                app.terminate()
                app.wait()
    ours, bare = (statistics.median(start[name]) for name in COMMANDS)
    return [
        ("Icon shown", f"{ours:.0f} ms ({ours / bare:.2f}×)", f"{bare:.0f} ms bare; target 1.5×"),
        (
            "Idle memory (RSS), after a save and a version check",
            f"{memory['ours']:.0f} MB ({memory['ours'] / memory['bare']:.2f}×)",
            f"{memory['bare']:.0f} MB bare; target 1.7×",
        ),
        (f"Wake-ups of all threads in {IDLE} idle seconds", str(wakeups["ours"]), f"{wakeups['bare']} bare"),
    ]
