"""Roster + hosts -> the text of preset directories and of patch rows. Nothing here touches the home."""

from collections.abc import Iterator
from pathlib import Path

from paoding.base import yamlwrite
from paoding.base.yamltree import Js
from paoding.generate.compose import Composer, fork_provider
from paoding.generate.roster import GLOBAL_ID, RolePreset, Roster, TeamPreset
from paoding.generate.wording import hook
from paoding.host.generations import GENERATIONS
from paoding.host.home import Home
from paoding.host.installs import Host, Hosts
from paoding.host.layers import Row

COMPOSITION, METADATA = "agent.cordis.yml", "preset.yml"
DESKTOP_ROW_PREFIX = "paoding-desktop-"

# A guard that throws stops an old host from booting, hence the catch. The registry is missing from hosts that
# keep presets in directories and from profiles that have no presets.
_HAS_REGISTRY = (
    "[...ctx.get('loader').entries()]"
    ".some(e => e.options.id === 'agent-preset-registry' && e.options.disabled !== true)"
)
_IS_DESKTOP = "/^desktop$/i.test(ctx.get('profileContext').name)"


def header(preset_id: str) -> str:
    return f"# Paoding Desktop generates preset {preset_id} from dsh-paoding.config.yml. Edits here are undone.\n"


def directories(roster: Roster, hosts: Hosts, home: Home) -> dict[Path, bytes]:
    """Written for every host: they serve at once after a downgrade, and the npm plugin drops a row that has none."""
    older = (host.generation for host in hosts if host.generation.presets == "directories")
    hook_name, hook_code = hook()
    composer = Composer(next(older, GENERATIONS[0]), None, f"./{hook_name}", roster.short_wording)
    files = {}
    for team in roster.teams:
        folder = home.presets_dir / team.id
        files[folder / hook_name] = hook_code
        files[folder / METADATA] = (header(team.id) + yamlwrite.block(listing(team))).encode()
        files[folder / COMPOSITION] = (header(team.id) + yamlwrite.block(composer.team(team))).encode()
    return files


def patch_entries(roster: Roster, hosts: Hosts, home: Home) -> dict[str, str]:
    """One `- insert:` entry for each row, by row id."""
    if roster.layer == "profile":
        served = [(hosts.of(home.profile(roster.profile)), "", "")]
    elif hosts.cli.version == hosts.desktop.version:
        served = [(hosts.cli, "", "")]
    else:
        served = [(hosts.cli, "", f" && !{_IS_DESKTOP}"), (hosts.desktop, DESKTOP_ROW_PREFIX, f" && {_IS_DESKTOP}")]
    entries = {}
    for host, prefix, condition in served:
        if host.generation.presets == "rows":
            guard = Js(f"(() => {{ try {{ return !({_HAS_REGISTRY}{condition}) }} catch {{ return true }} }})()")
            for row in _rows(roster, host, (home.own_dir / hook()[0]).as_uri()):
                guarded = {"id": prefix + row["id"], "name": row["name"], "disabled": guard, "config": row["config"]}
                entries[guarded["id"]] = yamlwrite.block([{"insert": [guarded]}])
    return entries


def row_ids(roster: Roster) -> set[str]:
    """Every id that this roster's rows have on any host."""
    ids = [*map(_row_id, roster), *map(fork_provider, roster.forks)]
    return {prefix + row_id for row_id in ids for prefix in ("", DESKTOP_ROW_PREFIX)}


def listing(preset: TeamPreset | RolePreset) -> dict[str, str | int]:
    """How a preset appears in DSH's picker. It is in both languages, so that the locale never changes a row."""
    if isinstance(preset, TeamPreset):
        name, order = preset.name, 5
        about = "主 agent 委派给 (delegates to): " + (", ".join(member.role for member in preset.members) or "-")
        about += f" · {preset.workspace}" if preset.workspace else ""
    else:
        name, order = f"角色 (Role)·{preset.title}" + preset.team.removeprefix(GLOBAL_ID).replace("-", "·", 1), 100
        about = "由编排模式调用，无需选择。Orchestrator calls this role; there is no need to pick it."
    if preset.retired:
        name, order = f"已退役 (Retired)·{name}", order + 50
        about = "已从配置中移除，仅供恢复旧会话。No longer in the config; kept so that saved conversations resume."
    return {"name": name, "description": about, "order": order}


def _row_id(preset: TeamPreset | RolePreset) -> str:
    # The npm plugin deletes a `preset-` row that has no directory, and role presets have none.
    return f"preset-{preset.id}" if isinstance(preset, TeamPreset) else preset.id


def _rows(roster: Roster, host: Host, hook_url: str) -> Iterator[Row]:
    composer = Composer(host.generation, host.standard_rows, hook_url, roster.short_wording)

    def row(preset: TeamPreset | RolePreset, plugins: list[Row]) -> Row:
        config = {"id": preset.id, **listing(preset), "plugins": plugins}
        return {"id": _row_id(preset), "name": "@deepseek-ai/dsh-agent-preset", "config": config}

    if host.generation.roles == "presets":
        for name in map(fork_provider, roster.forks):
            yield {"id": name, "name": "@deepseek-ai/dsh-subagent-fork-in-process", "config": {"providerName": name}}
        yield from (row(role, composer.role(role)) for role in roster.roles)
    yield from (row(team, composer.team(team)) for team in roster.teams)
