"""What the user's patch layers add up to, composed as the host composes them."""

from collections.abc import Iterable, Iterator
from typing import Any

from paoding.base.yamltree import Node

Row = dict[str, Any]


def compose(entries: Iterable[Node], base: Iterable[Row] = ()) -> list[Row]:
    """The rows that are not switched off. An entry replaces each key that it names, whole."""
    rows = [dict(row) for row in base]
    for entry in map(Node.plain, entries):
        target = next((row for row in reversed(list(_walk(rows))) if row.get("id") == entry.get("id", ...)), None)
        if isinstance(entry.get("insert"), list):
            if "id" not in entry:
                rows += entry["insert"]
            elif target and target.get("group"):
                target["config"] = [*_children(target), *entry["insert"]]
        elif target and entry.get("name", target.get("name")) == target.get("name"):
            target.update(entry)
    return list(_walk(rows, enabled_only=True))


def is_mcp_client(row: Row) -> bool:
    return str(row.get("name")).rpartition("/")[2] == "dsh-mcp-client"


def mcp_servers(rows: Iterable[Row]) -> dict[str, Row]:
    """Each MCP server's config, by its name."""
    clients = (row.get("config") for row in rows if is_mcp_client(row))
    return {
        str(config["serverName"]): config for config in clients if isinstance(config, dict) and "serverName" in config
    }


def _children(row: Row) -> list[Any]:
    return row["config"] if row.get("group") and isinstance(row.get("config"), list) else []


def _walk(rows: Iterable[Any], *, enabled_only: bool = False) -> Iterator[Row]:
    for row in rows:
        # A `!!js` condition is never evaluated, so its row counts as enabled.
        if isinstance(row, dict) and not (enabled_only and row.get("disabled") is True):
            yield row
            yield from _walk(_children(row), enabled_only=enabled_only)
