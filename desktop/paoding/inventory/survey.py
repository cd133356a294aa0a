"""The part of the inventory that files can tell. It starts no server."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import dig, read_bytes, read_json_or_empty, read_text
from paoding.host.generations import Generation
from paoding.host.home import Home, Profile
from paoding.host.installs import Hosts
from paoding.host.layers import Row
from paoding.host.skills import find_skill, skill_roots
from paoding.inventory import builtin, servers
from paoding.inventory.answers import remembered
from paoding.inventory.model import Inventory, Model, Provider, Skill, SkillRoot, Tool, ToolGroup, Workspace
from paoding.inventory.rows import profile_rows
from paoding.inventory.servers import Server
from paoding.team.parse import parse_config, workspace_path
from paoding.team.tools import LINK_TOOLS


def survey(
    home: Home, hosts: Hosts, workspaces: Iterable[str] = (), *, force: bool = False
) -> tuple[Inventory, list[Server]]:
    """The inventory, and the servers to ask: those whose groups are loading."""
    problems: list[Problem] = []
    found: dict[str, Server | ToolGroup] = {}
    settings: list[dict[str, Any]] = []
    providers: dict[str, Provider] = {}
    of_link: dict[str, Tool] = {}
    profiles = _profiles(home)
    for profile in profiles:
        rows, generation = profile_rows(home, profile, problems), hosts.of(profile).generation
        for server in servers.enabled_servers(rows):
            found.setdefault(server.name if isinstance(server, Server) else server.server, server)
        of_link |= {tool.name: tool for tool in _link_tools(rows)}
        settings.append(_model_settings(home, rows, generation, problems))
        for provider in _providers(settings[-1], generation):
            providers.setdefault(provider.id, provider)
    groups = [remembered(one, force=force) if isinstance(one, Server) else one for one in found.values()]
    own = builtin.tools(hosts.of(profiles[0]).generation, has_mcp_servers=bool(groups))
    if of_link:
        groups.append(ToolGroup("plugins", tools=tuple(of_link.values())))
    inventory = Inventory(
        groups=(ToolGroup("dsh", tools=own), *groups),
        skill_roots=tuple(root for root in _skill_roots(home, workspaces, problems) if root.skills),
        providers=tuple(providers.values()),
        workspaces=tuple(_workspaces(home)),
        default_provider=_text(dig(settings[0], "agent-default-model", "provider")) or builtin.PROVIDER,
        default_model=_text(dig(settings[0], "agent-default-model", "model")) or builtin.DEFAULT_MODEL,
        problems=tuple(dict.fromkeys(problems)),
        loaded=True,
    )
    due = (found[group.server] for group in groups if group.loading)
    return inventory, [server for server in due if isinstance(server, Server)]


def completed(inventory: Inventory, answers: Iterable[ToolGroup]) -> Inventory:
    return reduce(Inventory.with_group, answers, inventory)


def _profiles(home: Home) -> list[Profile]:
    """The one that the config names, and DSH Desktop's."""
    name = "web"
    with contextlib.suppress(PaodingError):
        name = parse_config(read_bytes(home.config, yamltree.MAX_MB) or b"", home.config).profile
    desktop = [profile for profile in home.profiles() if profile.is_desktop]
    named = home.profile(name)
    return desktop if desktop and not named.directory.is_dir() else list(dict.fromkeys((named, *desktop)))


def _link_tools(rows: list[Row]) -> Iterator[Tool]:
    """The bridge's row holds their whole schemas, so their cost is known while DSH is not running."""
    for row in rows:
        listed = dig(row, "config", "tools")
        for tool in listed if isinstance(listed, list) else ():
            if dig(tool, "name") in LINK_TOOLS:
                yield Tool.measured(tool["name"], _text(tool.get("description")), tool.get("parameters"))


def _model_settings(home: Home, rows: list[Row], generation: Generation, problems: list[Problem]) -> dict[str, Any]:
    settings = {str(row.get("id")): row.get("config") for row in rows}
    if generation.presets == "directories":
        path = home.legacy_settings
        try:
            saved = yamltree.parse(read_text(path), path)
            settings |= {key: node.plain() for key, node in saved.mapping.items()}
        except PaodingError as error:
            problems += error.problems
    return settings


def _providers(settings: dict[str, Any], generation: Generation) -> Iterator[Provider]:
    listed = _models(dig(settings, "llm-deepseek", "models"), builtin.models(generation)[0].efforts)
    yield Provider(builtin.PROVIDER, "DeepSeek", listed or builtin.models(generation))
    custom = dig(settings, "llm-pi-ai", "providers")
    for name, config in custom.items() if isinstance(custom, dict) else ():
        yield Provider(name, _text(dig(config, "displayName")), _models(dig(config, "models")))


def _models(listed: Any, usual_efforts: tuple[str, ...] = ()) -> tuple[Model, ...]:
    models = []
    for model in listed if isinstance(listed, list) else ():
        if model_id := _text(dig(model, "id")):
            efforts = model.get("reasoningEfforts")
            offered = tuple(efforts) if isinstance(efforts, dict) else ("off",) if efforts is False else usual_efforts
            models.append(Model(model_id, _text(model.get("name")), offered))
    return tuple(models)


def _workspaces(home: Home) -> Iterator[Workspace]:
    stored = read_json_or_empty(home.root / "storages" / "workspace.json")
    table, order = dig(stored, "tables", "workspaces"), dig(stored, "global", "workspaceIds")
    if isinstance(table, dict):
        for key in dict.fromkeys((*map(str, order if isinstance(order, list) else ()), *table)):
            if path := _text(dig(table, key, "path")):
                yield Workspace(path, _text(dig(table, key, "title")))


def _skill_roots(home: Home, workspaces: Iterable[str], problems: list[Problem]) -> Iterator[SkillRoot]:
    shared = skill_roots(home, None)
    for workspace in dict.fromkeys(workspaces):
        for root in skill_roots(home, workspace_path(workspace)):
            if root not in shared:
                yield SkillRoot(str(root), workspace, tuple(_skills(root, problems)))
    yield from (SkillRoot(str(root), None, tuple(_skills(root, problems))) for root in shared)


def _skills(root: Path, problems: list[Problem]) -> Iterator[Skill]:
    """Each is looked up as the generator will look it up, so whatever is listed can be chosen."""
    try:
        names = sorted({name.removesuffix(".md") for name in os.listdir(root)})  # noqa: PTH208
    except (OSError, ValueError):
        return
    for name in names:
        try:
            skill = find_skill(name, [root], lambda path: read_bytes(path, yamltree.MAX_MB))
        except PaodingError as error:
            problems += error.problems
        else:
            if skill and skill.body:
                yield Skill(skill.name, skill.description, str(skill.path))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
