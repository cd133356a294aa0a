"""The Team and History pages, used as a person uses them, over the real services."""

import contextlib
import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit

from paoding.gui.team.menu import NamedTeamsMenu
from paoding.team.parse import parse_config
from support.editor_rig import furnish, running_app
from support.host import running_host
from support.model import delegate
from support.programs import NEW_HOST

CONFIG = """\
# Ours.
roles:
  implement:
    model: deepseek-v4-flash  # cheap
  reviewer:
    persona: Review it.
    tools: [read, "mcp__docs__look*", mcp__gone__ask]
    ours: kept
skills:
  lint: [reviewer]
"""
pytestmark = pytest.mark.qt_log_ignore("This plugin does not support")  # the offscreen one
GENERAL, PERSONA, TOOLS, SKILLS = range(4)


class User:
    def __init__(self, app, qtbot, box):
        self.app, self.qtbot, self.box = app, qtbot, box
        self.page = app.open("team")
        self.wait(lambda: self.page.desk.is_loaded and not self.page.desk.inventory.loading)
        self.wait(lambda: app.services.team.state.report)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)

    def click(self, button):
        assert button.isEnabled() and button.isVisible()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def cards(self):
        return {card.key: card for card in self.page.picture.cards}

    def choose(self, agent, tab=GENERAL):
        picture = self.page.picture
        place = picture.visualItemRect(picture.item(list(self.cards()).index(agent))).center()
        self.qtbot.mouseClick(picture.viewport(), Qt.MouseButton.LeftButton, pos=place)
        self.page.panel.tabs.setCurrentIndex(tab)
        return self.page.panel.tab if self.page.panel.tabs.isVisible() else None

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)

    def pick(self, drop, text):
        index = drop.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        drop.setCurrentIndex(index)
        drop.activated.emit(index)

    def toggle(self, picker, name, column=0):
        picker.tree.setCurrentItem(picker.item(name), column)
        self.qtbot.keyClick(picker.tree, Qt.Key.Key_Space)
        self.qtbot.wait(1)

    def dialogs(self):
        return [dialog for dialog in self.page.findChildren(QDialog) if dialog.isVisible()]

    def dialog(self):
        self.wait(self.dialogs)
        return self.dialogs()[0]

    def answer(self, text):
        dialog = self.dialog()
        self.type(dialog.field, text)
        self.qtbot.keyClick(dialog.field, Qt.Key.Key_Return)

    def from_menu(self, menu, text):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(text)).trigger()

    def preview(self):
        self.click(self.page.save)
        self.wait(lambda: self.dialogs() and self.dialogs()[0].summary.toPlainText())
        return self.dialog()

    def save(self, dialog=None):
        self.click((dialog or self.preview()).go)
        self.wait(lambda: not self.dialogs())
        return self.box.home.config.read_text()

    def team(self, index=0):
        return parse_config(self.box.home.config.read_bytes(), self.box.home.config).teams[index]


@pytest.fixture
def start(box, qtbot):
    with contextlib.ExitStack() as stack:

        def start(config=CONFIG):
            box.save_config(config)
            return User(stack.enter_context(running_app(box)), qtbot, box)

        yield start


def test_a_role_edited_in_the_window_reaches_the_model_through_the_real_host(box, start):
    box.install_dsh(NEW_HOST)
    furnish(box, {"docs": ["lookup", "erase"]}, ["lint"])
    user = start()
    general = user.choose("reviewer")
    assert "ignores this setting" in general.background_hint.text()
    user.pick(general.model, "deepseek-v4-pro")
    user.pick(general.effort, "max")
    user.type(user.choose("reviewer", PERSONA).text, "Look for races: <b>always</b>.")
    picker = user.choose("reviewer", TOOLS)
    assert picker.item("mcp__docs__lookup").isDisabled()
    assert "Not found" in picker.item("mcp__gone__ask").text(1)
    for name in ("grep", "read", "mcp__docs__erase"):
        user.toggle(picker, name)
    assert user.cards()["reviewer"].figures.startswith("3 tools · 1 skill")

    dialog = user.preview()
    assert "reviewer: model deepseek-official/deepseek-v4-pro" in dialog.summary.toPlainText()
    assert "-    persona: Review it." in dialog.config_diff.toPlainText()
    assert box.home.config.read_text() == CONFIG
    assert 'tools: ["mcp__docs__look*", mcp__gone__ask, grep, mcp__docs__erase]\n    ours: kept' in user.save(dialog)
    assert not user.page.has_unsaved_changes()

    with running_host(NEW_HOST, box.home.root) as host:
        host.open("orchestrator")
        child = next(request for request in host.turn(delegate("reviewer")) if request.by == "child")
    assert "Look for races: <b>always</b>." in child.system
    assert (child.model, child.effort) == ("deepseek-v4-pro", "max")
    assert child.tools == {"grep", "mcp__docs__lookup", "mcp__docs__erase"}


