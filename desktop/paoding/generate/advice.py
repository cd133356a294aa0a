"""Settings that are valid but will not do what they say on this machine's hosts."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from paoding.base.errors import Problem
from paoding.base.i18n import _
from paoding.host.installs import Hosts
from paoding.team import tools
from paoding.team.model import Config, Team
from paoding.team.parse import workspace_path


def advise(config: Config, path: Path, hosts: Hosts, servers: Collection[str]) -> Iterator[Problem]:
    folders: set[Path] = set()
    for team in config.teams:
        for subject, message in (*_on_workspace(team, folders), *_on_servers(team, servers), *_on_roles(team, hosts)):
            yield Problem.at(path, message, team.lines.get(subject))


def _on_workspace(team: Team, earlier: set[Path]) -> Iterator[tuple[str, str]]:
    if team.workspace:
        folder = workspace_path(team.workspace)
        if folder in earlier:
            yield (
                "",
                _('An earlier workspace is the same folder as "{key}". Each has a preset.').format(key=team.workspace),
            )
        elif not (folder.is_absolute() and os.path.isdir(folder)):  # noqa: PTH112 - Path.is_dir can raise
            yield "", _('There is no folder "{key}". Its preset is made all the same.').format(key=team.workspace)
        earlier.add(folder)


def _on_servers(team: Team, servers: Collection[str]) -> Iterator[tuple[str, str]]:
    named = (*team.extra, *(tool for role in team.roles for tool in role.tools or ()))
    first_mention = {tools.mcp_server(tool): tool for tool in reversed(named)}
    for server, tool in first_mention.items():
        if server and not any(tools.grants([server], enabled) for enabled in servers):
            message = _('No patch file enables an MCP server "{server}". Its tools appear once DSH runs one.')
            yield tool, message.format(server=server)


def _on_roles(team: Team, hosts: Hosts) -> Iterator[tuple[str, str]]:
    keys = {role.key for role in team.roles}
    for role in team.roles:
        allowed = tools.role_tools(role)
        if team.role_skills.get(role.key) and not (tools.grants(allowed, "skill") or tools.grants(allowed, "read")):
            message = _('Role "{role}" has neither the skill nor the read tool, so it cannot open its skills.')
            yield f"{role.key}.tools", message.format(role=role.key)
        for host in hosts:
            if role.background_mode == "one-shot" and not host.generation.has_background_mode:
                message = _("DSH {version} ignores background_mode: it runs every role as continuable.")
                yield f"{role.key}.background_mode", message.format(version=host.version)
            if host.generation.roles == "presets" and keys & set(allowed):
                message = _('On DSH {version} one role cannot delegate to another, so "{role}" will not.')
                yield f"{role.key}.tools", message.format(version=host.version, role=role.key)
