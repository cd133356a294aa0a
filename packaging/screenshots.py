"""Photograph every page, the dialogs and the tray menu, in both languages and both themes.

    .venv/bin/python packaging/screenshots.py FOLDER [--scale 2] [--language zh_CN] [--readme]

It runs the real app and a real DSH on a made-up home, under Xvfb, so it needs what `tests/run.py` sets up.
With --readme it also writes the pictures of docs/images, which are taken at --scale 2.
"""

# ruff: noqa: E402

import argparse
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from PySide6.QtWidgets import QApplication, QDialog, QWidget

from paoding.base import i18n
from paoding.base.settings import update_settings
from paoding.gui import appearance, launch
from support import desktop, editor_rig, live_rig, live_swarm, model, programs, usage_logs
from support.plugin_rig import Rig
from support.registry import Registry
from support.sandbox import Sandbox

IN_THE_README = {"team": "team-tools.light", "usage": "usage.dark", "tray": "tray.light"}
CONFIG = """\
main_agent_extra: [mcp__codegraph__codegraph_explore]
roles:
  search_external:
    name: {research}
    tools: [web_search, web_fetch, "mcp__docs__*"]
  design:
    name: {design}
  implement:
    name: {implement}
    model: deepseek-v4-pro
  reviewer:
    name: {review}
    persona: {persona}
    tools: [read, glob, grep]
    start_mode: fork
"""
WORDS = {
    "research": ("Research", "外部调研"),
    "design": ("Design", "界面设计"),
    "implement": ("Implement", "代码实现"),
    "review": ("Review", "代码审查"),
    "persona": ("Review changes for bugs. Change nothing.", "审查改动，找出缺陷。不要修改任何文件。"),
    "title": ("Refunds", "退款功能"),
    "goal": ("Add refunds to the checkout", "为结算流程加上退款"),
    "slices": ("Database|Refund API|Order page|Tests", "数据库|退款接口|订单页面|测试"),
    "reply": ("Reading the order model first.", "先看一下订单模型。"),
}
SERVERS = {"codegraph": ["codegraph_explore", "codegraph_callers"], "docs": ["search", "read_page", "list_versions"]}


def furnish(box: Sandbox, registry: Registry, words: dict[str, str]) -> None:
    rig = Rig(box, registry).use()
    rig.publish("dsh-notes@1.4.0", "dsh-git-graph@0.9.2", "dsh-themes@2.0.1")
    rig.lay_out({"dsh-notes": "1.3.2", "dsh-git-graph": "0.9.2", "dsh-themes": "2.0.1"})
    editor_rig.furnish(box, SERVERS, ["code-review", "release-notes", "migrations"])
    for config in ("profile: web\n", CONFIG.format(**words)):
        box.save_config(config)
        box.run("apply")
    box.run("bridge", "install", "--tools")


def write_a_month_of_logs(box: Sandbox) -> None:
    dice, now = random.Random(7), time.time_ns() // 1_000_000
    for number in range(170):
        role = dice.choice(["", "", "implement", "implement", "search_external", "design", "reviewer"])
        log = usage_logs.Log(
            f"conversation-{number}",
            at=now - int(dice.triangular(0.1, 29, 0.1) * usage_logs.DAY_MS),
            cwd=dice.choice(["/projects/shop", "/projects/shop", "/projects/blog"]),
            **({"origin": "subagent", "preset": f"paoding-role-{role}"} if role else {}),
        )
        for _turn in range(dice.randint(1, 7)):
            tokens = dice.randint(2_000, 14_000), dice.randint(9_000, 60_000), dice.randint(400, 5_000)
            end = "error" if dice.random() < 0.01 else "completed"
            name = "deepseek-v4-pro" if role == "implement" else "deepseek-flash"
            log.turn(*tokens, ms=dice.randint(5_000, 70_000), end=end, model=name)
        log.save(box)


class Camera:
    def __init__(self, app: QApplication, folder: Path) -> None:
        self._app, self._folder = app, folder

    def wait_for(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"the condition on line {condition.__code__.co_firstlineno} never held")
            self._app.processEvents()
            time.sleep(0.02)

    def take(self, name: str, widget: QWidget) -> None:
        for theme in ("dark", "light"):
            update_settings(theme=theme)
            appearance.apply(self._app)
            self._settle()
            widget.grab().save(str(self._folder / f"{name}.{theme}.{i18n.language()}.png"))

    def take_dialog(self, name: str, parent: QWidget) -> None:
        self.wait_for(lambda: any(dialog.isVisible() for dialog in parent.findChildren(QDialog)))
        dialog = next(dialog for dialog in parent.findChildren(QDialog) if dialog.isVisible())
        self.take(name, dialog)
        dialog.reject()

    def _settle(self) -> None:
        """Pages fill themselves from other threads, and nothing says when the last one has."""
        end = time.monotonic() + 0.4
        self.wait_for(lambda: time.monotonic() > end)


