"""The links to running hosts. Until a host appears, all that runs here is a watch on a few folders."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from paoding.host.home import Home
from paoding.live import discovery
from paoding.service.control import Message
from paoding.service.live_bridge import BridgeKeeper, problem_of
from paoding.service.live_state import LiveState
from paoding.service.notices import Notice
from paoding.service.watcher import ANY_NAME, POLL_INTERVAL, Watcher

if TYPE_CHECKING:
    from paoding.inventory.model import Provider, Tool
    from paoding.live.btw import Exchange
    from paoding.service.children import Children
    from paoding.service.live_features import LiveFeatures
    from paoding.service.live_host import LinkedHost


_LOOK, _STOP = "look", "stop"


class LiveService:
    """Every method returns at once. The callbacks are called from any thread."""

    def __init__(
        self,
        home: Home,
        on_change: Callable[[], None],
        notify: Callable[[Notice], None],
        on_catalog: "Callable[[Iterable[Tool], Iterable[Provider]], None]" = lambda _tools, _providers: None,
    ) -> None:
        self.home = home
        self.state = LiveState()
        # The tray sets these two: one shows an exchange, and the other says that it has grown.
        self.present: Callable[[Exchange], None] | None = None
        self.on_answer: Callable[[Exchange], None] = lambda _exchange: None
        self.show_board: Callable[[], None] | None = None  # so does this
        self._on_change, self._notify, self._on_catalog = on_change, notify, on_catalog
        self._hosts: dict[str, LinkedHost] = {}
        self._catalog: tuple[list[Tool], list[Provider]] = ([], [])
        self._features: LiveFeatures | None = None
        self._children: Children | None = None
        self._bridge = BridgeKeeper(home, self._publish, notify)
        self._lock = threading.RLock()
        self._inbox: queue.SimpleQueue[str | Callable[[], None]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="live", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._inbox.put(_STOP)
        self._thread.join(10)

    @property
    def features(self) -> "LiveFeatures":
        from paoding.service.live_features import LiveFeatures

        with self._lock:
            self._features = self._features or LiveFeatures(self, self._notify)
            return self._features

    @property
    def children(self) -> "Children":
        from paoding.service.children import Children

        with self._lock:
            self._children = self._children or Children(self, self._notify, self._count_children)
            return self._children

    def host(self, key: str) -> "LinkedHost":
        if host := self._hosts.get(key):
            return host
        from paoding.live.client import HostGoneError

        raise HostGoneError

    def set_installed(self, profile: str, installed: bool) -> None:
        """The outcome is in `state`."""
        self._publish(busy=True, problem="")
        self._inbox.put(lambda: self._bridge.change(profile, installed))

    def answer_in_parts(self, message: Message) -> Generator[bytes, None, None]:
        """For `control.serving`."""
        if message.name == "btw" and message.payload:
            yield from self.features.stream_to_command(message.payload)
        elif message.name == "board" and message.payload:
            yield self.children.answer_command(message.payload)

    def _work(self) -> None:
        watcher = Watcher(self.home.root, lambda: self._inbox.put(_LOOK))
        message: object = _LOOK
        while message != _STOP:
            if callable(message):
                message()
            all_watched = watcher.watch([*self._bridge.watched(), discovery.hosts_dir(self.home) / ANY_NAME])
            self._bridge.look()
            problem_of(self._look_for_hosts)
            message = watcher.next_message(self._inbox, _LOOK, None if all_watched else POLL_INTERVAL)
        watcher.stop()
        for host in self._hosts.values():
            host.stop()
        if self._children:
            self._children.stop()

    def _look_for_hosts(self) -> None:
        found = discovery.running_hosts(self.home)
        for key in self._hosts.keys() - found.keys():
            self._hosts[key].stop()
            del self._hosts[key]
        for key in found.keys() - self._hosts.keys():
            from paoding.live.client import HostClient
            from paoding.service.live_host import LinkedHost

            client = HostClient(key, found[key])
            self._hosts[key] = LinkedHost(client, self.features.handlers, self._hosts_changed, self._notify)
            self._hosts[key].start()

    def _hosts_changed(self) -> None:
        with self._lock:
            hosts = list(self._hosts.values())
            linked = tuple(state for host in hosts if (state := host.state))
            self._publish(hosts=linked)
            tools = {tool.name: tool for host in hosts for tool in host.catalog[0]}
            providers = {provider.id: provider for host in hosts for provider in host.catalog[1]}
            if (catalog := (list(tools.values()), list(providers.values()))) != self._catalog:
                self._catalog = catalog
                self._on_catalog(*catalog)
        if len(linked) < len(hosts):  # a host that was killed changes no file
            self._inbox.put(_LOOK)
            if self._children:
                self._children.crew.cancel_unlinked([host.key for host in linked])

    def _count_children(self) -> None:
        with self._lock:
            self._publish(running_children=self.children.crew.unfinished)

    def _publish(self, **changes: object) -> None:
        with self._lock:
            before, self.state = self.state, replace(self.state, **changes)  # type: ignore[arg-type]
            changed = self.state != before
        if changed:
            self._on_change()
