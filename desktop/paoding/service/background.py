"""All the background work, started the same way by the tray and by `paoding watch`."""

import contextlib
import logging
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from logging.handlers import RotatingFileHandler
from typing import Protocol

from paoding.base import places
from paoding.base.files import MEGABYTE
from paoding.base.i18n import _, ngettext
from paoding.host.home import Home
from paoding.service import control
from paoding.service.doctor import DoctorService
from paoding.service.inventory import InventoryService
from paoding.service.live import LiveService
from paoding.service.notices import Notice
from paoding.service.report import Request
from paoding.service.team_service import TeamService
from paoding.service.updates import Updates


class FrontEnd(Protocol):
    """Every method is called from other threads."""

    def state_changed(self) -> None: ...
    def notify(self, notice: Notice) -> None: ...
    def show(self) -> bool:
        """False if there is no window to show."""

    def quit(self) -> None: ...


@dataclass(frozen=True)
class Services:
    home: Home
    team: TeamService
    updates: Updates
    inventory: InventoryService
    doctor: DoctorService
    live: LiveService
    unsaved_edits: threading.Event = field(default_factory=threading.Event)  # set by the window

    def lost_by_quitting(self) -> tuple[str, ...]:
        children = self.live.state.running_children
        stopped = ngettext(
            "{n} running sub-agent will be stopped.", "{n} running sub-agents will be stopped.", children
        )
        losses = {
            stopped.format(n=children): children > 0,
            _("Your unsaved changes to the team will be lost."): self.unsaved_edits.is_set(),
            _("The upgrade under way will be rolled back."): self.updates.state.is_upgrading,
        }
        return tuple(loss for loss, applies in losses.items() if applies)


@contextlib.contextmanager
def running(home: Home, front_end: FrontEnd) -> Iterator[Services]:
    _log_to_file()
    changed, notify = front_end.state_changed, front_end.notify
    team = TeamService(home, changed, notify)
    updates = Updates(home, changed, notify, lambda: team.submit(Request(), quietly=True).result())
    inventory, doctor = InventoryService(home, changed), DoctorService(home, changed)
    live = LiveService(home, changed, notify, inventory.set_live)
    services = Services(home, team, updates, inventory, doctor, live)
    with contextlib.ExitStack() as stack:
        stack.enter_context(control.serving(home, partial(_answer, services, front_end), live.answer_in_parts))
        # They stop in the reverse order: an upgrade that rolls back still needs the team's worker.
        for service in (team, updates, live):
            service.start()
            stack.callback(service.stop)
        stack.callback(inventory.stop)
        stack.callback(doctor.stop)
        yield services


def _answer(services: Services, front_end: FrontEnd, message: control.Message) -> control.Reply:
    team, report = services.team, None
    if message.request:
        refusal = control.refuse_other_config(services.home, message)
        report = refusal or team.submit(message.request, quietly=True).result()
    elif message.name in ("pause", "resume"):
        team.set_paused(message.name == "pause")
    elif message.name == "updates-changed":
        services.updates.reload()
    elif message.name == "quit":
        front_end.quit()
    has_window = message.name == "show" and front_end.show()
    return control.Reply(os.getpid(), team.state.paused, has_window, report, services.lost_by_quitting())


def _log_to_file() -> None:
    logger = logging.getLogger("paoding")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.NullHandler())
    logging.raiseExceptions = False  # a full disk must not also fill the terminal
    with contextlib.suppress(OSError):
        places.log_file().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        handler = RotatingFileHandler(places.log_file(), maxBytes=MEGABYTE, backupCount=2, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        logger.addHandler(handler)
