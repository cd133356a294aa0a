"""What is known of a running host. This module is light: the idle tray imports it."""

from pathlib import PurePath
from typing import Literal

import msgspec

from paoding.base.i18n import _


class Conversation(msgspec.Struct, frozen=True):
    id: str
    cwd: str = ""
    title: str = ""
    preset: str = ""
    permission: str = ""
    parent: str = ""  # set for a sub-agent
    running: bool = False
    queued: int = 0  # messages that wait for a turn
    host: str = ""  # the key of the host that has it

    @property
    def short_id(self) -> str:
        return self.id.removeprefix("session-")[:8]

    @property
    def label(self) -> str:
        return " · ".join(filter(None, (self.title or _("Untitled conversation"), PurePath(self.cwd).name)))


class Clash(msgspec.Struct, frozen=True):
    """A name that the bridge wanted and another plugin has."""

    kind: Literal["command", "tool"]
    name: str

    def describe(self) -> str:
        if self.kind == "tool":
            return _("Another plugin already provides the tool {name}, and keeps it.").format(name=self.name)
        message = _(
            "Another plugin already provides /{name} in DSH, and keeps it. "
            "Ours works from the tray and as `paoding {name}`."
        )
        return message.format(name=self.name)
