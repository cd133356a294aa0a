"""Swarms, routed children and the board on a real host, beside the host's own delegations.

A swarm has at most 64 slices, so 80 are two calls of 40 in one step. DSH 0.2.1 refuses a ninth child, so its own
delegations go 8 to a turn, and only 8 can be there to list or to stop.
"""

import contextlib
import json
import re
import statistics
import threading
import time
import uuid
from itertools import pairwise
from unittest import mock

from measuring import COMMAND, IN_DSH, TRAY, command_ms, elapsed_ms, medians, rows, scratch_user
from real_tray import trays

from support import live_model
from support.live_rig import Rig, booted, prompt, watching
from support.live_swarm import Stage, slices, swarm_user
from support.model import Call, messages_stream
from support.programs import NEW_HOST, OLD_HOST
from support.waiting import wait_for

SIZES = "a swarm of 8 slices (80 are two swarms of 40); 1 routed child"
RUNS, AT_ONCE = 3, 8
STREAM_SECONDS, PIECES_A_SECOND = 2, 200


class Step:
    """Several calls in one reply."""

    def __init__(self, calls):
        self.calls = list(calls)

    def encoded(self, encode, model):
        streams = [encode(model, call).split("\n\n") for call in self.calls]
        start, end, mark = (1, 4, '"index": 0') if encode is messages_stream else (0, 1, '"index": 0, "id"')
        calls = [
            event.replace(mark, mark.replace("0", str(number)))
            for number, events in enumerate(streams)
            for event in events[start:end]
        ]
        return "\n\n".join([*streams[0][:start], *calls, *streams[0][end:]])


def with_steps(encode):
    return lambda model, reply: reply.encoded(encode, model) if isinstance(reply, Step) else encode(model, reply)


class Pause(threading.Event):
    def wait(self, _timeout=None):
        time.sleep(1 / PIECES_A_SECOND)


class TimedStage(Stage):
    """Children named `held…` say a word and wait, those named `talk…` stream, and the rest finish at once."""

    def __init__(self, rig):
        super().__init__(rig)
        self.arrivals = []

    def reply(self, request):
        self.arrivals.append((time.perf_counter(), request))
        job = "" if request.session in self._due else self.job_of(request)
        if job.startswith("talk"):
            return ["streamed words ", Pause()] * PIECES_A_SECOND * 60
        return self.held(job) if job.startswith("held") else super().reply(request)

    def primed(self, calls):
        """A conversation whose next turn makes these calls."""
        session = self.open()
        self._due[session].append(Step(calls))
        return session

    def all_done_ms(self, session, calls, jobs):
        """From the user's message until the caller's model is sent the last of the children's results."""
        self.arrivals, self.rig.model.requests, started = [], [], time.perf_counter()
        self.make(session, Step(calls))

        def has_all(request):
            return request.session == session and {*re.findall(r"done-(\w+)", json.dumps(request.body))} >= {*jobs}

        wait_for(lambda: self.arrivals and has_all(self.arrivals[-1][1]), "every result", timeout=120)
        assert self.child_count() == len(jobs)
        self.rest(session)
        return (next(at for at, request in self.arrivals if has_all(request)) - started) * 1000

    def all_started_ms(self, session, calls):
        """From the user's message until as many children as run at once have reached the model."""
        self.arrivals, self.rig.model.requests, started = [], [], time.perf_counter()
        self.make(session, Step(calls))
        wait_for(lambda: self.child_count() == AT_ONCE, "the children to start")
        return (max(at for at, request in self.arrivals if request.session != session) - started) * 1000

    def rest(self, session):
        wait_for(lambda: not self.live_children(), "the children to end")
        self.rig.settle(session)


def names(kind, count):
    return [f"{kind}{number}" for number in range(count)]


def swarms(jobs, **options):
    parts = [jobs[start : start + 40] for start in range(0, len(jobs), 40)]
    return [Call("swarm_run", {"goal": uuid.uuid4().hex, "tasks": slices(*part), **options}) for part in parts]


def delegations(tool, jobs, **options):
    return [Call(tool, {"description": job, "prompt": f"job:{job}", **options}) for job in jobs]


def own_ms(stage, preset, tool, jobs):
    session, waves = stage.open(preset), [jobs[start : start + AT_ONCE] for start in range(0, len(jobs), AT_ONCE)]
    return sum(stage.all_done_ms(session, delegations(tool, wave), wave) for wave in waves)


def to_the_end(stage, count, preset="standard", tool="subagent"):
    jobs = names("s", count)
    return stage.all_done_ms(stage.open(preset), swarms(jobs), jobs), own_ms(stage, preset, tool, jobs)


def own_held(stage):
    figures, session = {}, stage.open()
    figures["own_start"] = stage.all_started_ms(session, delegations("subagent", names("held", AT_ONCE)))
    stage.rig.settle(session)
    children, listing = [one["id"] for one in stage.live_children()], Call("list_agents", {})
    figures["own_list"] = elapsed_ms(lambda: (stage.make(session, listing), stage.rig.settle(session)))
    assert all(child in listing.result for child in children)

    def interrupt():
        stage.make(session, Step(Call("interrupt_agent", {"agent_id": child}) for child in children))
        while any(one["running"] for one in stage.live_children()):
            time.sleep(0.005)

    figures["own_stop"] = elapsed_ms(interrupt)
    stage.rest(session)
    return figures


