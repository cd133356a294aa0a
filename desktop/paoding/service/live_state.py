"""What the front ends show of the bridge and of running hosts."""

from dataclasses import dataclass

from paoding.live.model import Clash, Conversation


@dataclass(frozen=True)
class HostState:
    key: str
    profile: str
    port: int
    clashes: tuple[Clash, ...] = ()
    has_child_tools: bool = False  # swarms or routed sub-agents are on
    running: tuple[Conversation, ...] = ()
    awaiting_approval: frozenset[str] = frozenset()  # conversation ids

    @property
    def is_desktop(self) -> bool:
        return self.profile.lower() == "desktop"


@dataclass(frozen=True)
class LiveState:
    installed: tuple[str, ...] = ()  # the profiles that have the bridge
    eligible: tuple[str, ...] = ()  # those that could
    tool_switches: tuple[bool, ...] = ()  # the settings in the bridge's row, which a command may change
    hosts: tuple[HostState, ...] = ()  # the linked ones
    busy: bool = False  # installing or removing
    problem: str = ""  # why the last change to the bridge failed
    running_children: int = 0  # of swarms and routed calls, queued ones included
