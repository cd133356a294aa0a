"""Asking MCP servers for their tools. The `mcp` package is heavy, so only the scanning process imports this."""

import asyncio
import contextlib
import logging
import os
import re
import sys
import tempfile
import threading
from collections.abc import AsyncIterator
from typing import IO, Any, TextIO, cast

import anyio
import httpx2
import msgspec
from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from paoding import __version__
from paoding.base.i18n import _
from paoding.host.programs import search_folders
from paoding.inventory.model import Tool, ToolGroup
from paoding.inventory.scanner import Job
from paoding.inventory.secrets import mask, secrets_in
from paoding.inventory.servers import Server
from paoding.team.tools import registered_name

MOST_TOOLS = 5000
_WITHHELD = re.compile(r"^DSH_|KEY|PASSWORD|SECRET|TOKEN", re.IGNORECASE)  # as DSH withholds them
_CAUSE_LIMIT = 300


def main() -> int:
    """Reads a job as one line, and prints a line for each server as it answers. The end of its input stops it."""
    logging.disable()  # the client would log the addresses, which can hold keys
    asyncio.run(_ask_all(msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)))
    return 0


async def _ask_all(job: Job) -> None:
    loop = asyncio.get_running_loop()
    async with anyio.create_task_group() as tasks:

        def stop_with_the_parent() -> None:
            os.read(sys.stdin.fileno(), 1)
            with contextlib.suppress(RuntimeError):  # the loop has ended
                loop.call_soon_threadsafe(tasks.cancel_scope.cancel)

        threading.Thread(target=stop_with_the_parent, daemon=True).start()
        for server in job.servers:
            tasks.start_soon(_ask, server, job.timeout)


async def _ask(server: Server, timeout: float) -> None:
    answered, statuses = False, list[int]()

    def answer(tools: tuple[Tool, ...] = (), failure: str = "") -> None:
        nonlocal answered
        if not answered:
            answered = True
            cause = mask(failure, secrets_in(msgspec.to_builtins(server) | {"args": list(server.args)}))[:_CAUSE_LIMIT]
            with contextlib.suppress(OSError):
                sys.stdout.buffer.write(msgspec.json.encode(ToolGroup("mcp", server.name, tools, False, cause)) + b"\n")
                sys.stdout.buffer.flush()

    client = types.Implementation(name="paoding-desktop", version=__version__)
    with tempfile.TemporaryFile() as errors:
        try:
            async with (
                _connect(server, errors, statuses) as (incoming, outgoing),
                ClientSession(incoming, outgoing, client_info=client) as session,
            ):
                # Answer before leaving: a server can take seconds to shut down.
                with anyio.move_on_after(timeout):
                    answer(await _list_tools(session, server.name))
                answer(failure=_("It did not answer within {n:.0f} seconds.").format(n=timeout))
        except Exception as error:
            answer(failure=_cause(error, server, errors, statuses))


@contextlib.asynccontextmanager
async def _connect(server: Server, errors: IO[bytes], statuses: list[int]) -> AsyncIterator[Any]:
    if server.transport == "stdio":
        env = {name: value for name, value in os.environ.items() if not _WITHHELD.search(name)}
        env |= {"PATH": os.pathsep.join(map(str, search_folders())), **server.env}
        launch = StdioServerParameters(command=server.command, args=list(server.args), env=env, cwd=server.cwd or None)
        async with stdio_client(launch, cast(TextIO, errors)) as ends:
            yield ends
        return

    async def note(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            statuses.append(response.status_code)

    is_local = httpx2.URL(server.url).host in ("localhost", "127.0.0.1", "::1")  # out of any proxy's reach
    hooks = {"response": [note]}
    async with (
        httpx2.AsyncClient(headers=server.headers, timeout=None, trust_env=not is_local, event_hooks=hooks) as http,
        streamable_http_client(server.url, http_client=http) as ends,
    ):
        yield ends


async def _list_tools(session: ClientSession, server: str) -> tuple[Tool, ...]:
    if (await session.initialize()).capabilities.tools is None:
        return ()
    tools: dict[str, Tool] = {}
    cursors: list[str] = []
    while True:
        page = await session.list_tools(params=types.PaginatedRequestParams(cursor=cursors[-1]) if cursors else None)
        for tool in page.tools:
            name = registered_name(f"mcp__{server}__{tool.name}")
            tools[name] = Tool.measured(name, tool.description or "", tool.input_schema)
        if len(tools) > MOST_TOOLS or page.next_cursor in cursors:
            raise ValueError(_("its list of tools repeats itself or has more than {n}").format(n=MOST_TOOLS))
        if not page.next_cursor:
            return tuple(tools.values())
        cursors.append(page.next_cursor)


def _cause(error: BaseException, server: Server, errors: IO[bytes], statuses: list[int]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, FileNotFoundError):
        return _('"{name}" was not found.').format(name=error.filename or server.command)
    if statuses and statuses[-1] >= 400:
        return _("It answered with HTTP status {code}.").format(code=statuses[-1])
    errors.seek(max(errors.seek(0, os.SEEK_END) - 8192, 0))
    lines = errors.read().decode("utf-8", "replace").strip().splitlines()
    said = next((line for line in reversed(lines) if re.search(r"(?i)error\b", line)), lines[-1] if lines else "")
    cause = ": ".join(filter(None, (str(error) or type(error).__name__, said.strip())))
    return _("It failed: {cause}").format(cause=cause)
