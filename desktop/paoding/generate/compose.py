"""The plugin rows of one preset, for one host generation."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from paoding.base.bundled import preset_data
from paoding.generate.roster import Member, RolePreset, TeamPreset
from paoding.host.generations import Generation
from paoding.host.layers import Row
from paoding.team.tools import LINK_TOOLS, grants

HOOK_ROW_ID = "paoding-team"
_PERSONA, _DELEGATION = "@deepseek-ai/dsh-persona", "@deepseek-ai/dsh-tool-subagent"


def fork_provider(role: str) -> str:
    return f"paoding-fork-{role}"


def _role_limits(tools: Sequence[str]) -> dict[str, Any]:
    """A wildcard must not hand a role the main agent's swarm and routing tools."""
    deny = [tool for tool in LINK_TOOLS if grants(tools, tool)]
    return {"allow": tools} | ({"deny": deny} if deny else {})


class Composer:
    def __init__(
        self, generation: Generation, standard_rows: Sequence[Row] | None, hook: str, short_wording: bool
    ) -> None:
        self._generation, self._hook, self._short_wording = generation, hook, short_wording
        self._base = preset_data("base-rows.yml")
        self._standard = standard_rows or self._base["rows"]

    def team(self, team: TeamPreset) -> list[Row]:
        # These children run on the team's own preset, so it must mount their tools too.
        guests = [member for member in team.members if member.fork or self._generation.roles == "inline"]
        rules: dict[str, Any] = {"main": {"allow": team.allow} | ({"deny": team.deny} if team.deny else {})}
        if guests:
            rules["roles"] = [self._rule(member) for member in guests]
        rules["delegates"] = [{"name": m.role} | ({"label": m.label} if m.label else {}) for m in team.members]
        allowed = {*team.allow, *(tool for member in guests for tool in member.tools)}
        return [*self._preset(team.persona, rules, allowed), *map(self._delegation, team.members)]

    def role(self, role: RolePreset) -> list[Row]:
        return self._preset(role.persona, {"main": _role_limits(role.tools)}, set(role.tools))

    def _preset(self, persona: str, rules: dict[str, Any], allowed: set[str]) -> list[Row]:
        # Hosts that have role presets state the directory themselves, outside the system prompt.
        suffix = {"suffix": "Working directory: {{cwd}}"} if self._generation.roles == "inline" else {}
        return [
            {"id": "persona", "name": _PERSONA, "config": {"prefix": persona, **suffix}},
            {"id": HOOK_ROW_ID, "name": self._hook, "config": rules | {"short": self._short_wording}},
            *self._needed(self._standard, lambda tool: grants(allowed, tool)),
        ]

    def _needed(self, rows: Sequence[Row], is_allowed: Callable[[str], bool]) -> Iterator[Row]:
        for source in rows:
            row, package = {key: value for key, value in source.items() if key != "only"}, source["name"]
            fits = all(getattr(self._generation, trait) == value for trait, value in source.get("only", {}).items())
            if not fits or package == _PERSONA or row.get("disabled") is True:
                continue
            is_delegation = package == _DELEGATION
            tools = (
                [row["config"].get("toolName", "subagent")] if is_delegation else self._base["optional"].get(package)
            )
            if tools and not any(map(is_allowed, tools)):
                continue
            if row.get("group"):
                row["config"] = list(self._needed(row["config"], is_allowed))
                if not row["config"]:
                    continue
            elif settings := self._base["settings"].get(package):
                row["config"] = row.get("config", {}) | settings
            elif package == "@deepseek-ai/dsh-tool-web" and not is_allowed("web_fetch"):
                row["config"] = row.get("config", {}) | {"fetch": False}  # or web_search's text would recommend it
            yield row

    def _rule(self, member: Member) -> dict[str, Any]:
        rule = {"name": member.role} | _role_limits(member.tools)
        return rule if self._generation.roles == "inline" else rule | {"persona": member.persona}

    def _delegation(self, member: Member) -> Row:
        config: dict[str, Any] = {"provider": "fork" if member.fork else "spawn", "toolName": member.role}
        if self._generation.roles == "inline":
            # The tag tells the hook which role a child has. A toolFilter would fail on any absent tool.
            config["persona"] = f"[[paoding-role:{member.role}]]{member.persona}"
        elif member.fork:
            config["provider"] = fork_provider(member.role)  # here the provider's name tells it
        else:
            config["agentPreset"] = member.preset
        if self._generation.has_background_mode:
            config["backgroundMode"] = "continuable" if member.continuable else "one-shot"
        options = {"provider": member.provider, "model": member.model, "reasoningEffort": member.effort}
        if chosen := {key: value for key, value in options.items() if value}:
            config["agentOptions"] = chosen
        return {"id": f"delegation-{member.role}", "name": _DELEGATION, "config": config}
