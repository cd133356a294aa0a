"""What each MCP server last said, kept in the cache folder."""

import contextlib
import hashlib
import time
from pathlib import Path
from typing import Literal

import msgspec

from paoding.base import places
from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes, write_atomic
from paoding.inventory.model import Tool, ToolGroup
from paoding.inventory.servers import Server

_FRESH_SECONDS, _FAILURE_FRESH_SECONDS = 24 * 3600, 300


class _Answer(msgspec.Struct, frozen=True):
    at: float
    tools: tuple[Tool, ...]
    failure: str
    format: Literal[1] = 1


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


def _cache_file(server: Server) -> Path:
    return places.cache_dir() / "mcp" / f"{hashlib.sha256(msgspec.json.encode(server)).hexdigest()[:24]}.json"
