"""The config file's bytes -> a checked `Config`, or every error at once."""

import os
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode, require_size
from paoding.base.i18n import _
from paoding.base.yamltree import Node
from paoding.team import tools
from paoding.team.fields import Fields, fold, has_wide_comma
from paoding.team.model import CONFIGURABLE_ROLES, EFFORTS, Config, Role, Team

MAX_PRESETS = 200
TEAM_KEYS = (
    "main_agent_display_name",
    "main_agent_extra",
    "main_agent_remove",
    "main_agent_skills",
    "main_agent_skills_inline",
    "main_agent_persona_extra",
    "roles",
    "roles_remove",
    "skills",
)
TOP_KEYS = ("profile", "patch_layer", "short_wording", "workspaces", *TEAM_KEYS)
ROLE_KEYS = ("name", "persona", "tools", "model", "provider", "reasoning_effort", "start_mode", "background_mode")
# The npm plugin wrote or once read these.
_OLD_TEAM_KEYS, _OLD_ROLE_KEYS = ("has_main_agent_extra", "main_agent_name"), ("persona_base",)
_EFFORTS_OF_OTHER_PROVIDERS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
NAME_LIMIT, REFERENCE_LIMIT = 60, 120


class EmptyConfigError(PaodingError):
    """The file is gone or says nothing. Restoring or resetting it is the cure."""


class RefusedConfigError(PaodingError):
    """Its warnings come along, since one is often the cause of an error: `tool:` leaves a role with no `tools`."""

    def __init__(self, fields: Fields) -> None:
        super().__init__(*_by_line(fields.errors))
        self.warnings = _by_line(fields.warnings)


@lru_cache(maxsize=2)
def parse_config(data: bytes, path: Path) -> Config:
    require_size(len(data), yamltree.MAX_MB, path)
    root = yamltree.parse(text := decode(data, path), path)
    if root.value is None:
        raise EmptyConfigError(Problem.at(path, _('The config is empty: it must hold "key: value" lines.'), 1))
    if not isinstance(root.value, dict):
        raise PaodingError(Problem.at(path, _('The config must be a mapping of "key: value" lines.'), root.line))
    fields = Fields(path, text)
    top = fields.section(root, (*TOP_KEYS, *_OLD_TEAM_KEYS))
    teams = (_TeamReader(fields, top).read(root), *_workspaces(fields, top.get("workspaces")))
    profile = _profile(fields, top.get("profile"))
    layer = fields.choice("patch_layer", top.get("patch_layer"), ("home", "profile"))
    short_wording = fields.switch("short_wording", top.get("short_wording"), default=True)
    if fields.errors:
        raise RefusedConfigError(fields)
    return Config(teams, profile, layer, short_wording, _by_line(fields.warnings))  # type: ignore[arg-type]


def workspace_path(key: str) -> Path:
    return Path(os.path.normpath(os.path.expanduser(key)))  # noqa: PTH111 - Path.expanduser raises on ~nobody


def too_many_presets(count: int) -> str:
    return _("This makes {count} presets, over the limit of {limit}: DSH loads every one at each start.").format(
        count=count, limit=MAX_PRESETS
    )


def _by_line(problems: list[Problem]) -> tuple[Problem, ...]:
    # An alias repeats its faults wherever it is used.
    return tuple(sorted(dict.fromkeys(problems), key=lambda problem: problem.line or 0))


def _profile(fields: Fields, node: Node | None) -> str:
    name = (fields.text("profile", node) or "").strip()
    if node and name and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
        fields.warn(node, _('"{name}" cannot be the name of a profile, so "web" is used.').format(name=name))
        return "web"
    return name or "web"


def _workspaces(fields: Fields, node: Node | None) -> list[Team]:
    entries = fields.entries("workspaces", node)
    if node and len(entries) >= MAX_PRESETS:
        fields.refuse(node, too_many_presets(len(entries) + 1))
        return []
    teams, seen = [], dict[str, Node]()
    for written, entry in entries.items():
        key = written.strip()
        if not key or not key.isprintable():
            fields.warn(entry, _("A workspace's key must be its folder. This entry is ignored."))
        elif not isinstance(entry.value, dict):
            message = _('Workspace "{key}" has no settings, and is ignored. For the default team, write {{}} after it.')
            fields.warn(entry, message.format(key=key))
        elif key in seen:
            fields.repeated(entry, key, seen[key])
        else:
            seen[key] = entry
            team = _TeamReader(fields, fields.section(entry, (*TEAM_KEYS, *_OLD_TEAM_KEYS))).read(entry)
            teams.append(replace(team, workspace=key))
    return teams


