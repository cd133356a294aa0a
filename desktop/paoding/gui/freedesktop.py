"""Notifications over D-Bus, as Linux desktops take them."""

import contextlib
import html
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from paoding.base.bundled import RESOURCES
from paoding.service.notices import Notice

_NAME, _PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
_TIMEOUT = 3
Callback = Callable[[Notice], None]


class NotificationServer:
    def __init__(self, on_click: Callback, on_press: Callback, otherwise: Callback) -> None:
        self._callbacks, self._otherwise = {"default": on_click, "action": on_press}, otherwise
        self._sender = ThreadPoolExecutor(1, "notify")
        self._router: Any = None
        self._shown: dict[str, tuple[int, Notice]] = {}  # by topic

    def send(self, notice: Notice) -> None:
        self._sender.submit(self._send, notice)

    def _send(self, notice: Notice) -> None:
        try:
            capabilities = self._call("GetCapabilities")
            body = html.escape(notice.body, quote=False) if "body-markup" in capabilities else notice.body
            icon = str(RESOURCES / "icons" / ("attention.svg" if notice.is_error else "fine.svg"))
            actions = ["default", "", *(["action", notice.action.label] if notice.action else [])]
            replaced = self._shown.get(notice.topic, (0,))[0]
            arguments: tuple[object, ...] = ("Paoding Desktop", replaced, icon, notice.title, body, actions, {}, -1)
            self._shown[notice.topic] = self._call("Notify", "susssasa{sv}i", arguments), notice
        except Exception:  # no session bus, no server on it, or one that has gone away
            self._otherwise(notice)

    def _call(self, method: str, signature: str | None = None, arguments: tuple[object, ...] = ()) -> Any:
        from jeepney import DBusAddress, new_method_call
        from jeepney.wrappers import unwrap_msg

        self._router = self._router or self._connect()
        message = new_method_call(DBusAddress(_PATH, _NAME, _NAME), method, signature, arguments)
        return unwrap_msg(self._router.send_and_get_reply(message, timeout=_TIMEOUT))[0]

    def _connect(self) -> Any:
        from jeepney import MatchRule, message_bus
        from jeepney.io.threading import DBusRouter, open_dbus_connection

        router = DBusRouter(open_dbus_connection())
        rule = MatchRule(type="signal", interface=_NAME, member="ActionInvoked")
        router.send_and_get_reply(message_bus.AddMatch(rule), timeout=_TIMEOUT)
        threading.Thread(target=self._listen, args=(router.filter(rule, bufsize=8),), daemon=True).start()
        return router

    def _listen(self, subscription: Any) -> None:
        with subscription as signals:
            while True:
                number, key = signals.get().body
                for shown, notice in list(self._shown.values()):
                    if shown == number:
                        with contextlib.suppress(KeyError):
                            self._callbacks[key](notice)
