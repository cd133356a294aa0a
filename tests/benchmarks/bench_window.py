"""How soon the window opens on the Team page, and the longest that the GUI thread is held while it is used."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.sandbox import Sandbox

RUNS = 5
SIZES = {"500 tools, 200 skills, 30 workspaces": (10, 50, 200, 30), "20 tools, 5 skills, 1 workspace": (2, 10, 5, 1)}


def fill(box, servers, tools, skills, workspaces):
    from support.editor_rig import furnish

    offered = {f"server{s}": [f"tool_{t}" for t in range(tools)] for s in range(servers)}
    furnish(box, offered, [f"skill-{number}" for number in range(skills)])
    lines = ["main_agent_extra: ['mcp__server0__*']", "workspaces:"]
    for number in range(workspaces):
        (folder := box.root / f"project-{number}").mkdir()
        lines += [
            f"  {folder}:  # number {number}",
            f"    main_agent_extra: [write, mcp__server1__tool_{number % tools}]",
            f"    skills: {{skill-{number % skills}: [reviewer]}}",
            "    roles:",
            "      implement: {model: deepseek-v4-pro}",
            "      reviewer:",
            f"        persona: Review project {number}.",
            "        tools: [read, glob, grep]",
        ]
    box.save_config("\n".join(lines) + "\n")


def use_the_window(root):
    """In a process of its own, so that the first opening pays for every import, as it does from the tray."""
    from types import SimpleNamespace

    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from paoding.host.home import Home
    from support.editor_rig import running_app

    qt = QApplication([])
    qt.setQuitOnLastWindowClosed(False)
    stalls, watch = {}, SimpleNamespace(step="", last=0.0)

    def beat():
        now = time.perf_counter()
        stalls[watch.step], watch.last = max(stalls.get(watch.step, 0), now - watch.last), now

    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, watch.step
            qt.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def step(name, act, is_done=lambda: True):
        watch.step, watch.last = name, time.perf_counter()
        act()
        settled = time.perf_counter() + 0.05  # for the repaint
        until(lambda: is_done() and time.perf_counter() > settled)

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=beat)
    timer.start()
    home = Home(Path(root), Path(root, "dsh-paoding.config.yml"))
    with running_app(SimpleNamespace(home=home)) as app:
        until(lambda: not app.services.team.state.working)
        started, cpu_before = time.perf_counter(), time.thread_time()
        page = app.open("team")
        until(app.window.windowHandle().isExposed)
        qt.processEvents()
        opened, cpu = time.perf_counter() - started, time.thread_time() - cpu_before
        stalls.clear()
        watch.step, watch.last = "loading", time.perf_counter()
        until(lambda: page.picture.cards)
        qt.processEvents()
        drawn = time.perf_counter() - started
        desk, panel = page.desk, page.panel
        until(lambda: not desk.inventory.loading)
        assert not any(group.failure for group in desk.inventory.groups)

        def dialog():
            return qt.activeModalWidget()

        def tick_last_group():
            tree = panel.tab.tree
            tree.topLevelItem(min(2, tree.topLevelItemCount() - 1)).setCheckState(0, Qt.CheckState.Checked)

        for agent in ("", "implement"):
            step("choosing an agent", lambda agent=agent: desk.look_at(None, agent))
            for index in (1, 2, 3):
                step("opening a tab", lambda index=index: panel.tabs.setCurrentIndex(index))
                if index == 1:
                    step("typing", lambda: panel.tab.text.insertPlainText("x"))
                    continue
                for text in ("l", "l_1", ""):
                    step("searching", lambda text=text: panel.tab.search.setText(text))
                for row in range(panel.tab.tree.topLevelItemCount()):
                    step("unfolding", lambda row=row: panel.tab.tree.topLevelItem(row).setExpanded(True))
                step("ticking a group", tick_last_group)
        panel.tabs.setCurrentIndex(2)
        for index in (1, page.toolbar.chooser.count() - 1, 0):
            step("choosing a workspace", lambda index=index: page.toolbar.chooser.activated.emit(index))
        started = time.perf_counter()
        step("previewing", page.save.click, lambda: dialog() and dialog().go.isEnabled())
        previewed = time.perf_counter() - started
        step("showing every diff", lambda: dialog().tabs.setCurrentIndex(1))
        step("saving", dialog().go.click, lambda: not dialog())
        assert not page.has_unsaved_changes()
        step("opening History", lambda: app.open("history"), lambda: app.window.page("history").diff.toPlainText())
    print(json.dumps({"opened": opened, "cpu": cpu, "drawn": drawn, "previewed": previewed, "stalls": stalls}))


def measure() -> list[tuple[str, str, str]]:
    from support.desktop import desktop

    rows = []
    for size, counts in SIZES.items():
        runs = []
        with tempfile.TemporaryDirectory() as folder, desktop(Path(folder), Sandbox(Path(folder, "x")).env) as screen:
            for number in range(RUNS):
                fill(box := Sandbox(Path(folder, str(number))), *counts)
                env = box.env | {"DISPLAY": screen.env["DISPLAY"], "QT_QPA_PLATFORM": "xcb"}
                # The font cache is the desktop's, and is not built anew for each start of an app.
                env["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
                runs.append(json.loads(subprocess.check_output([sys.executable, __file__, box.home.root], env=env)))

        def median_ms(values):
            return f"{statistics.median(values) * 1000:.0f} ms"

        worst = max(runs[0]["stalls"], key=lambda name: statistics.median(run["stalls"].get(name, 0) for run in runs))
        longest = median_ms(max(run["stalls"].values()) for run in runs)
        rows += [
            (f"Window first opens, {size}", median_ms(run["opened"] for run in runs), "target 200 ms"),
            (f"The GUI thread's CPU time in that, {size}", median_ms(run["cpu"] for run in runs), "none"),
            (f"Team drawn in it, {size}", median_ms(run["drawn"] for run in runs), "none"),
            (f"Preview after ticking whole groups, {size}", median_ms(run["previewed"] for run in runs), "none"),
            (f"Longest stall of the GUI thread, {size}", f"{longest} ({worst})", "target 50 ms"),
        ]
    return rows


if __name__ == "__main__":
    if sys.argv[1:]:
        use_the_window(sys.argv[1])
    else:
        print("\n".join(map(" | ".join, measure())))
