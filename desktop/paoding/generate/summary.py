"""What changed between two rosters, in the user's terms."""

from collections.abc import Iterator, Sequence

from paoding.base.i18n import _, labelled, listed
from paoding.generate.resolve import folder_name
from paoding.generate.roster import Member, Roster, TeamPreset

_TOOLS_NAMED = 4


def summarise(before: Roster, after: Roster) -> list[str]:
    old = {team.id: team for team in before.teams}
    lines = []
    for team in after.teams:
        earlier = old.get(team.id)
        if earlier is None or earlier.retired != team.retired:
            message = _("Retired {team}") if team.retired else _("Added {team}")
            lines.append(message.format(team=team.name))
        else:
            place = f"{folder_name(team.workspace)} · " if team.workspace else ""
            lines += [place + line for line in _team_changes(earlier, team)]
    if before.teams and before.layer != after.layer:
        lines.append(_("Moved the presets to the {layer} patch file").format(layer=after.layer))
    if before.short_wording != after.short_wording:
        lines.append(_("Turned the shorter wording on") if after.short_wording else _("Turned the shorter wording off"))
    return lines


def _team_changes(old: TeamPreset, new: TeamPreset) -> Iterator[str]:
    had, has = ({member.role: member for member in team.members} for team in (old, new))
    yield from (_("Added role {role}").format(role=role) for role in has if role not in had)
    yield from (_("Removed role {role}").format(role=role) for role in had if role not in has)
    for role, member in has.items():
        if role in had and (changes := list(_member_changes(had[role], member))):
            yield labelled(role, listed(changes))
    own_tools = ([tool for tool in team.allow if tool not in had | has] for team in (old, new))
    changes = _tool_changes(*own_tools) + _tool_changes(new.deny, old.deny)
    if old.name != new.name:
        changes.append(_("name {name}").format(name=new.name))
    if _own_persona(old) != _own_persona(new) and had.keys() == has.keys():
        changes.append(_("persona"))
    if changes:
        yield _("Main agent: {changes}").format(changes=listed(changes))


def _own_persona(team: TeamPreset) -> list[str]:
    """Without the lines that only repeat what each role is for."""
    duties = tuple(f"- {member.role}: " for member in team.members)
    return [line for line in team.persona.split("\n") if not line.startswith(duties)]


def _member_changes(old: Member, new: Member) -> Iterator[str]:
    if (old.provider, old.model) != (new.provider, new.model):
        model = "/".join(filter(None, (new.provider, new.model)))
        yield _("model {model}").format(model=model) if model else _("the main agent's model")
    if old.effort != new.effort:
        yield _("effort {effort}").format(effort=new.effort) if new.effort else _("default effort")
    yield from _tool_changes(old.tools, new.tools)
    if old.title != new.title:
        yield _("name {name}").format(name=new.title)
    elif old.persona != new.persona:
        yield _("persona")
    if old.fork != new.fork:
        yield "fork" if new.fork else "fresh"
    if old.continuable != new.continuable:
        yield "continuable" if new.continuable else "one-shot"


def _tool_changes(old: Sequence[str], new: Sequence[str]) -> list[str]:
    had, has = set(old), set(new)
    changes = [f"+{tool}" for tool in new if tool not in had] + [f"−{tool}" for tool in old if tool not in has]
    changes = [change for change in changes if change[1:] != "pwsh"]  # it comes and goes with bash
    if len(changes) > _TOOLS_NAMED:
        added = sum(change[0] == "+" for change in changes)
        return [_("tools +{added} −{removed}").format(added=added, removed=len(changes) - added)]
    return changes
