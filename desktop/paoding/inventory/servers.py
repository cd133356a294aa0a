"""The MCP servers that the patch layers enable."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from paoding.base.i18n import _
from paoding.base.yamltree import Js
from paoding.host import layers
from paoding.inventory.model import ToolGroup


class Server(msgspec.Struct, frozen=True):
    name: str = msgspec.field(name="serverName")
    transport: Literal["stdio", "streamable-http"]
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = {}


def enabled_servers(rows: list[layers.Row]) -> Iterator[Server | ToolGroup]:
    """A server that can be asked, or a group that says why it cannot."""
    switches = {
        id(config): row["disabled"]
        for row in rows
        if row.get("disabled")
        for _name, config in _clients(layers.compose([], [row]))
    }
    for name, config in _clients(rows):
        switch = switches.get(id(config))
        if switch and not isinstance(switch, Js):
            continue
        try:
            server = None if switch else _read(config)
        except msgspec.ValidationError as error:
            yield ToolGroup("mcp", name, failure=_("Its settings are not valid: {cause}").format(cause=error))
        else:
            cause = _("It could not be asked: it needs a !!js value, which only DSH can work out.")
            yield server or ToolGroup("mcp", name, failure=cause)


def settings_fault(row: layers.Row) -> str | None:
    """Why DSH would refuse this row, if it is an enabled MCP server's."""
    try:
        for _name, config in _clients([row] if "config" in row and not row.get("disabled") else []):
            _read(config)
    except msgspec.ValidationError as error:
        return str(error)
    return None


def _read(config: Any) -> Server | None:
    """None if it hangs on a `!!js` value."""
    if isinstance(config, dict):
        config = {key: config[key] for key in Server.__struct_encode_fields__ if config.get(key) is not None}
    if _has_js(config):
        return None
    server = msgspec.convert(config, Server)
    if not (server.command if server.transport == "stdio" else server.url):
        raise msgspec.ValidationError(_("it has no command or address"))
    return server


def _clients(rows: Iterable[layers.Row]) -> Iterator[tuple[str, Any]]:
    for row in rows:
        if layers.is_mcp_client(row):
            config = row.get("config")
            name = config.get("serverName") if isinstance(config, dict) else None
            yield name if isinstance(name, str) else str(row.get("id", "?")), config


def _has_js(value: Any) -> bool:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Js) or any(map(_has_js, members))