def test_roles_are_added_renamed_duplicated_removed_and_restored(start):
    user = start()
    panel = user.page.panel
    user.click(user.page.add_role)
    user.type(user.dialog().field, "bash")
    assert not user.dialog().go.isEnabled()
    user.answer("tester")
    user.choose("reviewer")
    user.click(panel.rename)
    user.answer("critic")
    user.choose("search_internal_deep")
    user.click(panel.duplicate)
    user.answer("digger")
    for role, buttons in (("design", [panel.remove]), ("implement", [panel.remove, panel.restore])):
        user.choose(role)
        for button in buttons:
            user.click(button)

    assert user.save().startswith(CONFIG.replace("reviewer", "critic").partition("skills:")[0])
    roles = {role.key: role for role in user.team().roles}
    assert list(roles) == ["search_external", "implement", "search_internal_deep", "critic", "tester", "digger"]
    assert user.team().role_skills == {"critic": ("lint",)}
    assert "Search this repository only" in roles["digger"].persona


def test_the_main_agent_and_the_default_persona(box, start):
    furnish(box, {}, ["lint", "tone"])
    user = start()
    general = user.choose("")
    user.type(general.name, "R&D <b>team</b> ")
    user.pick(general.layer, "The home's")
    general.short_wording.click()
    user.type(user.choose("", PERSONA).text, "Be brief.")
    shares = [user.cards()[""].share]
    for name in ("write", "bash"):
        user.toggle(user.choose("", TOOLS), name)
        shares.append(user.cards()[""].share)
    assert shares[2] < shares[0] < shares[1] < 1  # the shell that went is larger than the tool that came
    user.type(user.page.panel.tab.search, "mcp__later__*")
    user.click(user.page.panel.tab.add)
    user.toggle(user.choose("", SKILLS), "lint")
    user.toggle(user.page.panel.tab, "tone", column=2)
    persona = user.choose("design", PERSONA)
    user.type(persona.text, "Draw.")
    assert user.cards()["design"].is_changed
    user.click(persona.restore)
    assert "You are the design agent" in persona.text.toPlainText()

    saved = user.save()
    team = user.team()
    assert saved.startswith(CONFIG) and "patch_layer: home\nshort_wording: false" in saved and "design" not in saved
    assert (team.display_name, team.persona_extra) == ("R&D <b>team</b>", "Be brief.")
    assert (team.extra, team.remove) == (("mcp__later__*", "write"), ("bash",))
    assert (team.skills, team.skills_inline) == (("lint",), ("tone",))


def test_clicking_a_group_ticks_what_the_search_shows_and_arrow_keys_go_through_the_models(box, start):
    furnish(box, {"big": [f"{verb}_{number}" for verb in ("get", "put") for number in range(40)]}, [])
    user = start("roles: {scout: {tools: [read]}}\n")
    picker = user.choose("scout", TOOLS)
    user.type(picker.search, "GET_3")
    assert picker.item("mcp__big__put_3").isHidden()
    place = picker.tree.visualItemRect(picker.item("mcp__big__get_3").parent())
    box_centre = QPoint(picker.tree.indentation() + 10, place.center().y())
    user.qtbot.mouseClick(picker.tree.viewport(), Qt.MouseButton.LeftButton, pos=box_centre)
    user.wait(lambda: user.cards()["scout"].figures == "12 tools")
    general = user.choose("scout")
    for _ in range(2):
        user.qtbot.keyClick(general.model, Qt.Key.Key_Down)
    user.save()
    scout = user.team().roles[-1]
    assert set(scout.tools) == {"read", "mcp__big__get_3", *(f"mcp__big__get_3{digit}" for digit in range(10))}
    assert scout.model == user.page.desk.inventory.providers[0].models[1].id


def test_a_fork_says_that_its_model_is_ignored_and_the_last_tool_stays(start):
    user = start("roles: {implement: {model: big, tools: [read]}}\n")
    general = user.choose("implement")
    assert not general.model_hint.isVisible()
    user.pick(general.start, "Fork")
    assert general.model_hint.isVisible() and "ignored" in general.model_hint.text()
    assert user.cards()["implement"].model == "The main agent's model"
    picker = user.choose("implement", TOOLS)
    user.toggle(picker, "read")
    assert picker.item("read").checkState(0) == Qt.CheckState.Checked
    assert "at least one tool" in user.page.status.text()


def test_a_workspace_that_dsh_knows_gets_a_team_from_a_template(box, start):
    shop = str(box.root / "shop")
    box.write("storages/workspace.json", json.dumps({"tables": {"workspaces": {"1": {"path": shop}}}}))
    user = start()
    user.from_menu(user.page.toolbar.workspaces, "Add")
    user.dialog().suggestions.setCurrentRow(0)
    user.click(user.dialog().go)
    user.from_menu(user.page.toolbar.teams, "lite")
    assert user.save().startswith(CONFIG)
    assert user.team(1).workspace == shop
    assert [role.key for role in user.team(1).roles] == ["implement", "search_internal_deep", "reviewer"]
    user.from_menu(user.page.toolbar.workspaces, "Remove")
    assert user.save() == CONFIG