def our_held(stage, count):
    box, session = stage.rig.box, stage.open()
    box.run("board", "clear")
    figures = {"start": stage.all_started_ms(session, swarms(names("held", count), wait=False))}
    stage.rig.settle(session)
    figures["board"] = command_ms(box, "board", says=f"held{count - 1}", runs=3)
    figures["cancel"] = command_ms(box, "board", "cancel", "--all", says="Cancelled", runs=1)
    assert not stage.live_children()
    return figures


def in_dsh(stage, count):
    figures, routed = own_held(stage) | our_held(stage, count), names("r", count // AT_ONCE)
    figures["swarm"], figures["own"] = to_the_end(stage, count)
    figures["team"], figures["roles"] = to_the_end(stage, count, "orchestrator", "implement")
    calls = delegations("subagent_routed", routed, run_in_background=False)
    figures["routed"] = stage.all_done_ms(stage.open(), calls, routed)
    return figures | {"own_routed": own_ms(stage, "standard", "subagent", routed)}


def longest_gap_ms(tray):
    from PySide6.QtCore import Qt, QTimer

    ticks, frames = [time.perf_counter()], QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
    frames.timeout.connect(lambda: ticks.append(time.perf_counter()))
    frames.start()
    tray.until(lambda: ticks[-1] - ticks[0] > STREAM_SECONDS)
    frames.stop()
    return max(later - earlier for earlier, later in pairwise(ticks)) * 1000


def on_the_board(tray, count, held, talking):
    live, menu = tray.services.live, tray.shell.menu.live_rows
    tray.until(lambda: live.state.hosts)
    client = live.host(live.state.hosts[0].key).client

    def start(session):
        live.children.crew.clear(live.children.crew.rounds())
        client.rpc("session/prompt", request=prompt(session, "go"))
        tray.until(lambda: live.state.running_children == count)
        tray.until(lambda: sum(bool(child.output) for child in live.children.everyone()) == AT_ONCE)

    def states():
        groups = map(menu.board.tree.topLevelItem, range(menu.board.tree.topLevelItemCount()))
        return [group.child(row).text(0) for group in groups for row in range(group.childCount())]

    def cancel():
        with mock.patch("paoding.gui.board.window.confirm", return_value=True):
            return tray.ms(menu.board.cancel_all.click, lambda: states() == ["⊘ Cancelled"] * count)

    start(held)
    figures = {"open": tray.ms(live.show_board, lambda: menu.board.windowHandle().isExposed() and states())}
    figures["cancel_tray"] = cancel()
    start(talking)
    figures["gap"] = longest_gap_ms(tray)
    menu.board.close()
    figures["gap_closed"] = longest_gap_ms(tray)
    menu.board.open()
    cancel()
    return figures


@contextlib.contextmanager
def staged(version):
    encoders = {name: with_steps(getattr(live_model, name)) for name in ("messages_stream", "chat_stream")}
    with (
        scratch_user() as box,
        mock.patch.multiple(live_model, **encoders),
        booted(version, swarm_user(box, version).home.root) as host,
    ):
        stage = TimedStage(Rig(box, host))
        yield stage
        stage.gate.set()


@contextlib.contextmanager
def linked(stage):
    with watching(stage.rig.box):
        wait_for(lambda: not stage.call(stage.open(), "swarm_status").failed, "the link")
        to_the_end(stage, AT_ONCE)  # the host's first children load its code
        yield


def at_size(count):
    runs = range(RUNS if count > AT_ONCE else 2 * RUNS - 1)
    with staged(OLD_HOST) as stage, linked(stage):
        ours, own = map(statistics.median, zip(*(to_the_end(stage, count) for _run in runs), strict=True))
    with staged(NEW_HOST) as stage:

        def sessions():
            return [stage.primed(swarms(names(kind, count), wait=False)) for kind in ("held", "talk")]

        with linked(stage):
            figures = medians(in_dsh(stage, count) for _run in runs)
        with trays(stage.rig.box) as run:
            figures |= medians(run(on_the_board, count, *sessions()) for _run in range(RUNS))
    return figures | {"old_swarm": ours, "old_own": own}


def measure():
    own, listing = "DSH's own delegations", ("A turn that calls `list_agents`, on 8", "own_list")
    stopping = ("A turn that calls `interrupt_agent` on 8", "own_stop")
    frames = f"Longest gap between 16 ms frames, under 8 streams of {PIECES_A_SECOND} pieces a second"
    return rows(
        at_size(8),
        at_size(80),
        ("A swarm's first 8 slices reach the model", IN_DSH, "start", "8 of DSH's own", "own_start"),
        ("A swarm, until the caller has every result", IN_DSH, "swarm", own, "own"),
        ("The same on the team", IN_DSH, "team", "Delegations to `implement`", "roles"),
        ("The same on DSH 0.1.5, without the team", IN_DSH, "old_swarm", own, "old_own"),
        ("Routed children, until the caller has every result", IN_DSH, "routed", own, "own_routed"),
        ("Stop all, until the board shows it", TRAY, "cancel_tray", *stopping),
        ("`board cancel --all`", COMMAND, "cancel", *stopping),
        ("The board first opens", TRAY, "open", *listing),
        ("`board`", COMMAND, "board", *listing),
        (frames, TRAY, "gap", "With the board closed", "gap_closed"),
    )
