"""One team of the config -> its preset, with defaults filled in and skills read."""

from collections.abc import Iterable

from paoding.base import yamltree
from paoding.base.errors import Problem
from paoding.base.i18n import _
from paoding.generate import personas
from paoding.generate.draft import Draft
from paoding.generate.roster import Member, TeamPreset
from paoding.host.home import Home
from paoding.host.skills import Skill, find_skill, skill_roots
from paoding.team import tools
from paoding.team.model import Role, Team
from paoding.team.parse import workspace_path


def folder_name(workspace: str) -> str:
    """The last component, whichever system's path it is."""
    return workspace.replace("\\", "/").rstrip("/").rpartition("/")[2]


def resolve_team(team: Team, preset_id: str, home: Home, draft: Draft, warnings: list[Problem]) -> TeamPreset:
    roots = skill_roots(home, workspace_path(team.workspace) if team.workspace else None)

    def read_skills(names: Iterable[str]) -> list[Skill]:
        found = []
        for name in names:
            skill = find_skill(name, roots, lambda path: draft.read(path, yamltree.MAX_MB))
            if skill and skill.body:
                found.append(skill)
            else:
                message = _('The skill "{skill}" is empty.') if skill else _('The skill "{skill}" was not found.')
                warnings.append(Problem.at(home.config, message.format(skill=name), team.lines.get(name)))
        return found

    def member(role: Role) -> Member:
        allowed, skill_names = tools.role_tools(role), team.role_skills.get(role.key, ())
        return Member(
            role.key,
            title=role.name or personas.role_defaults(role).get("title", role.key),
            persona=personas.role_persona(role, allowed, skill_names, read_skills(skill_names)),
            tools=allowed,
            label=role.name,
            model=role.model,
            provider=role.provider,
            effort=role.reasoning_effort,
            fork=role.start_mode == "fork",
            continuable=role.background_mode == "continuable",
        )

    allow, deny = tools.main_tools(team)
    main_has = tools.main_has(team)

    roles = [role for role in team.roles if main_has(role.key)]
    pointers = read_skills(name for name in team.skills if name not in team.skills_inline)
    persona = personas.main_persona(team, roles, main_has, pointers, read_skills(team.skills_inline))
    default_name = tools.default_team()["main"]["name"] + (f"·{folder_name(team.workspace)}" if team.workspace else "")
    name = team.display_name or default_name
    return TeamPreset(preset_id, name, persona, allow, tuple(map(member, roles)), deny, team.workspace)
