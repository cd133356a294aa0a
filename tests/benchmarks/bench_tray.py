"""Start-up, idle memory and idle wake-ups, beside a bare PySide6 tray on the same desktop."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from measuring import COMMAND, TRAY, rows, scratch_user

from paoding.base.bundled import RESOURCES
from support.desktop import desktop
from support.programs import NEW_HOST
from support.sandbox import PAODING

SIZES = "3 workspaces"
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
TRAYS = {"ours": [PAODING], "bare": [sys.executable, "-c", BARE]}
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
    app.terminate()
    app.wait()
    return elapsed * 1000


def context_switches(pid):
    statuses = (path.read_text().splitlines() for path in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(int(line.split()[1]) for lines in statuses for line in lines if "ctxt_switches" in line)


def save(box, workspaces, word):
    teams = ", ".join(f"/srv/p{n}: {{main_agent_persona_extra: {word}}}" for n in range(workspaces))
    box.save_config(f"workspaces: {{{teams}}}")


def idle(box, screen, name, command, workspaces):
    """After a save and the first version check."""
    app = screen.start(*command)
    time.sleep(1)
    save(box, workspaces, name)
    time.sleep(SETTLE)
    before = context_switches(app.pid)
    time.sleep(IDLE)
    wakeups, memory = context_switches(app.pid) - before, psutil.Process(app.pid).memory_info().rss / 2**20
    app.terminate()
    app.wait()
    return {f"{name}_count": wakeups, f"{name}_mb": memory}


def at_size(workspaces):
    with scratch_user() as box, desktop(box.root.parent, box.env) as screen:
        box.install_dsh(NEW_HOST)
        save(box, workspaces, "first")
        box.run("apply")
        starts = [[time_to_icon(screen, command) for command in TRAYS.values()] for _run in range(RUNS)]
        figures = dict(zip(TRAYS, map(statistics.median, zip(*starts, strict=True)), strict=True))
        for name, command in (TRAYS | {"watch": [PAODING, "watch"]}).items():
            figures |= idle(box, screen, name, command, workspaces)
    return figures


def measure():
    bare = "An empty PySide6 tray"
    return rows(
        at_size(3),
        at_size(30),
        ("From launch to the icon", TRAY, "ours", bare, "bare"),
        ("Idle memory", TRAY, "ours_mb", bare, "bare_mb"),
        ("Idle memory of `watch`", COMMAND, "watch_mb", bare, "bare_mb"),
        (f"Wake-ups in {IDLE} idle seconds", TRAY, "ours_count", bare, "bare_count"),
        ("The same for `watch`", COMMAND, "watch_count", bare, "bare_count"),
    )