class _TeamReader:
    def __init__(self, fields: Fields, section: dict[str, Node]) -> None:
        self._fields, self._section = fields, section
        self._lines: dict[str, int] = {}
        self._role_keys = list(tools.default_team()["roles"])

    def read(self, node: Node) -> Team:
        fields, section = self._fields, self._section
        self._lines[""] = node.line
        if fields.text("main_agent_name", section.get("main_agent_name")):
            message = _("main_agent_name is no longer used. Write main_agent_display_name instead.")
            fields.warn(section["main_agent_name"], message)
        roles = self._roles()
        team = Team(
            roles,
            display_name=fields.label("main_agent_display_name", section.get("main_agent_display_name"), NAME_LIMIT),
            extra=self._extra(),
            skills=self._skills("main_agent_skills"),
            skills_inline=self._skills("main_agent_skills_inline"),
            persona_extra=fields.text("main_agent_persona_extra", section.get("main_agent_persona_extra")),
            role_skills=self._role_skills([role.key for role in roles]),
            lines=self._lines,
        )
        return self._with_removals(team)

    def _extra(self) -> tuple[str, ...]:
        flag = self._section.get("has_main_agent_extra")
        if flag and flag.value is not True:
            self._fields.warn(flag, _("has_main_agent_extra is not true, so main_agent_extra is ignored."))
            return ()
        return self._tool_list("main_agent_extra", self._section.get("main_agent_extra"))

    def _with_removals(self, team: Team) -> Team:
        fields, node = self._fields, self._section.get("main_agent_remove")
        allowed, _denied = tools.main_tools(team)
        removed = {
            tools.usual_spelling(name): item
            for name, item in fields.names("main_agent_remove", node, limits_tools=True).items()
        }
        for name, item in removed.items():
            could_match = tools.is_pattern(name) and any(
                tools.is_pattern(t) or tools.grants([name], t) for t in allowed
            )
            if not (could_match or tools.grants(allowed, name) or name in team.extra):
                message = _('The main agent has no tool "{name}" to remove.').format(name=name)
                fields.warn(item, fields.suggest(message, name, allowed))
        team = replace(team, remove=tuple(removed))
        if node and not tools.main_tools(team)[0]:
            fields.refuse(node, _("main_agent_remove leaves the main agent no tools."))
        return team

    def _roles(self) -> tuple[Role, ...]:
        fields = self._fields
        removed = self._removed_roles()
        entries: dict[str, Node] = {}
        for written, entry in fields.entries("roles", self._section.get("roles"), limits_tools=True).items():
            key = written.lower() if written.lower() in CONFIGURABLE_ROLES else written
            if key in entries:
                fields.repeated(entry, written, entries[key])
            elif key in removed:
                fields.warn(entry, _('Role "{role}" is in roles_remove, so its settings are ignored.').format(role=key))
            elif key in CONFIGURABLE_ROLES or self._is_free_name(key, entry):
                entries[key] = entry
        if len(entries) >= MAX_PRESETS:
            fields.refuse(self._section["roles"], too_many_presets(len(entries) + 1))
            entries = {}
        self._role_keys += [key for key in entries if key not in CONFIGURABLE_ROLES]
        kept = (key for key in self._role_keys if key not in removed)
        return tuple(self._role(key, entries[key]) if key in entries else Role(key) for key in kept)

    def _removed_roles(self) -> set[str]:
        names = self._fields.names("roles_remove", self._section.get("roles_remove"), limits_tools=True)
        for name, item in names.items():
            if fold(name) not in CONFIGURABLE_ROLES:
                message = _('roles_remove takes only {roles}, so "{name}" is ignored.')
                message = message.format(roles=", ".join(CONFIGURABLE_ROLES), name=name)
                self._fields.warn(item, self._fields.suggest(message, name, CONFIGURABLE_ROLES))
        return {fold(name) for name in names} & set(CONFIGURABLE_ROLES)

    def _is_free_name(self, key: str, entry: Node) -> bool:
        if tools.is_reserved(key):
            message = _('"{role}" is a reserved name, so a role of your own cannot have it.').format(role=key)
            self._fields.refuse(entry, self._fields.suggest(message, key, set(CONFIGURABLE_ROLES) & {fold(key)}))
        elif not re.fullmatch(r"[\w-]{1,64}", key, re.ASCII):
            message = _(
                'Role "{role}" needs a key of up to 64 letters (a-z), digits, _ or -. Put any other text in its name.'
            )
            self._fields.refuse(entry, message.format(role=key))
        else:
            return True
        return False

    def _role(self, key: str, entry: Node) -> Role:
        fields, errors_before = self._fields, len(self._fields.errors)
        fields.entries(f"roles.{key}", entry, limits_tools=True)
        section = fields.section(entry, (*ROLE_KEYS, *_OLD_ROLE_KEYS))
        self._lines |= {f"{key}.{setting}": node.line for setting, node in section.items()}
        listed = self._tool_list("tools", section.get("tools"), limits_tools=True)
        needs_list = "tools" in section or key not in CONFIGURABLE_ROLES
        if needs_list and not listed and len(fields.errors) == errors_before:
            message = _('Role "{role}" has no tools. List some, such as tools: [read, grep]').format(role=key)
            if key not in CONFIGURABLE_ROLES:
                message = fields.suggest(message, key, CONFIGURABLE_ROLES)
            fields.refuse(section.get("tools", entry), message)

        persona = fields.text("persona", section.get("persona"))
        if persona is not None and not persona.strip():
            fields.warn(section["persona"], _("persona is blank, so the default one is used."))
            persona = None
        start_mode = fields.choice("start_mode", section.get("start_mode"), ("fresh", "fork")) or "fresh"
        model = fields.label("model", section.get("model"), REFERENCE_LIMIT)
        provider = fields.label("provider", section.get("provider"), REFERENCE_LIMIT)
        if model and start_mode == "fork":
            fields.warn(section["model"], _("A fork runs on the main agent's model, so model is ignored."))
            model = provider = None
        elif provider and not model:
            fields.warn(section["provider"], _("provider is ignored unless model is set too."))
            provider = None
        efforts = EFFORTS if provider in (None, "deepseek-official") else _EFFORTS_OF_OTHER_PROVIDERS
        return Role(
            key,
            name=fields.label("name", section.get("name"), NAME_LIMIT),
            persona=persona,
            tools=listed or None,
            model=model,
            provider=provider,
            reasoning_effort=fields.choice("reasoning_effort", section.get("reasoning_effort"), efforts),
            start_mode=start_mode,  # type: ignore[arg-type]
            background_mode=fields.choice(
                "background_mode", section.get("background_mode"), ("one-shot", "continuable")
            ),
        )

    def _tool_list(self, key: str, node: Node | None, *, limits_tools: bool = False) -> tuple[str, ...]:
        known = [*tools.host_tools(), *self._role_keys]
        listed = {
            tools.usual_spelling(name): item
            for name, item in self._fields.names(key, node, limits_tools=limits_tools).items()
        }
        for name, item in listed.items():
            self._lines.setdefault(name, item.line)
            is_known = name in known or (tools.is_pattern(name) and any(tools.grants([name], tool) for tool in known))
            if has_wide_comma(name) or not (is_known or name.startswith(("mcp__", "mcp*", "*"))):
                message = _('"{name}" is none of DSH\'s own tools, so it works only if a plugin provides it.')
                self._fields.warn(item, self._fields.suggest(message.format(name=name), name, known))
        return tuple(listed)

    def _skills(self, key: str) -> tuple[str, ...]:
        names = self._fields.names(key, self._section.get(key))
        for name, item in names.items():
            self._lines.setdefault(name, item.line)
        return tuple(names)

    def _role_skills(self, roles: list[str]) -> dict[str, tuple[str, ...]]:
        fields, by_role = self._fields, dict[str, list[str]]()
        for skill, entry in fields.entries("skills", self._section.get("skills")).items():
            self._lines.setdefault(skill, entry.line)
            for written, item in fields.names(skill, entry).items():
                role = tools.usual_spelling(written)
                if role in roles:
                    by_role.setdefault(role, []).append(skill)
                else:
                    message = _('There is no role "{role}" to give the skill "{skill}" to.').format(
                        role=role, skill=skill
                    )
                    fields.warn(item, fields.suggest(message, role, roles))
        return {role: tuple(sorted(skills)) for role, skills in by_role.items()}
