"""What the picture says about each agent."""

from collections.abc import Sequence
from dataclasses import replace

from paoding.base.i18n import _, ngettext
from paoding.generate.overhead import MAIN, Meter
from paoding.gui.team.desk import Desk
from paoding.gui.team.parts import size_text
from paoding.gui.team.picture import Card
from paoding.team import tools
from paoding.team.edits import TeamForm, has_tools
from paoding.team.model import CONFIGURABLE_ROLES, Role, Team


def cards(desk: Desk, meter: Meter) -> list[Card]:
    team, saved = desk.form.team(), TeamForm(desk.session.saved.form, desk.workspace).team()
    present = [*(tool.name for tool in desk.inventory.tools), *(role.key for role in team.roles)]
    main_has = tools.main_has(team)
    sizes = meter.team(replace(team, roles=tuple(filter(has_tools, team.roles))))
    model = desk.inventory.default_model
    found = [
        Card(
            "",
            team.display_name or _("Main agent"),
            _("main agent") if team.display_name else "",
            _("{model}, or as chosen in DSH").format(model=model) if model else _("The model chosen in DSH"),
            _figures(set(filter(main_has, present)), len({*team.skills, *team.skills_inline})),
            size_text(sizes[MAIN]),
            sizes[MAIN] / meter.stock,
            is_changed=_own_part(team) != _own_part(saved),
        )
    ]
    for role in team.roles:
        skills = team.role_skills.get(role.key, ())
        found.append(
            Card(
                role.key,
                role.name or role.key,
                _("hidden") if not main_has(role.key) else _("fork") if role.start_mode == "fork" else "",
                _model(role),
                _figures(tools.granted(tools.role_tools(role) if has_tools(role) else (), present), len(skills)),
                size_text(sizes.get(role.key, 0)),
                sizes.get(role.key, 0) / meter.stock,
                is_changed=role not in saved.roles or skills != saved.role_skills.get(role.key, ()),
            )
        )
    for key in (key for key in CONFIGURABLE_ROLES if key not in _keys(team.roles)):
        found.append(Card(key, key, _("removed"), is_removed=True, is_changed=key in _keys(saved.roles)))
    return found


def _keys(roles: Sequence[Role]) -> list[str]:
    return [role.key for role in roles]


def _own_part(team: Team) -> tuple[object, ...]:
    return team.display_name, team.extra, team.remove, team.skills, team.skills_inline, team.persona_extra


def _model(role: Role) -> str:
    return " · ".join(filter(None, (role.model or _("The main agent's model"), role.reasoning_effort)))


def _figures(names: set[str], skills: int) -> str:
    count = len(names) - names.issuperset(tools.SHELLS)
    parts = [ngettext("{n} tool", "{n} tools", count).format(n=count)]
    if skills:
        parts.append(ngettext("{n} skill", "{n} skills", skills).format(n=skills))
    return " · ".join(parts)
