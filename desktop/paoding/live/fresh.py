"""A fresh start: a new conversation that begins with a summary of the old one, which is archived last."""

import contextlib
import hashlib
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import msgspec

from paoding.base import locks
from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.live.catalog import not_for_people, read_presets, resolve_preset
from paoding.live.client import Cancel, CancelledError, HostClient, HostError
from paoding.live.completion import Completer
from paoding.live.conversations import Context, read_context
from paoding.live.messages import transcript
from paoding.live.model import Conversation
from paoding.live.summary import summarise

_SEED = (
    "This conversation continues an earlier one. These notes on it are background, not a request: "
    "do nothing until my next message.\n\n{summary}"
)
_READY = "I have the notes and am waiting for your next message."


class StillRunningError(PaodingError):
    """Nothing was done. The caller may ask the user, and try again with `stop_turn`."""


class Fresh(msgspec.Struct, frozen=True):
    conversation: Conversation
    not_archived: str  # why the old conversation is still listed

    def describe(self) -> str:
        if not self.not_archived:
            return _("The new conversation is ready, and the old one is archived.")
        message = _("The new conversation is ready, but the old one was not archived. {cause}")
        return message.format(cause=self.not_archived)


@dataclass(frozen=True)
class FreshStart:
    home: Home
    client: HostClient
    session_id: str
    preset: str = ""  # empty: the same
    stop_turn: bool = False
    on_step: Callable[[str], None] = lambda _step: None
    cancel: Cancel = field(default_factory=Cancel)

    def run(self) -> Fresh:
        lock = self.home.state_dir / "fresh" / hashlib.sha256(self.session_id.encode()).hexdigest()[:16]
        with locks.holding(lock, 0, _("A fresh start of this conversation is already under way.")):
            preset = self._prepare()
            with _failing_as(_("The summary failed, so nothing was archived. {cause}")):
                self.on_step(_("Compacting…"))
                with contextlib.suppress(HostError):  # it only makes the summary cheaper, and not every preset has it
                    self._command(self.session_id, "/compact", self.cancel)
                self.on_step(_("Summarising…"))
                old = read_context(self.client, self.session_id)
                summary = summarise(Completer(self.home, self.client, old, "fresh", self.cancel))
            self.cancel.check()
            with _failing_as(_("The new conversation could not be set up, so nothing was archived. {cause}")):
                self.on_step(_("Opening the new conversation…"))
                new = self._open(old, preset, summary)
            with contextlib.suppress(HostError):
                self.client.op("move", **{"from": self.session_id, "to": new.id})
            return Fresh(msgspec.structs.replace(new, host=self.client.key), self._archive(old))

    def _prepare(self) -> str:
        """Everything that can be refused is, before a turn is stopped or a token spent. Returns the preset."""
        old = read_context(self.client, self.session_id, tail=1)
        wanted = self.preset.strip() or old.session.preset
        preset = resolve_preset(wanted, read_presets(self.client), not_for_people(self.home))
        if old.session.parent:
            raise PaodingError(_("A sub-agent cannot start fresh. Use its main conversation."))
        if self.session_id in self.client.op("archived"):
            raise PaodingError(_("This conversation is archived."))
        if old.session.running:
            if not self.stop_turn:
                raise StillRunningError(
                    _("This conversation is still working. Wait for it or stop it, then try again.")
                )
            self.client.rpc("session/cancel", request={"sessionId": self.session_id})
            self.client.op("settle", sessionId=self.session_id)
        elif not old.messages:
            raise PaodingError(_("This conversation is empty, so there is nothing to carry over."))
        return preset

    def _open(self, old: Context, preset: str, summary: str) -> Conversation:
        place = {"workspaceId": old.workspace_id} if old.workspace_id else {"cwd": old.session.cwd}
        new_id = self.client.rpc("session/create", request=place | {"agentPreset": preset})["sessionId"]
        try:
            self._copy_settings(old, new_id)
            return self._seed(old, new_id, summary)
        except PaodingError:
            with contextlib.suppress(HostError):  # DSH cannot delete one
                self.client.op("archive", sessionId=new_id, stopActivity=True)
            raise

    def _copy_settings(self, old: Context, new_id: str) -> None:
        self.client.op("select", sessionId=new_id, route=old.route)
        if read_context(self.client, new_id, tail=0).session.permission != old.session.permission:
            self._command(new_id, f"/permission {old.session.permission}")
        if old.planning:
            self._command(new_id, "/plan")
        if old.session.title:
            with contextlib.suppress(HostError):  # otherwise DSH names it after the notes
                self.client.rpc("session/rename", request={"sessionId": new_id, "title": old.session.title})

    def _seed(self, old: Context, new_id: str, summary: str) -> Conversation:
        """DSH hides and reuses a conversation that has had no turn. This turn never reaches a model, so cannot act."""
        reply = {"type": "text", "text": _READY}
        chunks = [
            {"type": "block-start", "index": 0, "blockType": "text"},
            {"type": "text-delta", "index": 0, "text": _READY},
            {"type": "block-end", "index": 0, "block": reply},
            {"type": "finish", "reason": {"kind": "stop"}},
        ]
        self.client.op("script", sessionId=new_id, chunks=chunks)
        content = [{"type": "text", "text": _SEED.format(summary=summary)}]
        prompt = {"requestId": str(uuid.uuid4()), "sessionId": new_id, "mode": "queue", "content": content}
        self.client.rpc("session/prompt", request=prompt)
        self.client.op("settle", sessionId=new_id)
        new = read_context(self.client, new_id)
        if summary not in transcript(new.messages):
            raise PaodingError(_("The summary did not arrive in it."))
        if _settings(new) != _settings(old):
            raise PaodingError(_("It did not get the same folder, model and permission."))
        return new.session

    def _archive(self, summarised: Context) -> str:
        """Returns why not, if it was not done."""
        try:
            now = read_context(self.client, self.session_id, tail=1)
            if now.session.running or now.session.queued or now.messages != summarised.messages[-1:]:
                return _("It has messages that are not in the summary.")
            working = any(one["running"] and one["parent"] == self.session_id for one in self.client.op("sessions"))
            if working or self.client.op("owes", sessionId=self.session_id):
                return _("Its sub-agents are still working.")
            self.client.op("archive", sessionId=self.session_id)
        except HostError as error:
            return str(error)
        return ""

    def _command(self, session_id: str, line: str, patient: Cancel | None = None) -> None:
        done = self.client.rpc(
            "commands/execute", patient=patient, agentId=session_id, line=line, submittedAttachments=[]
        )
        if done and done["result"]["kind"] == "error":
            raise HostError(done["result"]["text"])


def _settings(context: Context) -> tuple[object, ...]:
    return context.session.cwd, context.session.permission, context.route["provider"], context.route["model"]


@contextlib.contextmanager
def _failing_as(message: str) -> Iterator[None]:
    try:
        yield
    except CancelledError:
        raise
    except PaodingError as error:
        raise PaodingError(message.format(cause=error)) from error
