"""Working out, without writing anything, what the home should hold."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from paoding.base import yamltree
from paoding.base.bundled import PRESETS
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import MEGABYTE, read_bytes
from paoding.base.i18n import _, language, sentences
from paoding.generate import defaults, ids, npm_plugin, overrides, render
from paoding.generate.advice import advise
from paoding.generate.draft import Draft
from paoding.generate.output import Output, digest
from paoding.generate.resolve import resolve_team
from paoding.generate.roster import (
    FORMAT,
    GLOBAL_ID,
    Ledger,
    Roster,
    TeamPreset,
    decode_ledger,
    ledger_path,
    spare_ledger_path,
)
from paoding.generate.summary import summarise
from paoding.host import layers
from paoding.host.home import Home, Profile
from paoding.host.installs import Host, Hosts
from paoding.team.model import Config
from paoding.team.parse import MAX_PRESETS, EmptyConfigError, RefusedConfigError, parse_config, too_many_presets
from paoding.team.tools import default_team

_MAX_PERSONAS_MB = 8
_MADE_BY_DSH = ("web", "desktop")  # profiles that appear at their first start


def starter_config() -> bytes:
    return (PRESETS / ("starter.zh_CN.yml" if language() == "zh_CN" else "starter.yml")).read_bytes()


@dataclass
class Plan:
    """Each method adds its edits to `draft`. A bad config goes into `errors`, and the last roster stays."""

    draft: Draft
    home: Home
    hosts: Hosts
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    broken_patches: list[Problem] = field(default_factory=list)  # they stop DSH, not the plan
    summary: list[str] = field(default_factory=list)
    config: bytes | None = None  # once it has proved good
    config_is_empty: bool = False
    takes_over: bool = False  # from the npm plugin
    wants_something_new: bool = False  # as opposed to putting back what was there

    def __post_init__(self) -> None:
        path = ledger_path(self.home)
        self.ledger = decode_ledger(self.draft.original(path), path) or Ledger()
        self.roster = self.ledger.roster
        self.output = Output(self.draft, self.home, self.hosts, self.ledger)
        self.warnings += self.hosts.warnings

    def apply(self, deleted: Collection[str] = ()) -> None:
        try:
            self.roster = self._roster_from_config(_without(self.roster, deleted))
        except PaodingError as error:
            self.errors += error.problems
            self.warnings += error.warnings if isinstance(error, RefusedConfigError) else ()
            self.config_is_empty = isinstance(error, EmptyConfigError)
            if not self.roster.teams:
                return
        self.roster = _without(self.roster, deleted)  # also those that only this config has retired
        self.summary += summarise(self.ledger.roster, self.roster)
        to_carry = self._defaults_to_carry()
        self.output.become(self.roster)
        for profile, preset in to_carry:
            defaults.set_default(self.draft, self.home, profile, self.hosts.of(profile), preset)
        self._write_ledger()

    def make_default(self) -> None:
        for profile in self.default_profiles():
            if self._is_missing(profile):
                raise PaodingError(_('DSH has no profile "{name}" yet.').format(name=profile.name))
            defaults.set_default(self.draft, self.home, profile, self.hosts.of(profile), GLOBAL_ID)

    def is_default(self) -> bool:
        return all(
            defaults.current_default(self.draft, self.home, profile, self.hosts.of(profile)) == GLOBAL_ID
            for profile in self.default_profiles()
        )

    def default_profiles(self) -> list[Profile]:
        desktop = [profile for profile in self.home.profiles() if profile.is_desktop and self.roster.layer == "home"]
        return list(dict.fromkeys((self.home.profile(self.roster.profile), *desktop)))

    def uninstall(self) -> None:
        if not self.roster.teams:  # the ledger is gone, so go by what the files themselves show
            names = (path.name for path in self.home.presets_dir.glob(f"{GLOBAL_ID}*"))
            if not (folders := list(filter(self.output.is_ours, names))):
                return  # any rows here are still the npm plugin's
            teams = (TeamPreset(team, "", "", (), ()) for team in {*self._generated_teams(), *folders})
            self.output = Output(self.draft, self.home, self.hosts, Ledger(roster=Roster(tuple(teams))))
        self.roster = Roster()
        self.output.become(self.roster)
        for profile in self.home.profiles():
            patch = self.draft.patch(profile.patch)
            if (restored := overrides.without_override(patch, npm_plugin.ROW_ID)) != patch:
                self.draft.write_patch(restored)
        self.draft.write(ledger_path(self.home), None)
        self._note_backups()

    def _read_config(self) -> tuple[bytes, Config]:
        path = self.home.config
        data = self.draft.read(path, yamltree.MAX_MB)
        if data is None:
            if self.roster.teams or path.is_symlink():
                raise EmptyConfigError(Problem.at(path, _("The config file is missing.")))
            data = starter_config()
            self.draft.write(path, data)
        return data, parse_config(data, path)

    def _roster_from_config(self, earlier: Roster) -> Roster:
        data, config = self._read_config()
        if self.output.is_foreign(GLOBAL_ID):
            message = _('You have a preset of your own with the id "{id}", which the team needs. Rename yours.')
            raise PaodingError(Problem.at(self.home.root, message.format(id=GLOBAL_ID)))
        warnings = list(config.warnings)
        keys = [team.workspace for team in config.teams if team.workspace]
        recorded = self._spare_teams() if not self.ledger.roster.teams else earlier.teams
        team_ids = {"": GLOBAL_ID, **ids.workspace_ids(keys, recorded, self.output.is_foreign)}
        live = self._resolve(config, team_ids, warnings)
        # A row with no record, which the npm plugin left or a lost ledger forgot, must stay resumable too.
        known = {*team_ids.values(), *self.ledger.roster.ids}
        strays = [self._stray(team, recorded, warnings) for team in self._generated_teams() if team not in known]
        roster = ids.next_roster(live, replace(earlier, teams=(*earlier.teams, *strays)))
        if len(roster.ids) > MAX_PRESETS:
            retired = sum(preset.retired for preset in roster)
            hint = _("{n} of them are retired; `paoding prune` deletes those.").format(n=retired) if retired else ""
            raise PaodingError(Problem.at(self.home.config, sentences(too_many_presets(len(roster.ids)), hint)))
        layer = config.patch_layer or self._automatic_layer()
        profile = self.home.profile_called(config.profile, _MADE_BY_DSH) or config.profile
        roster = replace(roster, profile=profile, layer=layer, short_wording=config.short_wording)

        warnings += advise(config, self.home.config, self.hosts, self._mcp_servers(roster, warnings))
        self.warnings += sorted(dict.fromkeys(warnings), key=lambda problem: (problem.path, problem.line or 0))
        self.config = data
        return roster

    def _spare_teams(self) -> tuple[TeamPreset, ...]:
        path = spare_ledger_path(self.home)
        spare = decode_ledger(read_bytes(path), path) or Ledger()
        return tuple(team for team in spare.roster.teams if not self.output.is_foreign(team.id))

    def _stray(self, preset_id: str, recorded: Collection[TeamPreset], warnings: list[Problem]) -> TeamPreset:
        if known := next((team for team in recorded if team.id == preset_id), None):
            return known
        message = _('Preset "{id}" is not in the config. It is retired, and its conversations can now only read files.')
        warnings.append(Problem.at(self.home.config, message.format(id=preset_id)))
        return TeamPreset(preset_id, preset_id, default_team()["retired_persona"], ("read",), ())

    def _is_missing(self, profile: Profile) -> bool:
        return profile.name not in _MADE_BY_DSH and self.draft.read(profile.manifest) is None

    def _resolve(self, config: Config, team_ids: dict[str, str], warnings: list[Problem]) -> list[TeamPreset]:
        teams, persona_bytes = [], 0
        for team in config.teams:
            teams.append(resolve_team(team, team_ids[team.workspace or ""], self.home, self.draft, warnings))
            persona_bytes += sum(
                len(text.encode()) for text in (teams[-1].persona, *(m.persona for m in teams[-1].members))
            )
            if persona_bytes > _MAX_PERSONAS_MB * MEGABYTE:  # each team that inlines a skill holds a copy of it
                message = _("With their skills, the personas of all teams are over the limit of {n} MB.")
                raise PaodingError(Problem.at(self.home.config, message.format(n=_MAX_PERSONAS_MB)))
        return teams

    def _automatic_layer(self) -> Literal["home", "profile"]:
        # Android wrappers of DSH rewrite the home patch, and have turned it into invalid YAML.
        on_android = self.home.root.as_posix().startswith(("/data/user/", "/data/data/"))
        chosen = os.environ.get("DSH_PAODING_PATCH_LAYER", "").lower()
        return "profile" if chosen == "profile" or (on_android and chosen != "home") else "home"

    def _generated_teams(self) -> list[str]:
        return list(dict.fromkeys(team for block in self.output.blocks.values() for team in block.generated_teams()))

    def _mcp_servers(self, roster: Roster, warnings: list[Problem]) -> set[str]:
        def entries(path: Path) -> list[yamltree.Node]:
            block = self.output.blocks.get(self.draft.name_of(path))
            try:
                return block.others(render.row_ids(roster)).entries if block else []
            except PaodingError as error:
                warnings.extend(error.problems)
                self.broken_patches += error.problems
                return []

        profile = self.home.profile(roster.profile)
        if self._is_missing(profile):
            message = _('DSH has no profile "{name}" yet.').format(name=profile.name)
            warnings.append(Problem.at(self.home.config, message))
        shared = entries(self.home.patch)
        patches = {profile.patch, *(other.patch for other in self.home.profiles() if other.is_desktop)}
        return {server for path in patches for server in layers.mcp_servers(layers.compose([*entries(path), *shared]))}

    def _defaults_to_carry(self) -> list[tuple[Profile, str]]:
        """Hosts with directories and hosts with rows keep the default in different files, and DSH does not move it."""
        if not self.ledger.versions:
            return []
        earlier = Hosts(Host(self.ledger.versions[0]), Host(self.ledger.versions[-1]))
        found = [
            (profile, defaults.current_default(self.draft, self.home, profile, earlier.of(profile)))
            for profile in self.default_profiles()
            if earlier.of(profile).generation.presets != self.hosts.of(profile).generation.presets
        ]
        return [
            (profile, preset) for profile, preset in found if preset and preset in {t.id for t in self.roster.teams}
        ]

    def _write_ledger(self) -> None:
        versions = self.hosts.versions
        if self.ledger.versions not in ((), versions):
            self.summary.append(
                _("Made the presets for DSH {version}").format(version=" / ".join(dict.fromkeys(versions)))
            )
        if self.output.repaired:
            names = ", ".join(dict.fromkeys(path.name for path in self.output.repaired))
            self.summary.append(_("Repaired {files}").format(files=names))
        config_digest = digest(self.config) if self.config else self.ledger.config_digest
        notes = self._takeover_notes() or (self.ledger.notes if config_digest == self.ledger.config_digest else ())
        self.warnings += notes
        ledger = Ledger(FORMAT, self.roster, versions, self.output.digests, config_digest, notes)
        self.wants_something_new = ledger != self.ledger
        if self.wants_something_new:
            # First, so that after a kill every id that reached the disk is on record.
            self.draft.write_first(ledger_path(self.home), ledger.encode())
        self._note_backups()

    def _takeover_notes(self) -> tuple[Problem, ...]:
        notes: list[Problem] = []
        for team in self.roster.teams:
            if not team.retired and self.output.is_from_npm_plugin(team.id):
                self.takes_over = True
                path = self.home.presets_dir / team.id / render.COMPOSITION
                notes += npm_plugin.lost_tools(self.draft.original(path) or b"", path, team, self.home.config)
        return tuple(notes)

    def _note_backups(self) -> None:
        if folder := self.output.write_backups():
            self.summary.append(_("Backed up what was there to {folder}").format(folder=folder))


def _without(roster: Roster, deleted: Collection[str]) -> Roster:
    """A role preset stays while any team still names it: DSH could not resume that team otherwise."""
    teams = tuple(team for team in roster.teams if not (team.retired and team.id in deleted))
    needed = {member.preset for team in teams for member in team.members}
    return replace(roster, teams=teams, roles=tuple(r for r in roster.roles if r.id in needed or r.id not in deleted))