def test_an_outside_edit_appears_and_joins_unsaved_edits_which_outlive_the_window(box, start):
    user = start()
    user.type(user.choose("reviewer").name, "Mine")
    theirs = CONFIG.replace("deepseek-v4-flash", "theirs") + "# By hand.\n"
    box.save_config(theirs)
    user.wait(lambda: user.cards()["implement"].model == "theirs")
    user.app.window.hide()
    user.app.open("team")
    assert not user.page.collision_banner.isVisible()
    assert user.save() == theirs.replace("kept\n", "kept\n    name: Mine\n")


def test_a_collision_shows_both_sides_and_saves_the_chosen_ones_even_while_paused(box, start):
    user = start()
    user.app.services.team.set_paused(True)
    user.type(user.choose("implement").model.lineEdit(), "mine")
    user.type(user.choose("reviewer").name, "Critic")
    box.save_config("roles:\n  implement:\n    model: theirs\n")
    user.click(user.page.save)
    dialog = user.dialog()
    shown = [box.toPlainText() for box in dialog.findChildren(QPlainTextEdit)]
    assert {"mine", "theirs", "(removed)"} < set(shown) and any("name: Critic" in text for text in shown)
    dialog.choices["roles", "implement", "model"][1].setChecked(True)
    user.click(dialog.go)
    user.save()
    roles = {role.key: role for role in user.team().roles}
    assert roles["implement"].model == "theirs"
    assert (roles["reviewer"].name, roles["reviewer"].persona) == ("Critic", "Review it.")


def test_the_preview_shows_none_of_the_users_own_patch_lines(box, start):
    user = start()
    user.type(user.choose("reviewer").name, "Mine")
    with box.home.patch.open("a") as patch:
        patch.write("- {id: mine, config: {token: hunter2}}\n")
    user.click(user.page.add_role)
    user.answer("last")
    dialog = user.preview()
    dialog.tabs.setCurrentIndex(1)
    shown = dialog.files_diff.toPlainText()
    assert "paoding-role-last" in shown and "hunter2" not in shown


def test_a_file_changed_behind_the_preview_is_not_overwritten(box, start):
    user = start()
    user.type(user.choose("reviewer").name, "Mine")
    dialog = user.preview()
    box.save_config(CONFIG + "# Late.\n")
    user.click(dialog.go)
    user.wait(lambda: dialog.headline.text() == "Nothing was saved")
    assert box.home.config.read_text() == CONFIG + "# Late.\n"
    dialog.reject()
    saved = user.save()
    assert "name: Mine" in saved and "# Late." in saved


def test_a_broken_file_blocks_saving_and_keeps_the_edits_until_history_restores_it(box, start):
    user = start()
    user.type(user.choose("reviewer").name, "Mine")
    box.save_config(CONFIG + "roles_remove: [design\n")
    user.wait(lambda: user.page.desk.unreadable)
    assert "line 11" in user.page.file_banner.text.text() and not user.page.save.isEnabled()

    history = user.app.open("history")
    history.sides.setCurrentIndex(1)
    user.wait(lambda: "-roles_remove: [design" in history.diff.toPlainText())
    user.click(history.restore)
    user.wait(lambda: "Restored" in history.status.text() and "in use" in history.list.item(0).text())
    assert box.home.config.read_text() == CONFIG
    user.app.open("team")
    user.wait(user.page.save.isEnabled)
    assert "name: Mine" in user.save()


def test_a_config_that_is_refused_can_be_mended_in_the_window(start):
    user = start("roles:\n  idle:\n    persona: Wait.\n")
    user.wait(lambda: "has no tools" in user.page.file_banner.text.text())
    user.toggle(user.choose("idle", TOOLS), "read")
    assert user.save() == "roles:\n  idle:\n    persona: Wait.\n    tools: [read]\n"


def test_a_named_team_is_switched_to_from_the_tray_menu_and_a_config_exported_and_imported(box, start):
    user = start()
    toolbar, exported = user.page.toolbar, box.root / "out.yml"
    user.from_menu(toolbar.teams, "Save this team")
    user.answer("R&D")
    user.wait(lambda: "R&D" in user.page.status.text())
    toolbar.export_to(exported)
    user.wait(exported.exists)
    user.from_menu(toolbar.teams, "research")
    assert "cheap" not in user.save()

    menu = NamedTeamsMenu(user.app.services)
    user.from_menu(menu, "R&&D")
    user.wait(lambda: user.cards()["implement"].model == "deepseek-v4-flash")
    menu.aboutToShow.emit()
    user.wait(menu.actions()[0].isChecked)

    toolbar.import_from(exported)
    user.wait(user.dialog().go.isEnabled)
    assert user.save(user.dialog()) == CONFIG
