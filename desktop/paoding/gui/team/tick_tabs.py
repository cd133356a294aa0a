"""The Tools and Skills tabs, for the main agent and for a role."""

import os
from pathlib import Path

from paoding.base.i18n import _
from paoding.gui.team.desk import Desk
from paoding.gui.team.parts import size_text
from paoding.gui.team.picker import Choice, Group, Picker
from paoding.inventory.model import Tool
from paoding.team import tools
from paoding.team.edits import TeamForm
from paoding.team.model import Role

_NOTE_LIMIT = 300


class ToolsTab(Picker):
    def __init__(self, desk: Desk) -> None:
        super().__init__(_("Tool"), _("Search, or type a name or a wildcard"), _("Adds"))
        self._desk = desk
        self.hint.setText(_("Each tool adds its size to every request. mcp__docs__* also covers tools added later."))
        self.ticked.connect(self._tick)

    def refresh(self) -> None:
        desk, form = self._desk, self._desk.form
        team = form.team()
        roles = [role.key for role in team.roles]
        known = {*(tool.name for tool in desk.inventory.tools), *roles}
        if desk.agent:
            listed, deny = form.role_tools(desk.agent), tuple[str, ...]()
            allow = tools.role_tools(Role(desk.agent, tools=listed)) if listed else ()
        else:
            allow, deny = tools.main_tools(team)
            listed = (*tools.default_team()["main"]["tools"], *team.extra)
        given = tools.granted(allow, known) - tools.granted(deny, known)
        by_wildcard = given - set(allow)
        # Whatever is listed here or in the file stays in view, so that it can be ticked again.
        saved = TeamForm(desk.session.saved.form, desk.workspace)
        earlier = saved.role_tools(desk.agent) if desk.agent else saved.names("main_agent_extra")
        others = [
            Choice(
                name,
                name,
                self._about_other(name, known),
                name in listed and (bool(desk.agent) or name not in team.remove),
            )
            for name in sorted({*listed, *earlier} - (known - set(roles) if desk.agent else known))
        ]
        meter, own = desk.meter(with_other_tools=False), given & tools.host_tools()

        def added_by(tool: Tool) -> str:
            # DSH's own tools bring prompt text with them, which some of them share.
            size = meter.added_by(tool.name, own - {tool.name}) if tool.name in tools.host_tools() else 0
            return size_text(size or tool.schema_bytes) if size or tool.schema_bytes else ""

        groups = []
        for group in desk.inventory.groups:
            choices = [
                Choice(
                    tool.name,
                    tool.name.removeprefix(f"mcp__{group.server}__"),
                    _("Given by a wildcard") if tool.name in by_wildcard else _one_line(tool.description),
                    tool.name in given,
                    locked=bool(desk.agent) and tool.name in by_wildcard,
                    figure=added_by(tool),
                )
                for tool in group.tools
            ]
            groups.append(Group(group.title, choices, _("Loading…") if group.loading else _one_line(group.failure)))
        if not desk.agent:
            choices = [Choice(key, key, _("Delegates to this role"), key in given) for key in roles]
            groups.append(Group(_("Roles"), choices))
        if others:
            groups.append(Group(_("Wildcards and other names"), others, _("Loading…") * desk.inventory.loading))
        self.show_groups(groups)

    def _about_other(self, name: str, known: set[str]) -> str:
        if tools.is_pattern(name):
            return _("Wildcard. Matches now: {n}").format(n=len(tools.granted([name], known)))
        return _("Delegates to this role") if name in known else _("Not found. It works once DSH has it.")

    def _tick(self, names: list[str], on: bool) -> None:
        role = self._desk.agent
        self._desk.edit(lambda form: form.tick_role_tools(role, names, on) if role else form.tick_main_tools(names, on))


class SkillsTab(Picker):
    def __init__(self, desk: Desk, *, for_main: bool) -> None:
        super().__init__(_("Skill"), _("Search, or type a name"), _("Inline") if for_main else "")
        self._desk = desk
        main_hint = _(
            "The agent reads a ticked skill when it needs it. An inline one is sent whole with every request."
        )
        self.hint.setText(main_hint if for_main else _("The role is told of these skills, and reads one when needed."))
        self.tree.setSelectionBehavior(
            self.tree.SelectionBehavior.SelectItems if for_main else self.tree.selectionBehavior()
        )
        self.ticked.connect(self._tick)
        self.second_ticked.connect(self._tick_inline)

    def refresh(self) -> None:
        desk = self._desk
        listed, inline = self._listed(desk.form), desk.form.names("main_agent_skills_inline")

        def choice(name: str, note: str) -> Choice:
            return Choice(name, name, note, name in listed, second_tick=None if desk.agent else name in inline)

        groups, seen = [], set[str]()
        for root in desk.inventory.skills_for(desk.workspace):
            choices = [
                choice(skill.name, _one_line(skill.description)) for skill in root.skills if skill.name not in seen
            ]
            seen.update(skill.name for skill in root.skills)
            groups.append(Group(short_path(root.path), choices))
        earlier = self._listed(TeamForm(desk.session.saved.form, desk.workspace))
        if absent := sorted((listed | earlier) - seen):
            note = _("Not found") if desk.inventory.loaded else _("Loading…")
            groups.append(Group(_("Other names"), [choice(name, note) for name in absent]))
        folder = short_path(str(desk.services.home.root / "skills"))
        self.when_empty.setText(_("No skills were found. DSH looks for them in {folder}.").format(folder=folder))
        self.show_groups(groups)

    def _listed(self, form: TeamForm) -> set[str]:
        if self._desk.agent:
            return set(form.role_skills(self._desk.agent))
        return {*form.names("main_agent_skills"), *form.names("main_agent_skills_inline")}

    def _tick(self, names: list[str], on: bool) -> None:
        def change(form: TeamForm) -> None:
            if role := self._desk.agent:
                for name in names:
                    form.tick(("skills", name), [role], on)
            elif on:
                form.tick(("main_agent_skills",), set(names) - self._listed(form), True)
            else:
                form.tick(("main_agent_skills",), names, False)
                form.tick(("main_agent_skills_inline",), names, False)

        self._desk.edit(change)

    def _tick_inline(self, name: str, on: bool) -> None:
        def change(form: TeamForm) -> None:
            form.tick(("main_agent_skills_inline",), [name], on)
            form.tick(("main_agent_skills",), [name], not on)

        self._desk.edit(change)


def short_path(path: str) -> str:
    home = f"{Path.home()}{os.sep}"
    return f"~{os.sep}{path.removeprefix(home)}" if path.startswith(home) else path


def _one_line(text: str) -> str:
    return " ".join(text[:_NOTE_LIMIT].split())
