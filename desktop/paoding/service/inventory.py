"""The inventory, read in the background and only when someone asks for it."""

import logging
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from paoding.base.errors import PaodingError, Problem
from paoding.host.home import Home
from paoding.inventory.model import Inventory, Provider, Tool, ToolGroup

if TYPE_CHECKING:
    from paoding.inventory.scanner import Scan
    from paoding.inventory.servers import Server

log = logging.getLogger(__name__)


class InventoryService:
    """Every method returns at once. `on_change` is called from any thread."""

    def __init__(self, home: Home, on_change: Callable[[], None]) -> None:
        self.home = home
        self.state = Inventory()
        self._on_change = on_change
        self._lock = threading.Lock()
        self._surveying = threading.Lock()  # a server's answer lands before a survey or after it, never during
        self._scanned = Inventory()
        self._live: tuple[tuple[Tool, ...], tuple[Provider, ...]] = ((), ())
        self._wanted: tuple[tuple[str, ...], bool] | None = None
        self._asking: dict[str, tuple[Server, Scan]] = {}
        self._stopped = False

    def refresh(self, workspaces: Iterable[str] = (), force: bool = False) -> None:
        """Read the files again, with the skills of these workspaces. `force` also asks MCP servers that are cached."""
        with self._lock:
            waiting, self._wanted = self._wanted, (tuple(workspaces), force or bool(self._wanted and self._wanted[1]))
        if waiting is None:
            threading.Thread(target=self._work, name="inventory", daemon=True).start()

    def set_live(self, tools: Iterable[Tool], providers: Iterable[Provider]) -> None:
        """What a running host reports. Both empty when it has gone."""
        self._live = (tuple(tools), tuple(providers))
        self._publish()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for _server, scan in self._asking.values():
                scan.stop()

    def _publish(self) -> None:
        with self._lock:
            before, self.state = self.state, self._scanned.with_live(*self._live)
            has_news = self.state != before and not self._stopped
        if has_news:
            self._on_change()

    def _work(self) -> None:
        with self._surveying:
            try:
                scan = self._survey()
            except Exception as error:
                if not isinstance(error, PaodingError):
                    log.exception("The inventory could not be read")
                self._scanned, scan = replace(self._scanned, loaded=True, problems=(Problem(str(error)),)), None
        self._publish()
        for group in scan or ():
            self._accept(group, scan)

    def _survey(self) -> "Scan | None":
        with self._lock:
            (workspaces, force), self._wanted = self._wanted or ((), False), None
        from paoding.base.settings import load_settings
        from paoding.host.installs import find_hosts
        from paoding.inventory.scanner import Scan
        from paoding.inventory.survey import survey

        self._scanned, due = survey(self.home, find_hosts(load_settings()), workspaces, force=force)
        with self._lock:
            self._asking = {name: asked for name, asked in self._asking.items() if self._is_wanted(asked[0], due)}
            new = [server for server in due if server.name not in self._asking]
            scan = Scan(new)
            self._asking |= {server.name: (server, scan) for server in new}
            return None if self._stopped else scan

    @staticmethod
    def _is_wanted(server: "Server", due: "list[Server]") -> bool:
        """An answer that is on its way still counts, unless that server's settings have changed since."""
        return all(other == server for other in due if other.name == server.name)

    def _accept(self, group: ToolGroup, scan: "Scan | None") -> None:
        with self._surveying, self._lock:
            if group.server in self._asking and self._asking[group.server][1] is scan:
                del self._asking[group.server]
                self._scanned = self._scanned.with_group(group)
        self._publish()
