"""Living with dsh-paoding, the npm plugin that this app replaces, and taking over what it left."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from paoding.base import yamltree, yamlwrite
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode
from paoding.base.i18n import _
from paoding.generate import overrides
from paoding.generate.block import NPM_PLUGIN_HOOK_ROW_ID, Block
from paoding.generate.draft import Draft
from paoding.generate.roster import GLOBAL_ID, TeamPreset
from paoding.host import layers
from paoding.host.home import Home, Profile
from paoding.host.installs import Hosts
from paoding.team.tools import grants

PACKAGE, ROW_ID = "dsh-paoding", "paoding-config-ui"
MARKER = ".generator-version"
FILES = ("restrict.mjs", "role-restrict.mjs", "delegation-labels.mjs", MARKER)
# The plugin listed these for roles, but DSH answers a child's call with an error.
_NEVER_WORKED_IN_A_ROLE = ("ask_user_question", "get_goal", "create_goal", "update_goal")


def enabled_in(draft: Draft, home: Home) -> list[Profile]:
    return [profile for profile in home.profiles() if _is_enabled(draft, home, profile)]


def marker(draft: Draft, home: Home, hosts: Hosts, preferred: str) -> dict[Path, bytes]:
    """At each start the plugin overwrites our presets, unless this file names its version and the host's shape."""
    for profile in sorted(enabled_in(draft, home), key=lambda profile: profile.name != preferred):
        path = profile.directory / "node_modules" / PACKAGE / "package.json"
        if version := _manifest(draft, path).get("version"):
            generation = hosts.of(profile).generation
            track = "declarative" if generation.presets == "rows" else "directory"
            roles = "agent-preset" if generation.roles == "presets" else "inline"
            return {
                home.presets_dir / GLOBAL_ID / MARKER: f"{version}\n{track}\n{generation.workflow}\n{roles}\n".encode()
            }
    return {}


def switch_off(draft: Draft, home: Home) -> list[Profile]:
    """By a patch entry: an old host's `dsh plugin` would put a dropped bundle straight back."""
    profiles = enabled_in(draft, home)
    for profile in profiles:
        patch = overrides.with_override(draft.patch(profile.patch), {"id": ROW_ID, "disabled": True})
        draft.write(profile.patch, patch.to_bytes())
    return profiles


def lost_tools(composition: bytes, path: Path, team: TeamPreset, config: Path) -> Iterator[Problem]:
    """What each agent had under the plugin and lacks now: it added tools that the config never named."""
    try:
        rows = layers.compose([], [row.plain() for row in yamltree.parse(decode(composition, path), path).sequence])
    except PaodingError:
        return
    had = dict(_allow_lists(rows))
    prefix = f"workspaces.{team.workspace}." if team.workspace else ""
    if lost := [tool for tool in had.pop("", ()) if not grants(team.allow, tool)]:
        message = _("Under the npm plugin, the main agent also had {tools}. To keep them, add them to {key}.")
        yield Problem.at(config, message.format(tools=", ".join(lost), key=f"{prefix}main_agent_extra"))
    for member in team.members:
        lost = [
            tool for tool in had.get(member.role, ()) if not grants((*member.tools, *_NEVER_WORKED_IN_A_ROLE), tool)
        ]
        if lost:
            message = _('Under the npm plugin, "{role}" also had {tools}. To keep them, write {key}: {all_tools}')
            key, all_tools = f"{prefix}roles.{member.role}.tools", yamlwrite.flow([*member.tools, *lost])
            yield Problem.at(
                config, message.format(role=member.role, tools=", ".join(lost), key=key, all_tools=all_tools)
            )


def _allow_lists(rows: list[layers.Row]) -> Iterator[tuple[str, list[str]]]:
    """By role; the main agent's is under ""."""
    for row in rows:
        with contextlib.suppress(KeyError, TypeError):
            config = row["config"]
            if row["id"] == NPM_PLUGIN_HOOK_ROW_ID:
                yield "", [*map(str, config["allow"])]
            elif "toolFilter" in config:
                yield config["toolName"], [*map(str, config["toolFilter"]["allow"])]
            elif str(row["id"]).startswith("paoding-role-"):
                limit = {plugin["id"]: plugin for plugin in config["plugins"]}["role-restrict"]
                yield row["id"].removeprefix("paoding-role-"), [*map(str, limit["config"]["allow"])]


def _is_enabled(draft: Draft, home: Home, profile: Profile) -> bool:
    try:
        if PACKAGE not in _manifest(draft, profile.manifest)["dsh"]["profile"]["bundles"]:
            return False
        patches = (Block(draft.patch(path), ()).others(()) for path in (profile.patch, home.patch))
        rows = layers.compose(
            [entry for patch in patches for entry in patch.entries], [{"id": ROW_ID, "name": PACKAGE}]
        )
    except (KeyError, TypeError):
        return False
    except PaodingError:  # a patch file that does not parse can still show that we switched it off
        return not overrides.marks_of(draft.patch(profile.patch), ROW_ID)
    return any(row.get("id") == ROW_ID for row in rows)


def _manifest(draft: Draft, path: Path) -> dict[str, Any]:
    try:
        return msgspec.json.decode(decode(draft.read(path) or b"{}", path), type=dict[str, Any])
    except (msgspec.MsgspecError, PaodingError):
        return {}
