"""The tray rows, the popup, the dialog and the page, over a real host."""

import threading
from types import SimpleNamespace
from unittest import mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from paoding.gui.live.markdown import MarkdownView
from paoding.gui.live.menu import LiveMenu
from paoding.gui.live.page import LivePage
from support.live_rig import live_rig, served
from support.programs import NEW_HOST
from support.waiting import wait_for

pytestmark = pytest.mark.qt_log_ignore("This plugin does not support")  # the offscreen platform
PATIENT = {"timeout": 60_000}


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    with live_rig(tmp_path_factory.mktemp("gui") / "user", NEW_HOST) as rig:
        yield rig


@pytest.fixture
def tray(qtbot, service):
    menu = QMenu()
    qtbot.addWidget(menu)
    rows = LiveMenu(menu, menu.addAction("Quit"), SimpleNamespace(live=service.live))

    def actions():
        rows.refresh()
        return {action.text(): action for action in menu.actions() if action.text()}

    with mock.patch("webbrowser.open") as browser:
        yield SimpleNamespace(rows=rows, actions=actions, browser=browser)


def test_the_menu_lists_running_conversations_and_opens_them(qtbot, rig, tray):
    assert list(tray.actions()) == ["Open DSH", "Ask a side question…", "Fresh start…", "Quit"]
    row = "Working: R&&D <b> · workspace"
    with rig.tool_running("R&D <b>") as session:
        qtbot.waitUntil(lambda: row in tray.actions(), **PATIENT)
        tray.actions()[row].trigger()
        qtbot.waitUntil(lambda: tray.browser.called, **PATIENT)
    assert tray.browser.call_args.args == (f"{rig.client.address.login}#session={session}",)
    qtbot.waitUntil(lambda: row not in tray.actions(), **PATIENT)


def test_a_typed_btw_streams_into_the_popup_and_takes_a_follow_up(qtbot, rig, tray):
    session, gate, popup = rig.talk(), threading.Event(), tray.rows.popup
    rig.model.replies["btw"] = ["It is **bold**", gate, " and done."]
    rig.type(session, "/btw what <i>now</i>?")
    qtbot.waitUntil(lambda: popup.answer.toPlainText() == "It is bold", **PATIENT)
    assert (popup.isVisible(), popup.stop.isVisible(), popup.question.text()) == (True, True, "what <i>now</i>?")
    gate.set()
    qtbot.waitUntil(lambda: not popup.stop.isVisible(), **PATIENT)
    popup.copy.click()
    assert QGuiApplication.clipboard().text() == "It is **bold** and done."

    rig.model.replies["btw"] = ["Never ending", stall := threading.Event()]
    qtbot.keyClicks(popup.input, "and then?")
    qtbot.keyClick(popup.input, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: popup.answer.toPlainText() == "Never ending", **PATIENT)
    assert "and done." in rig.model.requests[-1].conversation
    popup.stop.click()
    qtbot.waitUntil(lambda: popup.status.text() == "Cancelled.", **PATIENT)
    stall.set()
    qtbot.keyClick(popup.input, Qt.Key.Key_Escape)
    assert not popup.isVisible()


def test_fresh_from_the_tray_asks_before_stopping_and_opens_the_new_one(qtbot, rig, service, tray):
    dialog = tray.rows.fresh_dialog
    with rig.tool_running() as old, mock.patch("paoding.gui.widgets.confirm", side_effect=[False, True]) as confirm:
        tray.actions()["Fresh start…"].trigger()
        qtbot.waitUntil(lambda: dialog.preset.findData("minimal") > 0, **PATIENT)
        assert dialog.picker.chosen.id == old
        dialog.preset.setCurrentIndex(dialog.preset.findData("minimal"))
        dialog.start.click()
        qtbot.waitUntil(lambda: confirm.called, **PATIENT)
        assert rig.context(old).session.running
        dialog.start.click()
        qtbot.waitUntil(lambda: tray.browser.called and not dialog.isVisible(), **PATIENT)
    new = tray.browser.call_args.args[0].partition("#session=")[2]
    assert (rig.context(new).session.preset, old in rig.archived()) == ("minimal", True)
    assert "The fresh start is ready" in service.titles()


def test_no_tab_is_opened_for_one_that_followed_and_a_failed_browser_is_reported(rig, service, tray):
    host = service.live.host(rig.key)
    rig.client.op("move", **{"from": "old", "to": "new"})
    assert rig.client.op("destination", **{"from": "old"}) == "new"
    tray.browser.return_value = False
    for old in ("old", "unseen"):
        host.open_in_browser(f"after-{old}", unless_moved_from=old)
    wait_for(lambda: "The browser could not be opened" in service.titles())
    wait_for(lambda: "browser" not in (thread.name for thread in threading.enumerate()))
    assert [call.args[0].partition("#session=")[2] for call in tray.browser.call_args_list] == ["after-unseen"]


def test_markdown_shows_no_images_and_no_html(qtbot, tmp_path):
    picture = QImage(300, 300, QImage.Format.Format_RGB32)
    picture.save(str(tmp_path / "local.png"))
    view = MarkdownView()
    qtbot.addWidget(view)
    view.show_markdown(f"![a](http://127.0.0.1:9/a.png) ![b]({tmp_path}/local.png) <img src='{tmp_path}/local.png'>")
    assert view.toPlainText().startswith("[image] [image] <img")
    assert "<img" not in view.toHtml()
    view.show_markdown("```\n| code\n```\n\n| a |\n|---|\n| b |")
    assert view.toPlainText().split() == ["|", "code", "a", "b"]


def test_the_page_installs_and_removes_with_one_click(qtbot, box):
    box.install_dsh(NEW_HOST)
    with served(box.home, linked=False) as service:
        page = LivePage(SimpleNamespace(live=service.live))
        qtbot.addWidget(page)
        for status in ("Installed.", "Not installed."):
            page.cards["web"].toggle.click()
            qtbot.waitUntil(lambda: not service.live.state.busy, **PATIENT)
            page.refresh()
            assert page.cards["web"].status.text().startswith(status), page.message.text()
    assert box.files() == {}


def test_the_page_says_that_tools_need_the_bridge_and_follows_the_command_line(qtbot, box):
    box.install_dsh(NEW_HOST)
    with served(box.home, linked=False) as service:
        page = LivePage(SimpleNamespace(live=service.live))
        qtbot.addWidget(page)
        page.show()
        page.tools.fields["swarm_tools"].click()
        qtbot.waitUntil(page.tools.unbridged.isVisible, **PATIENT)
        box.run("bridge", "install", "--tools")
        qtbot.waitUntil(lambda: bool(page.refresh() or page.tools.fields["routed_tools"].isChecked()), **PATIENT)
        assert not page.tools.unbridged.isVisible()
