"""Calls to one running host. They use http.client, which knows no proxies and is light enough for the idle tray."""

import contextlib
import http.client
import json
import os
import socket
import threading
import uuid
from collections.abc import Callable, Generator, Iterator
from typing import Any

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.processes import redact
from paoding.live.discovery import Address

_TIMEOUT = 60


class HostError(PaodingError):
    """The host refused a call."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(redact(message))
        self.code = code


class HostGoneError(HostError):
    def __init__(self) -> None:
        super().__init__(_("DSH has stopped, or does not answer."))


class CancelledError(PaodingError):
    def __init__(self) -> None:
        super().__init__(_("Cancelled."))


class Cancel:
    """Lets another thread end the calls that were given it, even while they wait."""

    def __init__(self) -> None:
        self.is_set = False
        self._lock = threading.Lock()
        self._sockets: set[socket.socket] = set()
        self._listeners: list[Callable[[], None]] = []

    def set(self) -> None:
        with self._lock:
            self.is_set = True
            for waiting in self._sockets:
                with contextlib.suppress(OSError):
                    waiting.shutdown(socket.SHUT_RDWR)
        for listener in self._listeners:
            listener()

    def on_set(self, listener: Callable[[], None]) -> None:
        """Check `is_set` afterwards: it may have been set already."""
        self._listeners.append(listener)

    def check(self) -> None:
        if self.is_set:
            raise CancelledError

    @contextlib.contextmanager
    def guarding(self, waiting: socket.socket) -> Iterator[None]:
        with self._lock:
            self.check()
            self._sockets.add(waiting)
        try:
            yield
        finally:
            with self._lock:
                self._sockets.discard(waiting)


class HostClient:
    """Safe to share between threads: each call has a connection of its own."""

    def __init__(self, key: str, address: Address) -> None:
        self.key, self.address = key, address
        self._cookie = ""

    def rpc(self, method: str, *, patient: Cancel | None = None, **args: object) -> Any:
        """A method of the host's web API. With `patient` there is no deadline, only that way to cancel."""
        envelope = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": {"args": args}}
        with self._post(method, envelope, patient) as response:
            result = json.load(response)["result"]
        if not result["ok"]:
            raise HostError(result["error"]["message"], result["error"]["code"])
        return result.get("value")

    def op(self, name: str, **args: object) -> Any:
        """An operation of the bridge."""
        with contextlib.closing(self._lines("paoding.op", {"op": name, "args": args}, None)) as lines:
            return next(lines)["value"]

    def stream(self, name: str, cancel: Cancel, **args: object) -> Generator[Any, None, None]:
        """What an operation of the bridge sends while it runs. Closing the generator stops it."""
        return self._items("paoding.op", {"op": name, "args": args}, cancel)

    def listen(self, cancel: Cancel, **wanted: object) -> Generator[Any, None, None]:
        return self._items("paoding.link", wanted | {"pid": os.getpid()}, cancel)

    def _items(self, route: str, body: object, cancel: Cancel) -> Generator[Any, None, None]:
        with contextlib.closing(self._lines(route, body, cancel)) as lines:
            for line in lines:
                if "item" not in line:
                    return
                yield line["item"]

    def _lines(self, route: str, body: object, patient: Cancel | None) -> Generator[dict[str, Any], None, None]:
        with self._post(route, body, patient) as response:
            for line in map(msgspec.json.decode, response):
                if "error" in line:
                    raise HostError(**line["error"])
                yield line
            raise ConnectionResetError  # the last line never came

    @contextlib.contextmanager
    def _post(self, route: str, body: object, patient: Cancel | None) -> Iterator[http.client.HTTPResponse]:
        if not self._cookie:
            with self._request("GET", self.address.login_path, None, None) as response:
                self._cookie = response.getheader("set-cookie", "").partition(";")[0]
        with self._request("POST", f"/api/{route}", msgspec.json.encode(body), patient) as response:
            if response.status != http.client.OK:
                self._cookie = ""
                message = _("DSH answered {route} with HTTP status {status}.")
                raise HostError(message.format(route=route, status=response.status))
            yield response

    @contextlib.contextmanager
    def _request(
        self, verb: str, path: str, body: bytes | None, patient: Cancel | None
    ) -> Iterator[http.client.HTTPResponse]:
        cancel = patient or Cancel()
        connection = http.client.HTTPConnection("127.0.0.1", self.address.port, timeout=None if patient else _TIMEOUT)
        try:
            connection.connect()
            with cancel.guarding(connection.sock):
                connection.request(verb, path, body, {"cookie": self._cookie, "content-type": "application/json"})
                with connection.getresponse() as response:
                    yield response
        except (OSError, OverflowError, http.client.HTTPException, json.JSONDecodeError, msgspec.DecodeError):
            cancel.check()
            raise HostGoneError from None
        finally:
            connection.close()