def tour_the_team(camera: Camera, window: QWidget) -> None:
    window.show_page("team")
    page = window.page("team")
    camera.wait_for(lambda: page.desk.is_loaded and any("docs" in tool.name for tool in page.desk.inventory.tools))
    camera.take("team-main", window)
    page.desk.look_at(None, "search_external")
    for index, tab in enumerate(("role", "persona", "tools", "skills")):
        page.panel.tabs.setCurrentIndex(index)
        camera.take(f"team-{tab}", window)
    page.add_role.click()
    camera.take_dialog("team-add", window)
    page.panel.remove.click()
    page.save.click()
    camera.take_dialog("team-preview", window)
    page.desk.session.discard()


def tour_the_pages(camera: Camera, window: QWidget) -> None:
    window.show_page("usage")
    camera.wait_for(lambda: window.page("usage").report)
    camera.take("usage", window)
    window.show_page("doctor")
    camera.wait_for(window.page("doctor").check.isEnabled)
    for name in ("overview", "history", "live", "doctor", "general", "updates"):
        window.show_page(name)
        camera.take(name, window)
    window.page("updates").upgrade_all.click()
    camera.wait_for(window.page("updates").question.isVisible)
    camera.take("updates-question", window)
    window.page("updates").question.decline.click()


def tour_a_swarm(camera: Camera, tray: launch.Tray, stage: live_swarm.Stage, words: dict[str, str]) -> None:
    menu, rows = tray.icon.contextMenu(), tray.shell.menu.live_rows
    camera.wait_for(lambda: any(action.text() == i18n._("Sub-agent board") for action in menu.actions()))
    tasks = [{"title": title, "prompt": f"job:{n}"} for n, title in enumerate(words["slices"].split("|"))]
    stage.scripts = {str(n): [[words["reply"], stage.gate]] for n in range(1, len(tasks))} | {"0": [words["reply"]]}
    session = stage.open("orchestrator")
    stage.rig.host.rpc("session/rename", request={"sessionId": session, "title": words["title"]})
    stage.make(session, model.Call("swarm_run", {"goal": words["goal"], "tasks": tasks}))
    camera.wait_for(lambda: stage.child_count() == len(tasks))
    rows.board.open()
    camera.take("board", rows.board)
    rows.popup.open_for_question()
    camera.take("side-question", rows.popup)
    rows.fresh_dialog.open_for_choice()
    camera.take("fresh-start", rows.fresh_dialog)
    menu.show()
    camera.take("tray", menu)
    menu.hide()
    stage.gate.set()


def photograph(box: Sandbox, folder: Path, words: dict[str, str]) -> None:
    camera, tray = Camera(QApplication(["Paoding Desktop"]), folder), launch.Tray(box.home)
    try:
        camera.wait_for(lambda: tray.shell)
        with live_rig.booted(programs.NEW_HOST, box.home.root, workspace=box.root / "shop") as host:
            tour_a_swarm(camera, tray, live_swarm.Stage(live_rig.Rig(box, host)), words)
        write_a_month_of_logs(box)
        tour_the_team(camera, tray.shell.window)
        tour_the_pages(camera, tray.shell.window)
        box.save_config("main_agent_extra: write\nroles:\n  reviewer:\n    tool: [read]\n")
        tray.shell.show("overview")
        camera.wait_for(lambda: any("config.yml" in action.text() for action in tray.icon.contextMenu().actions()))
        camera.take("overview-broken", tray.shell.window)
    finally:
        tray.stop()


def as_a_new_user(folder: Path, language: str, scale: int) -> None:
    words = {key: pair[language != "en"] for key, pair in WORDS.items()}
    desktop.SIZE = (1280 * scale, 800 * scale)
    with tempfile.TemporaryDirectory() as scratch, Registry() as registry:
        box = Sandbox(Path(scratch, "user"))
        with desktop.desktop(Path(scratch), box.env) as screen:
            os.environ.clear()
            os.environ.update(screen.env, QT_SCALE_FACTOR=str(scale))
            update_settings(language=language)
            i18n.reload_language()
            furnish(box, registry, words)
            # A process of its own, since Qt ends its process when the display goes.
            app = multiprocessing.get_context("fork").Process(target=photograph, args=(box, folder, words))
            app.start()
            app.join()
    if app.exitcode:
        sys.exit(app.exitcode)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--language", choices=i18n.LANGUAGES)
    parser.add_argument("--readme", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for language in [options.language] if options.language else i18n.LANGUAGES:
        with mock.patch.dict(os.environ):
            as_a_new_user(options.folder.resolve(), language, options.scale)
        for name, picture in IN_THE_README.items() if options.readme else ():
            target = ROOT / "docs" / "images" / (f"{name}.png" if language == "en" else f"{name}.zh.png")
            source = options.folder / f"{picture}.{language}.png"
            subprocess.run(["convert", source, "-strip", "+dither", "-colors", "255", f"PNG8:{target}"], check=True)


if __name__ == "__main__":
    main()
