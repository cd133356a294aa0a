"""The board from another process: through the watching one, or with none from what it stored."""

from typing import Literal

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.live.children.model import Child, Round, find_child
from paoding.live.children.store import Store
from paoding.service import control


class Command(msgspec.Struct, frozen=True):
    action: Literal["show", "cancel", "clear"] = "show"
    id: str = ""  # for cancel; empty means all


class Answer(msgspec.Struct, frozen=True):
    rounds: list[Round]
    error: str = ""


def rounds(home: Home, command: Command | None = None) -> list[Round]:
    """As they are after the command, oldest first."""
    command = command or Command()
    for encoded in list(control.stream(home, "board", msgspec.json.encode(command))):
        answer = msgspec.json.decode(encoded, type=Answer)
        if answer.error:
            raise PaodingError(answer.error)
        return answer.rounds
    store = Store(home)
    for one in store.load() if command.action == "clear" else ():
        store.delete(one)
    return store.load()


def find(among: list[Round], child_id: str) -> tuple[Round, Child]:
    if found := find_child(among, child_id.strip()):
        return found
    raise PaodingError(_('No sub-agent has the id "{id}".').format(id=child_id))
