"""What a config file says, once it has been checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from paoding.base.errors import Problem

CONFIGURABLE_ROLES = ("search_external", "design", "implement")
EFFORTS = ("off", "low", "high", "max")


@dataclass(frozen=True)
class Role:
    """None means "the default"."""

    key: str  # also the name of the tool that delegates to it
    name: str | None = None
    persona: str | None = None
    tools: tuple[str, ...] | None = None
    model: str | None = None
    provider: str | None = None
    reasoning_effort: str | None = None
    start_mode: Literal["fresh", "fork"] = "fresh"
    background_mode: Literal["one-shot", "continuable"] | None = None


@dataclass(frozen=True)
class Team:
    roles: tuple[Role, ...]  # all that the team has, built-in ones first
    workspace: str | None = None  # its key as written; None for the global team
    display_name: str | None = None
    extra: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    skills_inline: tuple[str, ...] = ()
    persona_extra: str | None = None
    role_skills: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # role -> skills
    # Where each name is first written, for problems that show only once the host is known.
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Config:
    teams: tuple[Team, ...]  # the global team, then one for each workspace
    profile: str = "web"
    patch_layer: Literal["home", "profile"] | None = None
    short_wording: bool = True
    warnings: tuple[Problem, ...] = field(default=(), compare=False)
