"""The conversations of running hosts."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.live.client import HostClient, HostError
from paoding.live.discovery import running_hosts
from paoding.live.model import Conversation

Message = dict[str, Any]


class Context(msgspec.Struct, frozen=True, rename="camel"):
    """What the model would be sent next."""

    session: Conversation
    route: dict[str, Any]
    workspace_id: str
    messages: list[Message]
    planning: bool = False


def read_context(client: HostClient, session_id: str, **limits: int) -> Context:
    return msgspec.convert(client.op("context", sessionId=session_id, **limits), Context)


def connect(home: Home) -> dict[str, HostClient]:
    clients = {key: HostClient(key, address) for key, address in running_hosts(home).items()}
    if not clients:
        raise PaodingError(_("No running DSH was found. Install the bridge (`paoding bridge install`) and start DSH."))
    return clients


def list_conversations(clients: Iterable[HostClient]) -> list[Conversation]:
    """Those that DSH's sidebar shows: running ones first, then the most recent."""
    ranked: list[tuple[tuple[bool, bool], float, Conversation]] = []
    failures, hosts = [], list(clients)
    for client in hosts:
        try:
            ranked += _ranked(client)
        except HostError as error:  # one that is shutting down must not hide the others
            failures.append(error)
    if failures and len(failures) == len(hosts):
        raise failures[0]
    best = {entry[2].id: entry for entry in sorted(ranked, key=lambda entry: entry[0])}
    return [entry[2] for entry in sorted(best.values(), key=lambda entry: (entry[0][0], entry[1]), reverse=True)]


def matching(conversations: Iterable[Conversation], wanted: str) -> list[Conversation]:
    """By id, by the start of an id, or by part of a title or of the folder's name."""
    among, text = list(conversations), wanted.strip().casefold()
    by_id = [one for one in among if text in (one.id.casefold(), one.short_id.casefold())]
    return by_id or [
        one
        for one in among
        if one.id.removeprefix("session-").startswith(text.removeprefix("session-"))
        or text in one.title.casefold()
        or text in PurePath(one.cwd).name.casefold()
    ]


def _ranked(client: HostClient) -> Iterator[tuple[tuple[bool, bool], float, Conversation]]:
    archived, loaded = set(client.op("archived")), {session["id"] for session in client.op("sessions")}
    for item in client.rpc("session/list", _request={})["items"]:
        if not (item["blank"] or item.get("origin") == "subagent" or item["sessionId"] in archived):
            # Hosts of one home list the same conversations, and only the one that has it open can use it.
            yield (item["running"], item["sessionId"] in loaded), item["updatedAt"], _from_listing(client.key, item)


def _from_listing(host: str, item: dict[str, Any]) -> Conversation:
    values = item.get("projections", {}).get("values", {})
    title = (values.get("title") or "").encode("utf-8", "replace").decode()
    preset = values.get("agentPreset") or ""
    return Conversation(item["sessionId"], item.get("cwd", ""), title, preset, running=item["running"], host=host)
