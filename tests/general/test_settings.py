import configparser
import json
import plistlib
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QCoreApplication, Qt

from paoding import __version__
from paoding.base import autostart, i18n, places
from paoding.base.errors import PaodingError
from paoding.base.settings import load_settings
from paoding.gui import appearance
from paoding.gui.general_page import GeneralPage
from paoding.service import preferences


@pytest.fixture(autouse=True)
def fresh_language():
    i18n.reload_language()
    yield
    i18n.reload_language()


@pytest.fixture
def page(box, qtbot, qapp):
    page = GeneralPage(SimpleNamespace(home=box.home))
    qtbot.addWidget(page)
    page.show()
    page.refresh()
    qtbot.waitUntil(lambda: bool(page.notes["dsh_home"].text()), timeout=30_000)
    yield page
    places.settings_file().unlink(missing_ok=True)
    i18n.reload_language()
    appearance.apply(qapp)


def choose(page, key, value):
    page.choices[key].activated.emit(page.choices[key].findData(value))


@pytest.mark.parametrize(
    ("env", "stored", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, None, "zh_CN"),
        ({"LANG": "zh_TW.Big5"}, b'{"language": "system"}', "zh_CN"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, None, "en"),
        ({"LANGUAGE": "fr:zh_CN:en"}, b"[broken", "zh_CN"),
        ({"LANG": "de_DE"}, b'{"language": []}', "en"),
        ({"LANG": "zh_CN.UTF-8"}, b'{"language": "en"}', "en"),
        ({}, '{"language": "zh_CN"}'.encode("utf-16"), "zh_CN"),
    ],
)
def test_the_language_is_the_setting_or_else_the_systems(box, monkeypatch, env, stored, expected):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    if stored:
        box.write(places.settings_file(), stored)
    assert i18n.language() == expected


def test_on_macos_the_language_and_the_login_item_use_its_own_files(box, monkeypatch):
    monkeypatch.delenv("LANG")
    monkeypatch.setattr(sys, "platform", "darwin")
    languages = plistlib.dumps({"AppleLanguages": ["zh-Hans-CN", "en-CN"]}, fmt=plistlib.FMT_BINARY)
    box.write(box.root / "Library/Preferences/.GlobalPreferences.plist", languages)
    assert i18n.system_language() == "zh_CN"
    autostart.set_enabled(True)
    agent = plistlib.loads((box.root / "Library/LaunchAgents/paoding-desktop.plist").read_bytes())
    assert agent["RunAtLoad"] and agent["ProgramArguments"][0] == sys.executable


def test_the_login_entry_starts_this_app_on_this_home(box, monkeypatch):
    home = '/tmp/我的 "home" 100% \\ `x`'
    monkeypatch.setenv("DSH_HOME", home)
    assert not autostart.is_enabled()
    preferences.change("start_at_login", "On")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(autostart.entry_file(), "utf-8")
    line = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    argv = shlex.split(re.sub(r"\\([`$])", r"\1", line))
    assert argv[:2] == ["env", f"DSH_HOME={home}"] and autostart.is_enabled()
    assert subprocess.check_output([*argv, "--version"], text=True).strip() == __version__
    box.write(autostart.entry_file(), autostart.entry_file().read_text() + "Hidden=true\n")
    assert not autostart.is_enabled()
    preferences.change("start_at_login", "off")
    assert not autostart.entry_file().exists()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("check_interval_hours", value) for value in ("0", "-1", "inf", "nan", "soon", "")),
        ("theme", "blue"),
        ("notifications", "maybe"),
        ("start_at_login", "maybe"),
        ("dsh_path", "/no/such/dsh"),
        ("node_path", "/tmp"),
        ("dsh_home", "~nobody-at-all/x"),
        ("colour", "red"),
    ],
)
def test_a_value_that_cannot_work_changes_nothing(key, value):
    with pytest.raises(PaodingError):
        preferences.change(key, value)
    assert not places.settings_file().exists() and not autostart.is_enabled()


def test_the_command_line_changes_settings_and_shows_what_is_in_use(box):
    box.write(places.settings_file(), '{"from_a_later_version": 1}')
    launcher = box.claim_dsh_version("0.2.1-rc.2", box.root / "my dsh")
    box.run("settings", "dsh-path", f'"{launcher}"')
    box.run("settings", "check_interval_hours", "12")
    box.run("settings", "theme", "Dark")
    box.run("settings", "theme", "--reset")
    shown = box.json("settings")
    assert (shown["settings"]["check_interval_hours"], shown["settings"]["theme"]) == (12, "system")
    assert (shown["in_use"]["dsh_path"], shown["in_use"]["dsh_home"]) == (str(launcher), str(box.home.root))
    assert json.loads(places.settings_file().read_text())["from_a_later_version"] == 1


def test_theme_and_language_change_at_once(page, qtbot, qapp):
    system = qapp.palette().window().color()
    choose(page, "theme", "dark")
    qtbot.waitUntil(lambda: page.palette().window().color().lightness() < 80, timeout=30_000)
    choose(page, "theme", "system")
    qtbot.waitUntil(lambda: page.palette().window().color() == system, timeout=30_000)
    with qtbot.waitSignal(page.language_changed, timeout=30_000):
        choose(page, "language", "zh_CN")
    assert i18n.language() == "zh_CN" and QCoreApplication.translate("QPlatformTheme", "Cancel") == "取消"


def test_the_page_saves_what_works_and_explains_what_does_not(box, page, qtbot, monkeypatch):
    def type_in(key, text):
        page.paths[key].clear()
        qtbot.keyClicks(page.paths[key], text)
        qtbot.keyClick(page.paths[key], Qt.Key.Key_Return)

    assert "DSH_HOME" in page.notes["dsh_home"].text()
    page.switches["notifications"].click()
    page.switches["start_at_login"].click()
    with qtbot.waitSignal(page.interval_changed, timeout=30_000):
        choose(page, "check_interval_hours", 24.0)
    settings = load_settings()
    assert (settings.notifications, settings.check_interval_hours, autostart.is_enabled()) == (False, 24, True)

    type_in("dsh_path", "/no/such/dsh")
    qtbot.waitUntil(lambda: "Not saved" in page.notes["dsh_path"].text(), timeout=30_000)
    assert page.paths["dsh_path"].text() == "/no/such/dsh" and not load_settings().dsh_path

    monkeypatch.delenv("DSH_HOME")
    type_in("dsh_home", str(box.bin))
    qtbot.waitUntil(page.restart.isVisible, timeout=30_000)
    assert str(box.home.root) in page.notes["dsh_home"].text()
