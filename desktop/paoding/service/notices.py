"""What the service tells the user: a notification in the tray, a line in `watch`."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    label: str
    run: Callable[[], object]  # called on the GUI thread, so it must return at once


@dataclass(frozen=True)
class Notice:
    title: str
    body: str = ""
    is_error: bool = False
    action: Action | None = None
    topic: str = "team"  # a new notice takes the place of the last one on its topic
    details: str = ""  # the body with nothing left out, for where there is room
