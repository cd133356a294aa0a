"""The MCP servers that the patch layers enable, and what each last said."""

import contextlib
import hashlib
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from paoding.base import places
from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes, write_atomic
from paoding.base.i18n import _
from paoding.base.yamltree import Js
from paoding.host import layers
from paoding.inventory.model import Tool, ToolGroup

_FRESH_SECONDS, _FAILURE_FRESH_SECONDS = 24 * 3600, 300


class Server(msgspec.Struct, frozen=True):
    name: str = msgspec.field(name="serverName")
    transport: Literal["stdio", "streamable-http"]
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = {}


class _Answer(msgspec.Struct, frozen=True):
    at: float
    tools: tuple[Tool, ...]
    failure: str
    format: Literal[1] = 1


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


def remembered(server: Server, *, force: bool) -> ToolGroup:
    """What it last said, marked as loading if it is due to be asked again."""
    try:
        answer = msgspec.json.decode(read_bytes(_cache_file(server)) or b"", type=_Answer)
    except (msgspec.MsgspecError, PaodingError):
        return ToolGroup("mcp", server.name, loading=True)
    fresh = not force and 0 <= time.time() - answer.at < (_FAILURE_FRESH_SECONDS if answer.failure else _FRESH_SECONDS)
    return ToolGroup("mcp", server.name, answer.tools, loading=not fresh, failure=answer.failure if fresh else "")


def remember(server: Server, group: ToolGroup) -> ToolGroup:
    """Returns the group to show: one that failed keeps the tools that were last seen."""
    if group.failure:
        group = msgspec.structs.replace(group, tools=remembered(server, force=False).tools)
    with contextlib.suppress(PaodingError):  # a cache that cannot be written only costs time
        write_atomic(_cache_file(server), msgspec.json.encode(_Answer(time.time(), group.tools, group.failure)))
    return group


def _clients(rows: Iterable[layers.Row]) -> Iterator[tuple[str, Any]]:
    for row in rows:
        if str(row.get("name")).rpartition("/")[2] == "dsh-mcp-client":
            config = row.get("config")
            name = config.get("serverName") if isinstance(config, dict) else None
            yield name if isinstance(name, str) else str(row.get("id", "?")), config


def _has_js(value: Any) -> bool:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Js) or any(map(_has_js, members))


def _cache_file(server: Server) -> Path:
    return places.cache_dir() / "mcp" / f"{hashlib.sha256(msgspec.json.encode(server)).hexdigest()[:24]}.json"
