"""Following one running host: its conversations, its tools and models, and what is worth a notification."""

import contextlib
import dataclasses
import logging
import threading
import time
import webbrowser
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.live import catalog
from paoding.live.client import HostClient, HostError
from paoding.live.link import Handler, Link, log_fault
from paoding.live.model import Clash, Conversation
from paoding.service.live_state import HostState
from paoding.service.notices import Action, Notice

log = logging.getLogger(__name__)

LONG_TURN_SECONDS = 30.0
# A policy answers some requests at once, and a user who is watching answers the rest within moments.
APPROVAL_GRACE_SECONDS = 2.0
_CATALOG_DELAY = 0.5  # tools come and go in bursts
_PAGE_WAIT_MS = 1000
_RETRY_DELAYS = (0.1, 0.3, 1, 2, 5, 10, 30)
_EVENTS = ("turn/end", "session/title", "approval/asked", "approval/decided")


class LinkedHost:
    """`state` is None while there is no link. `on_change` and `notify` are called from any thread."""

    def __init__(
        self,
        client: HostClient,
        handlers: Mapping[tuple[str, str], Handler],
        on_change: Callable[[], None],
        notify: Callable[[Notice], None],
    ) -> None:
        self.client = client
        self.state: HostState | None = None
        self.catalog: catalog.Catalog = ((), ())
        self._link = Link(client, handlers, self._hear)
        self._on_change, self._notify = on_change, notify
        self._stopped = threading.Event()
        self._running: dict[str, tuple[Conversation, float]] = {}  # with the time at which each began
        self._endings: dict[str, str] = {}
        self._approvals: dict[str, str] = {}  # the conversation of each open request
        self._catalog_timer: threading.Timer | None = None
        self._thread = threading.Thread(target=self._follow, name="live-link", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._link.close()
        self._thread.join(5)

    def open_in_browser(self, session_id: str = "", *, unless_moved_from: str = "") -> None:
        """Returns at once. A tab that turns here from the conversation `unless_moved_from` makes it needless."""

        def open_tab() -> None:
            with contextlib.suppress(HostError):
                if unless_moved_from and self.client.op("followed", sessionId=unless_moved_from, waitMs=_PAGE_WAIT_MS):
                    return
            if not webbrowser.open(self.client.address.link_to(session_id)):
                advice = _("Set a default web browser, or use the link that DSH printed when it started.")
                self._notify(Notice(_("The browser could not be opened"), advice, is_error=True, topic="browser"))

        threading.Thread(target=open_tab, name="browser", daemon=True).start()

    def notice(self, title: str, conversation: Conversation, detail: str = "") -> Notice:
        action = Action(_("Open"), lambda: self.open_in_browser(conversation.id))
        body = "\n".join(filter(None, (conversation.label, detail)))
        return Notice(title, body, action=action, topic=f"conversation {conversation.id}")

    def _follow(self) -> None:
        """The retries end, so that a file that names no host does not wake the tray for ever."""
        delays = iter(_RETRY_DELAYS)
        while True:
            try:
                self._link.run(_EVENTS, catalog.CHANGE_SIGNALS)
            except PaodingError as error:
                log.info("Link to DSH on port %s: %s", self.client.address.port, error)
            except Exception as error:
                log_fault(error)
            if self.state:
                delays = iter(_RETRY_DELAYS)
            self.state, self.catalog = None, ((), ())
            self._on_change()
            delay = next(delays, None)
            if delay is None or self._stopped.wait(delay):
                return

    def _hear(self, message: dict[str, Any]) -> None:
        if message["kind"] == "signal":
            self._read_catalog_soon()
            return
        if message["kind"] == "hello":
            self._greet(message)
        elif message["kind"] == "status":
            self._note_status(self._link.conversation(message["session"]))
        elif message["kind"] == "event" and message["sessionId"] in self._running:
            self._note_event(message["sessionId"], message["type"], message["data"])
        if self.state:
            running = tuple(conversation for conversation, _since in self._running.values())
            waiting = frozenset(self._approvals.values())
            self.state = dataclasses.replace(self.state, running=running, awaiting_approval=waiting)
            self._on_change()

    def _greet(self, hello: dict[str, Any]) -> None:
        clashes = msgspec.convert(hello["clashes"], tuple[Clash, ...])
        self._running, self._approvals = {}, {}
        for described in hello["sessions"]:
            self._note_status(self._link.conversation(described))
        address = self.client.address
        self.state = HostState(self.client.key, address.profile, address.port, clashes, hello.get("hasTools", False))
        self._read_catalog_soon()
        if clashes:
            body = "\n".join(clash.describe() for clash in clashes)
            self._notify(Notice(_("A name in DSH is already taken"), body, topic="bridge"))

    def _note_status(self, conversation: Conversation) -> None:
        if conversation.parent:
            return
        now = time.monotonic()
        _earlier, since = self._running.get(conversation.id, (None, now))
        if conversation.running:
            self._running[conversation.id] = conversation, since
            return
        self._running.pop(conversation.id, None)
        self._approvals = {key: owner for key, owner in self._approvals.items() if owner != conversation.id}
        titles = {"completed": _("DSH has finished"), "error": _("DSH stopped with an error")}
        ending = self._endings.pop(conversation.id, "aborted")
        if ending != "aborted" and now - since >= LONG_TURN_SECONDS:
            self._notify(self.notice(titles.get(ending, _("DSH has stopped working")), conversation))

    def _note_event(self, session_id: str, kind: str, data: dict[str, Any]) -> None:
        conversation, since = self._running[session_id]
        if kind == "turn/end":
            self._endings[session_id] = data["reason"]["kind"]
        elif kind == "session/title":
            self._running[session_id] = msgspec.structs.replace(conversation, title=data["title"]), since
        elif kind == "approval/decided":
            self._approvals.pop(data["id"], None)
        elif kind == "approval/asked":
            self._approvals[data["id"]] = session_id
            detail = _("It wants to use {tool}.").format(tool=data["toolName"])
            notice = self.notice(_("DSH is waiting for your approval"), conversation, detail)
            _after(APPROVAL_GRACE_SECONDS, lambda: self._notify(notice) if data["id"] in self._approvals else None)

    def _read_catalog_soon(self) -> None:
        if self._catalog_timer:
            self._catalog_timer.cancel()
        self._catalog_timer = _after(_CATALOG_DELAY, self._read_catalog)

    def _read_catalog(self) -> None:
        with contextlib.suppress(HostError):
            found = catalog.read_catalog(self.client)
            if self.state and found != self.catalog:
                self.catalog = found
                self._on_change()


def _after(seconds: float, run: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, run)
    timer.daemon = True
    timer.start()
    return timer
