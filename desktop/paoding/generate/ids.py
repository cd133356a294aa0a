"""Giving presets ids that last: saved conversations resume by them."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from paoding.generate.resolve import folder_name
from paoding.generate.roster import GLOBAL_ID, Member, RolePreset, Roster, TeamPreset
from paoding.team.parse import workspace_path

TEAM_ID = re.compile(rf"{GLOBAL_ID}(-[a-z0-9-]+)?")


def workspace_ids(
    keys: Sequence[str], earlier: Iterable[TeamPreset], is_taken: Callable[[str], bool]
) -> dict[str, str]:
    """A recorded id stands. A new workspace gets the one that the npm plugin would give it, if that is free."""
    recorded = {team.workspace: team.id for team in earlier if team.workspace}
    ids = {key: recorded.pop(key) for key in keys if key in recorded}
    by_folder = {workspace_path(key): preset for key, preset in recorded.items()}
    reserved = {*ids.values(), *recorded.values()}
    slugs = Counter(map(_slug, keys))
    for key in (key for key in keys if key not in ids):
        slug = _slug(key) if slugs[_slug(key)] == 1 else f"{_slug(key)}-{_digest(key)}"
        numbered = (f"{slug}-{_digest(f'{key}#{n}')}" for n in itertools.count(1))
        candidates = (f"{GLOBAL_ID}-{name}" for name in itertools.chain([slug], numbered))
        free = (preset for preset in candidates if preset not in reserved and not is_taken(preset))
        ids[key] = by_folder.pop(workspace_path(key), "") or next(free)
        reserved.add(ids[key])
    return ids


def _slug(key: str) -> str:
    slug = re.sub(r"[^a-z0-9-]+", "-", folder_name(key).lower()).strip("-")[:200]
    return "ws" if slug in ("", GLOBAL_ID) else slug


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()[:6]


def next_roster(live: Iterable[TeamPreset], earlier: Roster) -> Roster:
    """The live teams, those that left as retired ones, and a role preset for each distinct role among them all."""
    teams = {team.id: team for team in live}
    teams |= {team.id: replace(team, retired=True) for team in earlier.teams if team.id not in teams}
    presets = _RolePresets(earlier)
    staffed = tuple(
        replace(team, members=tuple(replace(member, preset=presets.id_for(team, member)) for member in team.members))
        for team in teams.values()
    )
    forks = (member.role for team in staffed for member in team.members if member.fork)
    return replace(earlier, teams=staffed, roles=presets.all(), forks=tuple(dict.fromkeys((*earlier.forks, *forks))))


def _content(role: Member | RolePreset) -> tuple[object, ...]:
    return role.role, role.title, role.persona, role.tools


class _RolePresets:
    def __init__(self, earlier: Roster) -> None:
        self._unclaimed = {preset.id: preset for preset in earlier.roles}
        self._order = list(self._unclaimed)
        self._last_used = {(team.id, member.role): member.preset for team in earlier.teams for member in team.members}
        self._in_use: dict[tuple[object, ...], RolePreset] = {}

    def id_for(self, team: TeamPreset, member: Member) -> str | None:
        if member.fork:
            return None
        content = _content(member)
        if content not in self._in_use:
            preset_id, owner = self._claim(team, member)
            self._in_use[content] = RolePreset(
                preset_id, owner, member.role, member.title, member.persona, member.tools, team.retired
            )
        return self._in_use[content].id

    def all(self) -> tuple[RolePreset, ...]:
        presets = {preset.id: replace(preset, retired=True) for preset in self._unclaimed.values()}
        presets |= {preset.id: preset for preset in self._in_use.values()}
        return tuple(presets[preset_id] for preset_id in dict.fromkeys((*self._order, *presets)))

    def _claim(self, team: TeamPreset, member: Member) -> tuple[str, str]:
        """The one that the team last used if that is unchanged, else its own, else a new one."""
        last = self._unclaimed.get(self._last_used.get((team.id, member.role)) or "")
        own = (preset for preset in self._unclaimed.values() if (preset.team, preset.role) == (team.id, member.role))
        if claimed := last if last and _content(last) == _content(member) else next(own, None):
            del self._unclaimed[claimed.id]
            return claimed.id, claimed.team
        stem = f"paoding-role-{member.role}" + team.id.removeprefix(GLOBAL_ID).replace("-", "--", 1)
        taken = {*self._order, *(preset.id for preset in self._in_use.values())}
        candidates = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
        return next(preset_id for preset_id in candidates if preset_id not in taken), team.id
