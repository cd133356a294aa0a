"""The inventory, read in the background and only when someone asks for it."""

import logging
import threading
from collections.abc import Callable, Iterable

from paoding.host.home import Home
from paoding.inventory.model import Inventory, Provider, Tool

log = logging.getLogger(__name__)


class InventoryService:
    """Every method returns at once. `on_change` is called from any thread."""

    def __init__(self, home: Home, on_change: Callable[[], None]) -> None:
        self.home = home
        self.state = Inventory()
        self._on_change = on_change
        self._lock = threading.Lock()
        self._scanned = Inventory()
        self._live: tuple[tuple[Tool, ...], tuple[Provider, ...]] = ((), ())

    def refresh(self, workspaces: Iterable[str] = (), force: bool = False) -> None:
        """Read the files again, with the skills of these workspaces. `force` also asks MCP servers that are cached."""

    def set_live(self, tools: Iterable[Tool], providers: Iterable[Provider]) -> None:
        """What a running host reports. Both empty when it has gone."""
        with self._lock:
            self._live = (tuple(tools), tuple(providers))
            self.state = self._scanned.with_live(*self._live)
        self._on_change()

    def stop(self) -> None:
        pass
