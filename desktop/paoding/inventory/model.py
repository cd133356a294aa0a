"""What DSH offers a team, as one frozen snapshot."""

import json
from collections.abc import Iterable
from typing import Literal

import msgspec

from paoding.base.errors import Problem
from paoding.base.i18n import _


class Tool(msgspec.Struct, frozen=True):
    name: str  # as the model sees it: mcp__server__tool for an MCP server's
    description: str = ""
    schema_bytes: int = 0  # 0: unknown

    @classmethod
    def measured(cls, name: str, description: str, parameters: object) -> "Tool":
        """With the size of the compact JSON that the model is sent for it."""
        sent = {"name": name, "description": description, "input_schema": parameters}
        text = json.dumps(sent, ensure_ascii=False, separators=(",", ":"), default=str)
        return cls(name, description, len(text.encode("utf-8", "replace")))


class ToolGroup(msgspec.Struct, frozen=True):
    kind: Literal["dsh", "mcp", "plugins"]
    server: str = ""  # an MCP server's name
    tools: tuple[Tool, ...] = ()  # while loading or after a failure, those last seen
    loading: bool = False
    failure: str = ""  # why it could not be asked

    @property
    def title(self) -> str:
        if self.kind == "mcp":
            return _("MCP server {name}").format(name=self.server)
        return _("DSH's own tools") if self.kind == "dsh" else _("Tools from plugins")


class Skill(msgspec.Struct, frozen=True):
    name: str
    description: str
    path: str


class SkillRoot(msgspec.Struct, frozen=True):
    path: str
    workspace: str | None  # as it was given; None: every team can use these
    skills: tuple[Skill, ...]


class Model(msgspec.Struct, frozen=True):
    id: str
    name: str = ""
    efforts: tuple[str, ...] = ()  # empty: unknown


class Provider(msgspec.Struct, frozen=True):
    id: str
    name: str = ""
    models: tuple[Model, ...] = ()  # empty: unknown


class Workspace(msgspec.Struct, frozen=True):
    path: str
    title: str = ""


class Inventory(msgspec.Struct, frozen=True):
    groups: tuple[ToolGroup, ...] = ()  # DSH's own, each MCP server, then plugins
    skill_roots: tuple[SkillRoot, ...] = ()  # those that hold a skill
    providers: tuple[Provider, ...] = ()
    workspaces: tuple[Workspace, ...] = ()  # DSH's own list, in its order
    default_provider: str = ""
    default_model: str = ""
    problems: tuple[Problem, ...] = ()  # files that could not be read
    loaded: bool = False  # the files have been read; MCP servers may still be loading
    live: bool = False  # a running host has said which tools it has

    @property
    def loading(self) -> bool:
        return not self.loaded or any(group.loading for group in self.groups)

    @property
    def tools(self) -> list[Tool]:
        return [tool for group in self.groups for tool in group.tools]

    def skills_for(self, workspace: str | None) -> list[SkillRoot]:
        """The roots that one team can use. Of two skills with one name, DSH takes the earlier."""
        return [root for root in self.skill_roots if root.workspace in (None, workspace)]

    def with_group(self, group: ToolGroup) -> "Inventory":
        groups = (group if (old.kind, old.server) == (group.kind, group.server) else old for old in self.groups)
        return msgspec.structs.replace(self, groups=tuple(groups))

    def with_live(self, tools: Iterable[Tool], providers: Iterable[Provider]) -> "Inventory":
        """A running host knows best, but its list may lack tools that only some presets mount, so none is dropped."""
        groups = {(group.kind, group.server): group for group in self.groups}
        home_of = {tool.name: key for key, group in groups.items() for tool in group.tools}
        found: dict[tuple[Literal["dsh", "mcp", "plugins"], str], dict[str, Tool]] = {}
        for tool in tools:
            found.setdefault(home_of.get(tool.name) or self._source_of(tool.name), {})[tool.name] = tool
        for key, live in found.items():
            known = {tool.name: tool for tool in groups[key].tools} if key in groups else {}
            known |= {name: tool for name, tool in live.items() if tool.schema_bytes or name not in known}
            groups[key] = ToolGroup(*key, tuple(known.values()))
        by_id = {provider.id: provider for provider in (*self.providers, *providers)}
        ordered = sorted(groups.values(), key=lambda group: ("dsh", "mcp", "plugins").index(group.kind))
        live_now = self.live or bool(found)
        return msgspec.structs.replace(self, groups=tuple(ordered), providers=tuple(by_id.values()), live=live_now)

    def _source_of(self, name: str) -> tuple[Literal["mcp", "plugins"], str]:
        if not name.startswith("mcp__"):
            return "plugins", ""
        # A server's own name may hold two underscores.
        servers = (group.server for group in self.groups if name.startswith(f"mcp__{group.server}__"))
        return "mcp", max(servers, key=len, default=name.split("__")[1])
