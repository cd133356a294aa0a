"""Every round: which children may start, who waits for them, and what happens at the end."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from paoding.base.errors import PaodingError
from paoding.live.children import reports
from paoding.live.children.model import Child, Round
from paoding.live.children.store import Store
from paoding.live.children.turns import Turn
from paoding.live.client import Cancel, HostClient, HostError
from paoding.live.link import log_fault

MOST_LIVE = 8  # for one conversation: DSH's own cap, where it has one
KEPT_ROUNDS = 100  # of each kind
_STOP_PATIENCE = 10
_ORPHANED = "Paoding Desktop closed or lost its link, so this background work was stopped and no report will come: {}"


@dataclass
class _Active:
    round: Round
    client: HostClient
    background: bool = False
    promising: threading.Thread | None = None  # leaves word with the bridge, in case this app dies
    waiters: int = 0
    turns: dict[str, Turn] = field(default_factory=dict)


class Crew:
    """`on_change` says that `unfinished` may differ, and `on_end` that a round is over. Neither gets the lock."""

    def __init__(self, store: Store, on_change: Callable[[], None], on_end: Callable[[Round], None]) -> None:
        self._store, self._on_change, self._on_end = store, on_change, on_end
        self._rounds = {one.key: one for one in store.load()}
        self._active: dict[str, _Active] = {}
        self._changed = threading.Condition()

    def rounds(self) -> list[Round]:
        """Oldest first. It takes no lock, so that the board never waits."""
        return list(self._rounds.copy().values())

    @property
    def unfinished(self) -> int:
        return sum(not child.is_over for one in self._active.copy().values() for child in one.round.children)

    def run(
        self, key: str, plan: Callable[[], Round], client: HostClient, *, wait: Cancel | None, rerun: bool = False
    ) -> tuple[Round, bool]:
        """The round with this key, and whether it is new. `plan` is not asked while an earlier one will do.

        With `wait` it returns when the round is over. Without, the round will report to its conversation.
        """
        planned = None
        while True:
            with self._changed:
                earlier = self._rounds.get(key)
                if earlier and not (rerun or earlier.stopped or earlier.state in ("failed", "cancelled")):
                    return self._attend(earlier, wait), False
                if planned and key not in self._active:
                    self._admit(planned, client)
                    return self._attend(planned, wait), True
                if planned:  # two copies of one round would write over each other
                    self._stop_and_await(self._active[key])
            planned = planned or plan()

    def resume(self, round_: Round, client: HostClient) -> None:
        """Puts it, in the background, in the place of the finished round with the same key."""
        with self._changed:
            if round_.key in self._active:
                raise PaodingError("This child is still working. Wait for it, or stop it first.")
            self._admit(round_, client)
            self._attend(round_, None)

    def cancel(self, children: Iterable[Child], *, by_caller: bool = False, only_queued: bool = False) -> bool:
        """Whether they have all stopped, after waiting a while. `by_caller`: it needs no report of that."""
        wanted = {child.id for child in children}
        with self._changed:
            touched = []
            for active in self._active.values():
                some = [child for child in active.round.children if child.id in wanted]
                if some := [child for child in some if child.state == "queued" or not only_queued]:
                    touched.append((active, some))
            for active, some in touched:
                active.waiters += by_caller
                self._cancel(active, some)
            stopped = self._changed.wait_for(
                lambda: all(child.is_over for _active, some in touched for child in some), _STOP_PATIENCE
            )
            for active, _some in touched:
                active.waiters -= by_caller
        self._on_change()
        return stopped

    def cancel_unlinked(self, hosts: Collection[str]) -> None:
        """An engine does not notice that the DSH which asked for it has gone. Returns at once."""
        with self._changed:
            for active in [one for one in self._active.values() if one.client.key not in hosts]:
                active.background = False  # the bridge has said so itself
                self._cancel(active, active.round.children)

    def clear(self, rounds: Iterable[Round]) -> int:
        """Forgets those that are over, so that they can run again."""
        with self._changed:
            over = [one for one in rounds if one.key not in self._active and self._rounds.get(one.key) is one]
            for one in over:
                del self._rounds[one.key]
                self._store.delete(one)
        return len(over)

    def _admit(self, round_: Round, client: HostClient) -> None:
        if earlier := self._rounds.pop(round_.key, None):
            self._store.delete(earlier)
        alike = [one for one in self.rounds() if one.kind == round_.kind]
        self.clear(alike[: max(len(alike) + 1 - KEPT_ROUNDS, 0)])
        self._rounds[round_.key], self._active[round_.key] = round_, _Active(round_, client)
        self._start_what_fits()
        _in_thread(self._on_change)

    def _attend(self, round_: Round, wait: Cancel | None) -> Round:
        active = self._active.get(round_.key)
        if active is None:
            return round_
        if wait is None:
            if not active.background:
                active.background = True
                notice = _notice(round_, _ORPHANED.format(round_.goal[:200]), wake=False)
                active.promising = _in_thread(lambda: _tell(active.client, "promise", notice))
            return round_
        active.waiters += 1
        wait.on_set(self._wake)
        self._changed.wait_for(lambda: wait.is_set or round_.is_over)
        active.waiters -= 1
        if not (round_.is_over or active.waiters or active.background):
            self._cancel(active, round_.children)
        wait.check()
        return round_

    def _stop_and_await(self, active: _Active) -> None:
        self._cancel(active, active.round.children)
        self._changed.wait_for(lambda: active.round.is_over)

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _cancel(self, active: _Active, children: list[Child]) -> None:
        round_ = active.round
        round_.stopped |= len(children) == len(round_.children)
        for child in children:
            if turn := active.turns.get(child.id):
                turn.stop()
            elif not child.is_over:
                child.state = "cancelled"
        self._advance(active)

    def _start_what_fits(self) -> None:
        live = Counter[str]()
        for active in self._active.values():
            live[active.round.conversation.id] += len(active.turns)
        for active in self._active.values():
            round_, conversation = active.round, active.round.conversation.id
            for child in round_.children:
                if child.is_over or child.id in active.turns:
                    continue
                if len(active.turns) >= round_.concurrency or live[conversation] >= MOST_LIVE:
                    break
                if child.is_reviewer:
                    if not all(one.is_over for one in round_.slices):
                        break
                    child.order = replace(child.order, prompt=reports.review_prompt(round_))
                live[conversation] += 1
                active.turns[child.id] = Turn(active.client, round_, child)
                _in_thread(partial(self._work, active, child))

    def _work(self, active: _Active, child: Child) -> None:
        try:
            state, error = active.turns[child.id].run()
        except Exception as fault:
            log_fault(fault)
            state, error = "failed", "Paoding Desktop failed unexpectedly. Its log has details."
        with self._changed:
            child.error, child.tool, child.target, child.ended = error, "", "", time.time()
            child.state = state
            del active.turns[child.id]
            self._advance(active)
        self._on_change()

    def _advance(self, active: _Active) -> None:
        round_ = active.round
        if all(child.state in ("failed", "cancelled") for child in round_.slices):
            for child in round_.children[len(round_.slices) :]:
                child.state = "cancelled"  # there is nothing to review
        if round_.is_over:
            del self._active[round_.key]
            self._store.save(round_)
            is_told = bool(active.waiters or not active.background or round_.children[0].host_reports)
            _in_thread(lambda: self._report(active, is_told=is_told))
        self._start_what_fits()
        self._changed.notify_all()

    def _report(self, active: _Active, *, is_told: bool) -> None:
        round_ = active.round
        if active.promising:
            active.promising.join()
            text = "" if is_told else f"Background work has ended.\n{reports.report(round_)}"
            # Whoever stopped it does not want the agent to wake up and start it again.
            _tell(active.client, "tell", _notice(round_, text, wake=not round_.stopped))
        self._on_change()
        self._on_end(round_)


def _notice(round_: Round, text: str, *, wake: bool) -> dict[str, object]:
    names = {"key": f"{round_.children[0].id}-{round_.created}", "sessionId": round_.conversation.id}
    return names | {"summary": reports.headline(round_) if round_.is_over else "Stopped", "text": text, "wake": wake}


def _tell(client: HostClient, operation: str, notice: dict[str, object]) -> None:
    with contextlib.suppress(HostError):
        client.op(operation, **notice)


def _in_thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="child", daemon=True)
    thread.start()
    return thread
