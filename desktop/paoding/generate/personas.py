"""Persona text, as templates for the host."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from paoding.host.skills import Skill
from paoding.team.model import Role, Team
from paoding.team.tools import default_team, grants

_BRACES = "{{paoding_braces}}"  # the hook defines it as "{{"


def literal(text: str) -> str:
    return text.replace("{{", _BRACES)


def template(text: str) -> str:
    """Users' persona text: the three documented variables work, and any other braces are just braces."""
    return re.sub(r"\{\{(?!(?:model|provider|cwd)\}\})", _BRACES, text)


def role_defaults(role: Role) -> Any:
    data = default_team()
    return data["roles"].get(role.key) or data["custom_role"]


def default_role_persona(role: Role) -> str:
    defaults = role_defaults(role)
    subject = role.name or defaults.get("subject", role.key)
    return "\n".join((defaults["persona"].replace("<subject>", subject), default_team()["role_rules"]))


def role_persona(role: Role, tools: Sequence[str], skill_names: Sequence[str], skills: Sequence[Skill]) -> str:
    data = default_team()
    parts = [template(role.persona) if role.persona else literal(default_role_persona(role))]
    if skill_names:
        parts.append(literal(f"{data['role_skills']} {', '.join(skill_names)}."))
    if skills and not grants(tools, "skill") and grants(tools, "read"):
        parts.append(_pointers(data["role_skill_files"], skills))
    return "\n\n".join(parts)


def main_persona(
    team: Team, roles: Sequence[Role], has: Callable[[str], bool], pointers: Sequence[Skill], inline: Sequence[Skill]
) -> str:
    data = default_team()["main"]

    def applicable(lines: list[Any]) -> list[str]:
        return [line["text"] for line in lines if "needs" not in line or any(map(has, line["needs"]))]

    body = [" ".join(applicable(data["persona"]))]
    if roles:
        body += [data["routing"], *(f"- {role.key}: {_duty(role)}" for role in roles), *applicable(data["delegation"])]
    parts = ["\n".join(body)]
    if pointers:
        parts.append(_pointers(data["skill_pointers"], pointers))
    if inline:
        parts += [data["skills_inline"], *(literal(f"## {_heading(skill)}\n{skill.body}") for skill in inline)]
    parts += applicable(data["addendum"]) if team.persona_extra is None else [template(team.persona_extra)]
    return "\n\n".join(part for part in parts if part.strip())


def _duty(role: Role) -> str:
    if role.persona and role.key not in default_team()["roles"]:
        return template(role.persona.strip().splitlines()[0].rstrip(" .。!！"))
    return str(role_defaults(role)["duty"])


def _heading(skill: Skill) -> str:
    return f"{skill.name}: {skill.description}" if skill.description else skill.name


def _pointers(heading: str, skills: Sequence[Skill]) -> str:
    return literal("\n".join([heading, *(f"- {_heading(skill)} ({skill.path})" for skill in skills)]))
