"""The board, its menu row and the settings, over a real host."""

from types import SimpleNamespace
from unittest import mock

import pytest
from PySide6.QtWidgets import QMenu

from paoding.base.settings import load_settings, update_settings
from paoding.gui.board import tree, window
from paoding.gui.live.menu import LiveMenu
from paoding.gui.live.page import LivePage
from paoding.live.children import model
from support.live_swarm import slices, swarm_rig
from support.model import Call
from support.programs import NEW_HOST
from support.waiting import wait_for

pytestmark = pytest.mark.qt_log_ignore("This plugin does not support")  # the offscreen platform
PATIENT = {"timeout": 60_000}


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    with swarm_rig(tmp_path_factory.mktemp("board") / "user", NEW_HOST) as rig:
        yield rig


def test_the_board_follows_flags_opens_and_cancels(qtbot, stage, service):
    update_settings(swarm_concurrency=3)
    stage.hold_all, session = True, stage.open()
    stage.rig.type(session, "/permission danger-full-access")
    (stage.rig.host.workspace / "same.txt").write_text("old")
    edit = {"file_path": "same.txt", "content": "old"}
    stage.scripts = {job: [Call("read", {"file_path": "same.txt"}), Call("write", edit)] for job in "ab"}
    stage.scripts["a"].append("done-a")
    stage.scripts["b"].insert(0, Call("bash", {"command": "until [ -e go ]; do sleep 0.05; done", "description": "d"}))
    menu = QMenu()
    qtbot.addWidget(menu)
    rows = LiveMenu(menu, menu.addAction("Quit"), SimpleNamespace(live=service.live))
    next(action for action in menu.actions() if action.text() == "Sub-agent board").trigger()
    board = rows.board
    qtbot.addWidget(board)

    def cell(row, column):
        rows.refresh()
        return board.tree.topLevelItem(0).child(row).text(column) if board.tree.topLevelItemCount() else ""

    stage.call(session, "swarm_run", goal="<b>g</b>", tasks=slices("a", "b", "c", "d", "e"), wait=False)
    qtbot.waitUntil(lambda: "Done" in cell(0, tree.STATE) and "until" in cell(1, tree.NOW), **PATIENT)
    (stage.rig.host.workspace / "go").touch()
    qtbot.waitUntil(lambda: cell(1, tree.WORDS) == "partial-b" and cell(3, tree.WORDS) == "partial-d", **PATIENT)
    assert [cell(1, column) for column in (tree.SLICE, tree.MODEL, tree.STEPS)] == ["⚠ b", "deepseek-flash", "4"]
    assert cell(1, tree.NOW) == "Thinking…"
    assert "same.txt was written by several slices: a, b" in board.flags.text() and "Queued" in cell(4, tree.STATE)
    assert "Board: 4 sub-agents at work" in [action.text() for action in menu.actions()]
    with mock.patch.object(model, "SILENCE_SECONDS", 0):
        qtbot.waitUntil(lambda: "Silent" in cell(2, tree.STATE), **PATIENT)

    for row, expected in ((0, "done-a"), (1, "partial-b")):  # one on disk, and one running
        board.tree.setCurrentItem(board.tree.topLevelItem(0).child(row))
        board.transcript.click()
        text = board.findChildren(window.Transcript)[-1].text
        qtbot.waitUntil(lambda text=text: bool(text.toPlainText()), **PATIENT)
        assert all(part in text.toPlainText() for part in ("Your slice", "same.txt", expected))
    board.cancel.click()
    qtbot.waitUntil(lambda: "Cancelled" in cell(1, tree.STATE) and "Running" in cell(4, tree.STATE), **PATIENT)
    with mock.patch.object(window, "confirm", return_value=True):
        board.cancel_all.click()
        qtbot.waitUntil(board.clear.isEnabled, **PATIENT)
        qtbot.waitUntil(lambda: not stage.live_children(), **PATIENT)
        board.clear.click()
        qtbot.waitUntil(lambda: not board.tree.topLevelItemCount(), **PATIENT)


def test_the_page_saves_settings_and_refuses_bad_ones(qtbot, stage, service):
    page = LivePage(SimpleNamespace(live=service.live))
    qtbot.addWidget(page)
    page.show()
    fields = page.tools.fields
    qtbot.waitUntil(fields["swarm_tools"].isChecked, **PATIENT)
    assert not fields["engine_codex"].isChecked()
    fields["engine_codex"].click()
    fields["swarm_concurrency"].setCurrentIndex(1)
    fields["swarm_concurrency"].activated.emit(1)
    qtbot.waitUntil(lambda: load_settings().engine_codex and load_settings().swarm_concurrency == 2, **PATIENT)
    assert fields["swarm_role"].currentText() == "implement" and fields["swarm_role"].findText("design") >= 0
    assert not fields["swarm_reviewer_model"].isEnabled() and not page.tools.unbridged.isVisible()
    stage.hold_all = True
    stage.call(stage.open(), "swarm_run", goal="g", tasks=slices("a"), wait=False)
    fields["swarm_tools"].click()
    qtbot.waitUntil(lambda: "would stop them" in page.tools.errors["swarm_tools"].text(), **PATIENT)
    assert fields["swarm_tools"].isChecked() and load_settings().swarm_tools


def test_the_fresh_dialog_offers_presets_by_name_and_no_roles(stage, service):
    offered = service.live.features.presets(stage.rig.key)
    assert "Orchestrator" in offered["orchestrator"] and "standard" in offered
    assert "paoding-role-design" in stage.rig.host.presets().keys() - offered.keys()
    refusal = stage.rig.type(stage.rig.talk(), "/fresh nope")[1]
    assert "orchestrator" in refusal and "paoding-role" not in refusal


def test_usage_counts_children_under_their_role_or_tool(stage, service):
    update_settings(swarm_concurrency=1)
    for preset in ("orchestrator", "standard"):
        stage.call(stage.open(preset), "swarm_run", goal="g", tasks=slices("a", "b", "c"), wait=False)
    stage.call(stage.open(), "subagent_routed", prompt="job:r", description="d")
    wait_for(lambda: not service.live.children.crew.unfinished)
    for session in stage.rig.client.op("sessions"):
        stage.rig.settle(session["id"])
    roles = {row["name"]: row["delegations"] for row in stage.rig.box.json("usage")["by_role"]}
    assert (roles["implement"], roles["subagent_routed"], roles.get("subagent")) == (3, 1, None)
    assert roles["swarm_run"] >= 3
