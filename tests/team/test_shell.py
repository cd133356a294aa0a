"""The tray object in this process: what Quit asks, what the icon shows, and a change of language."""

from dataclasses import replace

import pytest
import shiboken6
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from paoding.base import i18n
from paoding.base.settings import update_settings
from paoding.gui import icons, shell
from paoding.gui.launch import Tray

pytestmark = pytest.mark.qt_log_ignore(
    "This plugin does not support", "systemTrayWindowChanged"
)  # the offscreen platform


@pytest.fixture
def tray(box, qtbot):
    tray = Tray(box.home)
    qtbot.waitUntil(lambda: bool(tray.shell and tray.shell.actions.make_default.isEnabled()), timeout=60_000)
    yield tray
    tray.stop()
    # Qt objects that outlive the application crash the interpreter on its way out.
    for widget in (tray.shell.window, tray.icon, tray.icon.contextMenu(), tray.shell, tray):
        widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    update_settings(language="system")
    i18n.reload_language()


def edit_the_team(tray, qtbot):
    tray.shell.show("team")
    page = tray.shell.window.page("team")
    qtbot.waitUntil(lambda: page.desk.is_loaded, timeout=60_000)
    page.desk.edit(lambda team: team.add_role("critic"))
    assert page.has_unsaved_changes()
    return page


def test_running_children_show_in_the_icon_and_quit_asks_about_all_that_it_would_lose(box, tray, qtbot, monkeypatch):
    asked, exits = [], []
    monkeypatch.setattr(shell, "confirm", lambda _parent, _question, losses, _verb: asked.append(losses))
    monkeypatch.setattr(QApplication, "exit", lambda: exits.append(True))
    tray.shell.quit()
    assert (asked, exits) == ([], [True])

    edit_the_team(tray, qtbot)
    live = tray.shell.services.live
    live.state = replace(live.state, running_children=2)
    tray.shell.refresh()
    assert tray.icon.icon().cacheKey() == icons.tray_icon("working").cacheKey()
    tray.shell.quit()
    assert "2 running sub-agents" in asked[0] and "unsaved changes" in asked[0]
    assert "2 running sub-agents" in box.run("quit", expect=2).stdout
    assert exits == [True]


def test_a_new_language_rebuilds_the_menu_and_keeps_unsaved_work(tray, qtbot):
    edit_the_team(tray, qtbot)
    update_settings(language="zh_CN")
    i18n.reload_language()
    tray.shell.window.page("general").language_changed.emit()
    qtbot.waitUntil(lambda: tray.icon.contextMenu().actions()[-1].text() == "退出")
    tray.shell.show("team")
    page = tray.shell.window.page("team")
    qtbot.waitUntil(lambda: page.desk.is_loaded, timeout=60_000)
    assert page.discard.text() != "Discard" and page.has_unsaved_changes()
    assert "critic" in [role.key for role in page.desk.form.team().roles]


def test_the_screen_outlives_the_window_that_a_new_language_replaces(tray):
    screen, old = QApplication.primaryScreen(), tray.shell.window
    old.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    tray.shell._window = None
    assert shiboken6.isValid(screen) and not shiboken6.ownedByPython(screen)
