"""Tool names: DSH's own, wildcards, and the lists that each agent ends up with."""

import fnmatch
import hashlib
import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any

from paoding.base.bundled import preset_data
from paoding.team.fields import fold
from paoding.team.model import Role, Team

SHELLS = ("bash", "pwsh")
# The live link's. They exist only while switched on, so the main agent's list can always name them.
SWARM_TOOLS = ("swarm_run", "swarm_status", "swarm_control")
LINK_TOOLS = (*SWARM_TOOLS, "subagent_routed", "subagent_control")
SWARM_LABEL = "Swarm · "  # opens a slice's name in DSH


def default_team() -> Any:
    return preset_data("team.yml")


@cache
def host_tools() -> frozenset[str]:
    data = default_team()
    of_roles = (tool for role in data["roles"].values() for tool in role["tools"] if not tool.startswith("mcp__"))
    return frozenset((*data["main"]["tools"], *data["other_tools"], *of_roles, *LINK_TOOLS))


def default_tools(role: str) -> tuple[str, ...]:
    """A role of one's own has none."""
    return tuple(default_team()["roles"].get(role, {}).get("tools", ()))


def usual_spelling(name: str) -> str:
    """DSH's own tools and the built-in roles may be written in any letter case."""
    return name.lower() if _is_built_in(name.lower()) else name


def is_reserved(role: str) -> bool:
    """Whether a role of one's own cannot have this key, which is also its tool's name."""
    return _is_built_in(fold(role)) or fold(role) in ("true", "false", "null") or role.startswith("mcp__")


def _is_built_in(name: str) -> bool:
    return name in host_tools() or name in default_team()["roles"]


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def grants(allow: Iterable[str], tool: str) -> bool:
    """The same test that the hook makes inside the host."""
    return any(
        fnmatch.fnmatchcase(tool, name.replace("[", "[[]")) if is_pattern(name) else name == tool for name in allow
    )


def mcp_server(name: str) -> str | None:
    """The server, or the pattern of servers, that a tool name points to."""
    return name.split("__")[1] if name.startswith("mcp__") else None


def role_tools(role: Role) -> tuple[str, ...]:
    return _as_the_host_names_them(role.tools or default_team()["roles"][role.key]["tools"])


def main_tools(team: Team) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What the main agent is allowed, and the removals that a wildcard there could let back in."""
    removed = _as_the_host_names_them(team.remove)
    is_removed = _matcher(removed)
    listed = (*(role.key for role in team.roles), *default_team()["main"]["tools"], *team.extra)
    allow = tuple(name for name in _as_the_host_names_them(listed) if not is_removed(name))
    if allow:  # alone, they would hide that nothing else is left
        allow += tuple(name for name in LINK_TOOLS if name not in allow and not is_removed(name))
    patterns = list(filter(is_pattern, allow))
    return allow, tuple(name for name in removed if patterns and (is_pattern(name) or grants(patterns, name)))


def main_has(team: Team) -> Callable[[str], bool]:
    is_allowed, is_denied = map(_matcher, main_tools(team))
    return lambda tool: is_allowed(tool) and not is_denied(tool)


def granted(allow: Collection[str], names: Iterable[str]) -> set[str]:
    return set(filter(_matcher(allow), names))


def _matcher(names: Collection[str]) -> Callable[[str], bool]:
    """`grants`, made quick for hundreds of names."""
    exact, patterns = set(names), list(filter(is_pattern, names))
    return lambda tool: tool in exact or grants(patterns, tool)


def _as_the_host_names_them(names: Iterable[str]) -> tuple[str, ...]:
    # A host mounts bash or pwsh, never both, so either name means "the shell" and one config fits every system.
    spelled = (SHELLS if name in SHELLS else (registered_name(name),) for name in names)
    return tuple(dict.fromkeys(name for group in spelled for name in group))


def registered_name(name: str) -> str:
    """DSH renames an MCP tool whose name a model's API would refuse."""
    parts = name.split("__", 2)
    if len(parts) < 3 or parts[0] != "mcp" or is_pattern(name) or re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        return name
    digest = hashlib.sha256(f"{parts[1]}\0{parts[2]}".encode()).hexdigest()[:12]
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:51] + "_" + digest
