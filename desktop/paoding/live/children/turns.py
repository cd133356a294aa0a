"""Running one child to its end, in DSH or in an engine, and keeping its row up to date."""

import contextlib
import os
import threading
import time
from pathlib import Path
from typing import Any

import msgspec

from paoding.engines.model import Permission, Progress
from paoding.live.children.model import DSH, Child, Round, State
from paoding.live.client import Cancel, CancelledError, HostClient, HostError

_HOST_IS_FULL = "ACTIVATION_LIMIT_REACHED"
_RETRY_SECONDS = 0.25  # DSH's own children share the cap, and nothing tells us when one of those ends
_TARGETS = ("file_path", "path", "command", "pattern", "url", "query")
_ENDINGS = {"max-tokens": "It ran out of tokens.", "blocked": "DSH refused its turn."}


class Turn:
    def __init__(self, client: HostClient, round_: Round, child: Child) -> None:
        self._client, self._round, self._child = client, round_, child
        self._stop, self._stream = threading.Event(), Cancel()
        self._ending: dict[str, Any] = {}
        self._is_new_message = True

    def run(self) -> tuple[State, str]:
        """Its final state, and the cause of a failure."""
        return self._in_dsh() if self._child.order.engine == DSH else self._in_engine()

    def stop(self) -> None:
        """Returns at once. `run` returns when the child has really stopped."""
        self._stop.set()
        if self._child.order.engine == DSH:
            threading.Thread(target=self._ask_to_stop, name="child-stop", daemon=True).start()

    def _ask_to_stop(self) -> None:
        try:
            self._client.op("stop", key=self._child.id)
        except HostError:
            self._stream.set()  # the bridge also stops a child whose stream is closed

    def _in_dsh(self) -> tuple[State, str]:
        while not self._stop.is_set():
            try:
                self._follow()
                break
            except CancelledError:
                break
            except HostError as error:
                # A sub-agent that waited for a place could be waiting for its own.
                if error.code == _HOST_IS_FULL and not self._round.conversation.parent:
                    self._stop.wait(_RETRY_SECONDS)
                elif not self._stop.is_set():
                    return "failed", str(error)
        kind = self._ending.get("kind", "")
        if kind == "completed":
            return "completed", ""
        if kind == "aborted" or self._stop.is_set():
            return "cancelled", ""
        return "failed", self._ending.get("error", {}).get("message") or _ENDINGS.get(kind, "It ended unexpectedly.")

    def _follow(self) -> None:
        child = self._child
        spec = msgspec.structs.asdict(child.order) | {"key": child.id, "resume": child.session}
        items = self._client.stream("child", self._stream, parentId=self._round.conversation.id, **spec)
        with contextlib.closing(items):
            for item in items:
                self._hear(item)

    def _hear(self, item: dict[str, Any]) -> None:
        child, kind = self._child, item["type"]
        child.heard = time.time()
        if kind == "text" and item["text"]:
            child.output = item["text"] if self._is_new_message else child.output + item["text"]
            self._is_new_message = False
        elif kind == "accepted" and self._stop.is_set():  # the first request to stop came too early
            self._ask_to_stop()
        elif kind == "started":
            child.session, child.host_reports = item["id"], item["hostReports"]
            child.begin()
        elif kind == "step":
            child.steps += 1
            self._is_new_message = True
        elif kind == "call":
            child.tool, child.target = item["name"], _target(item["args"])
        elif kind == "result":
            child.tool = child.target = ""
            if not item["failed"] and (path := _written(item["name"], item["args"])):
                resolved = os.path.normcase(os.path.realpath(Path(self._round.caller.cwd, path)))
                child.written = tuple(dict.fromkeys((*child.written, resolved)))
        elif kind == "end":
            self._ending = item["reason"]

    def _in_engine(self) -> tuple[State, str]:
        from paoding.engines.run import run_turn

        child, order = self._child, self._child.order

        def note(progress: Progress) -> None:
            child.heard, child.steps, child.written = time.time(), progress.steps, progress.written
            child.tool, child.target, child.output = progress.tool, progress.file, progress.words

        try:  # the caller's level may have changed while the child was queued or finished
            level = Permission(self._client.op("caller", sessionId=self._round.conversation.id)["sandbox"])
        except HostError as error:
            return "failed", str(error)
        child.begin()
        place, model = Path(self._round.caller.cwd), order.route.get("model")
        result = run_turn(order.engine, order.prompt, place, level, model, child.session or None, note, self._stop)
        refused = f"Refused at your permission level: {', '.join(result.denied)}" if result.denied else ""
        child.session = result.resume or child.session
        child.output = "\n\n".join(filter(None, (result.output, refused)))
        return result.state, result.error


def _target(arguments: dict[str, str]) -> str:
    return next((arguments[name] for name in _TARGETS if name in arguments), "")


def _written(tool: str, arguments: dict[str, str]) -> str:
    writes = tool in ("write", "edit") or (tool == "str_replace_editor" and arguments.get("command") != "view")
    return _target(arguments) if writes else ""
