"""How soon the window opens on the Team page, and the longest that the GUI thread is held while it is used."""

import itertools
import time

from measuring import TRAY, medians, rows, scratch_user
from real_tray import trays

SIZES = "50 tools, 20 skills, 3 workspaces"
RUNS = 5


def fill(box, servers, skills, workspaces):
    from support.editor_rig import furnish

    offered = {f"server{s}": [f"tool_{t}" for t in range(25)] for s in range(servers)}
    furnish(box, offered, [f"skill-{number}" for number in range(skills)])
    lines = ["main_agent_extra: ['mcp__server0__*']", "workspaces:"]
    for number in range(workspaces):
        (folder := box.root / f"project-{number}").mkdir(exist_ok=True)
        lines += [
            f"  {folder}:  # number {number}",
            f"    main_agent_extra: [write, mcp__server1__tool_{number % 25}]",
            f"    skills: {{skill-{number % skills}: [reviewer]}}",
            "    roles:",
            "      implement: {model: deepseek-v4-pro}",
            "      reviewer:",
            f"        persona: Review project {number}.",
            "        tools: [read, glob, grep]",
        ]
    box.save_config("\n".join(lines) + "\n")


def open_an_empty_window(tray):
    from PySide6.QtWidgets import QLabel

    window = QLabel("Empty")
    window.resize(1040, 700)
    return {"empty": tray.ms(window.show, lambda: window.windowHandle().isExposed())}


def use_the_window(tray):
    from PySide6.QtCore import Qt, QTimer

    def step(act, is_done=lambda: True):
        settled = time.perf_counter() + 0.05  # for the repaint
        return tray.ms(act, lambda: is_done() and time.perf_counter() > settled)

    def tick_a_group():
        tree = panel.tab.tree
        tree.topLevelItem(min(2, tree.topLevelItemCount() - 1)).setCheckState(0, Qt.CheckState.Checked)

    opened = tray.ms(lambda: tray.open("team"), lambda: True)
    beats, page, dialog = [], tray.shell.window.page("team"), tray.qt.activeModalWidget
    pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=lambda: beats.append(time.perf_counter()))
    pulse.start()
    drawn = opened + tray.ms(lambda: None, lambda: page.picture.cards)
    desk, panel = page.desk, page.panel
    tray.until(lambda: not desk.inventory.loading)
    assert not any(group.failure for group in desk.inventory.groups)
    for agent in ("", "implement"):
        step(lambda agent=agent: desk.look_at(None, agent))
        step(lambda: panel.tabs.setCurrentIndex(1))
        step(lambda: panel.tab.text.insertPlainText("x"))
        for index in (2, 3):
            step(lambda index=index: panel.tabs.setCurrentIndex(index))
            for text in ("l", "l_1", ""):
                step(lambda text=text: panel.tab.search.setText(text))
            for row in range(panel.tab.tree.topLevelItemCount()):
                step(lambda row=row: panel.tab.tree.topLevelItem(row).setExpanded(True))
            step(tick_a_group)
    for index in (1, page.toolbar.chooser.count() - 1, 0):
        step(lambda index=index: page.toolbar.chooser.activated.emit(index))
    previewed = step(page.save.click, lambda: dialog() and dialog().go.isEnabled())
    step(lambda: dialog().tabs.setCurrentIndex(1))
    step(dialog().go.click, lambda: not dialog())
    assert not page.has_unsaved_changes()
    step(lambda: tray.open("history"), lambda: tray.shell.window.page("history").diff.toPlainText())
    stall = max(later - earlier for earlier, later in itertools.pairwise(beats)) * 1000
    return {"opened": opened, "drawn": drawn, "previewed": previewed, "stall": stall}


def at_size(*counts):
    with scratch_user() as box, trays(box) as run:
        return medians((fill(box, *counts), run(use_the_window) | run(open_an_empty_window))[1] for _ in range(RUNS))


def measure():
    empty = ("An empty Qt window", "empty")
    return rows(
        at_size(2, 20, 3),
        at_size(20, 200, 30),
        ("The window first opens, on the Team page", TRAY, "opened", *empty),
        ("The team is drawn in it", TRAY, "drawn", *empty),
        ("The preview, after ticking whole groups", TRAY, "previewed"),
        ("The longest stall of the GUI thread", TRAY, "stall"),
    )
