"""Every page, in both languages, by keyboard alone and on a small screen."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QLineEdit, QPushButton, QWidget

from paoding.base import i18n
from paoding.base.settings import update_settings
from support.editor_rig import running_app

pytestmark = pytest.mark.qt_log_ignore("This plugin does not support")  # the offscreen platform
PAGES = ("overview", "team", "history", "usage", "live", "updates", "doctor", "general")


@pytest.fixture(params=i18n.LANGUAGES)
def app(request, box, qtbot):
    update_settings(language=request.param)
    i18n.reload_language()
    with running_app(box) as running:
        team = running.open("team")
        qtbot.waitUntil(lambda: team.desk.is_loaded and running.window.isActiveWindow(), timeout=60_000)
        yield running
    i18n.reload_language()


def views(app):
    """Each page, and each tab of a role."""
    yield from ((name, app.open(name)) for name in PAGES)
    team = app.open("team")
    team.desk.look_at(None, "implement")
    for index in range(team.panel.tabs.count()):
        team.panel.tabs.setCurrentIndex(index)
        yield f"role tab {index}", team


def usable(page, *kinds):
    return [one for one in page.findChildren(QWidget) if isinstance(one, kinds) and one.isVisible() and one.isEnabled()]


def test_tab_reaches_every_control_and_no_two_share_an_alt_key(app, qtbot):
    for name, page in views(app):
        controls, reached = usable(page, QPushButton, QComboBox, QLineEdit), set()
        for _press in range(40):
            qtbot.keyClick(QApplication.focusWidget() or app.window, Qt.Key.Key_Tab)
            reached.add(QApplication.focusWidget())
        assert [one for one in controls if not reached & {one, one.parent()}] == [], name
        captions = [one for one in usable(page, QAbstractButton, QLabel) if not isinstance(one, QLabel) or one.buddy()]
        keys = [key for one in captions if (key := QKeySequence.mnemonic(one.text()).toString())]
        assert len(keys) == len(set(keys)), name


def test_every_page_fits_a_full_hd_screen_at_double_scale(app):
    for name, _page in views(app):
        QApplication.processEvents()
        smallest = app.window.minimumSizeHint()
        assert smallest.width() <= 960 and smallest.height() <= 480, name


def test_enter_on_the_overview_leads_to_the_team(app, qtbot):
    buttons = usable(app.open("overview"), QPushButton)
    qtbot.keyClick(next(one for one in buttons if one.text() in ("Edit the team", "编辑团队")), Qt.Key.Key_Return)
    assert app.window.page("team").isVisible()


def test_a_change_of_language_rewords_the_warnings_and_the_tools(app, qtbot):
    box, other = app.open("general").choices["language"], "zh_CN" if i18n.language() == "en" else "en"
    warning, tool = {"en": ("No DSH", "Read a text file"), "zh_CN": ("未找到 DSH", "读取文本文件")}[other]
    qtbot.waitUntil(lambda: bool(app.services.inventory.state.tools), timeout=60_000)
    box.activated.emit(box.findData(other))
    qtbot.waitUntil(lambda: warning in str(app.services.team.state.report.warnings), timeout=60_000)
    app.open("team")
    qtbot.waitUntil(lambda: tool in [one.description for one in app.services.inventory.state.tools], timeout=60_000)
