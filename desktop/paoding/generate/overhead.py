"""What each agent repeats in every request: its tool schemas and system prompt, in bytes.

Skills and AGENTS.md come on top, for stock DSH too.
"""

from collections.abc import Collection, Mapping

from paoding.generate import personas
from paoding.host import measured
from paoding.host.generations import generation_of
from paoding.team import tools
from paoding.team.model import Team

MAIN = ""  # the main agent's key among the roles' keys
ROLE_TOOL = "<role>"


class Meter:
    def __init__(self, host_version: str, short_wording: bool, other_tools: Mapping[str, int]) -> None:
        """`other_tools` gives the schema bytes of the MCP and plugin tools that the host has."""
        recorded = measured.sizes_on(generation_of(host_version))
        self._sizes = recorded["short" if short_wording else "full"]
        others = {name: size for name, size in other_tools.items() if name not in self._sizes["schemas"]}
        self._schemas: dict[str, int] = others | self._sizes["schemas"]
        self.stock: int = recorded["stock"] + sum(others.values())

    def team(self, team: Team) -> dict[str, int]:
        """By role key, with the main agent under MAIN."""
        main_has = tools.main_has(team)
        roles = [role for role in team.roles if main_has(role.key)]
        given = [name for name in self._schemas if name != ROLE_TOOL and main_has(name)] + [ROLE_TOOL] * len(roles)
        names = sum(len(role.key) for role in roles)
        sizes = {MAIN: names + self._agent(personas.main_persona(team, roles, main_has, (), ()), given)}
        for role in team.roles:
            allowed = tools.role_tools(role)
            sizes[role.key] = self._agent(personas.role_persona(role, allowed, (), ()), self._matching(allowed))
        return sizes

    def added_by(self, name: str, present: Collection[str] = ()) -> int:
        """What ticking a tool or a pattern adds for an agent that has the `present` ones."""
        before = self._matching(present)
        return self._agent("", list({*before, *self._matching([name])})) - self._agent("", before)

    def _matching(self, allow: Collection[str]) -> list[str]:
        exact, patterns = set(allow), [name for name in allow if tools.is_pattern(name)]
        names = (name for name in self._schemas if name != ROLE_TOOL)
        return [name for name in names if name in exact or (patterns and tools.grants(patterns, name))]

    def _agent(self, persona: str, given: list[str]) -> int:
        texts = sum(text["bytes"] for text in self._sizes["texts"] if not set(text["tools"]).isdisjoint(given))
        return int(self._sizes["base"] + len(persona.encode()) + texts + sum(self._schemas[name] for name in given))
