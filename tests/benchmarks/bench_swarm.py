"""Starting and cancelling eight children on both real hosts, and the board under eight streams."""

import json
import os
import statistics
import tempfile
import threading
import time
import uuid
from itertools import pairwise
from pathlib import Path
from unittest import mock

from support import live_model
from support.live_rig import served
from support.live_swarm import Stage, numbered, swarm_rig
from support.model import Call, chat_stream, messages_stream
from support.programs import HOSTS
from support.waiting import wait_for

RUNS, CHILDREN = 7, 8
STREAM_SECONDS, PIECES_A_SECOND = 4, 200


class Together(Call):
    """The same call, made several times in one step."""


def _several(encode):
    def encoded(model, reply):
        if not isinstance(reply, Together):
            return encode(model, reply)
        streams = [encode(model, Call(reply.tool, reply.args)).split("\n\n") for _ in range(CHILDREN)]
        start, end = (1, 4) if encode is messages_stream else (0, 1)
        mark = '"index": 0' if encode is messages_stream else '"index": 0, "id"'
        calls = [
            event.replace(mark, mark.replace("0", json.dumps(number)))
            for number, events in enumerate(streams)
            for event in events[start:end]
        ]
        return "\n\n".join([*streams[0][:start], *calls, *streams[0][end:]])

    return encoded


def _launch(stage, preset, call):
    """Seconds from the caller's reply until the last child's request arrives. The children are left held."""
    stage.rig.model.requests, stage.gate, times = [], threading.Event(), []
    session = stage.open(preset)
    stage.rig.model.replies["turn"] = lambda request: (times.append(time.perf_counter()), stage.reply(request))[1]
    stage.make(session, call)
    wait_for(lambda: stage.child_count() == CHILDREN)
    arrivals = [at for at, one in zip(times, stage.rig.model.requests, strict=False) if one.session != session]
    return max(arrivals) - times[0], session


def _release(stage, session):
    stage.gate.set()
    wait_for(lambda: not stage.live_children())
    stage.rig.settle(session)


def _swarm(**options):
    return Call("swarm_run", {"goal": uuid.uuid4().hex, "tasks": numbered(CHILDREN), **options})


def _starting_and_cancelling(stage, service, preset, tool):
    ours, native, one, rest = [], [], [], []
    for _run in range(RUNS + 1):
        seconds, session = _launch(stage, preset, Together(tool, {"description": "d", "prompt": "job:native"}))
        native.append(seconds)
        _release(stage, session)
        seconds, session = _launch(stage, preset, _swarm())
        ours.append(seconds)
        children = service.live.children.crew.rounds()[-1].children
        wait_for(lambda children=children: all(child.output for child in children))
        for samples, some in ((one, children[:1]), (rest, children)):
            began = time.perf_counter()
            service.live.children.cancel(some)
            samples.append(time.perf_counter() - began)
        _release(stage, session)
    ours, native, one, rest = (statistics.median(samples[1:]) * 1000 for samples in (ours, native, one, rest))
    where = f"{preset} on DSH {stage.rig.host.version}"
    return [
        (
            f"8 slices reach the model, {where}",
            f"{ours:.0f} ms ({ours / native:.2f}x)",
            f"{native:.0f} ms, target 1.25x",
        ),
        (f"Cancel one slice, then the other 7, {where}", f"{one:.0f} ms, {rest:.0f} ms", "target 250 ms"),
    ]


class _Pause(threading.Event):
    def wait(self, _timeout=None):
        time.sleep(1 / PIECES_A_SECOND)


def _smoothness(stage, service):
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from paoding.gui.board.window import Board

    application = QApplication.instance() or QApplication([])
    talk = ["streamed words ", _Pause()] * (PIECES_A_SECOND * STREAM_SECONDS * 3)
    stage.scripts = {f"s{number}": [talk] for number in range(CHILDREN)}
    _seconds, session = _launch(stage, "standard", _swarm())
    board, ticks, loop = Board(service.live), [], QEventLoop(application)
    board.open()
    application.processEvents()
    frames = QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
    frames.timeout.connect(lambda: ticks.append(time.perf_counter()))
    frames.start()
    QTimer.singleShot(STREAM_SECONDS * 1000, loop.quit)
    loop.exec()
    board.close()
    service.live.children.stop()
    _release(stage, session)
    gaps = sorted((later - earlier) * 1000 for earlier, later in pairwise(ticks))
    figures = f"{gaps[len(gaps) * 99 // 100]:.0f} ms at the 99th percentile, {gaps[-1]:.0f} ms at worst"
    return [(f"Gap between the board's 16 ms frames, 8 streams of {PIECES_A_SECOND} pieces/s", figures, "target 50 ms")]


def measure():
    rows = []
    encoders = {"messages_stream": _several(messages_stream), "chat_stream": _several(chat_stream)}
    for version in HOSTS:
        with (
            tempfile.TemporaryDirectory(prefix="bench-") as folder,
            swarm_rig(Path(folder, "user"), version) as rig,
            mock.patch.dict(os.environ, rig.box.env, clear=True),
            mock.patch.multiple(live_model, **encoders),
            served(rig.home) as service,
        ):
            stage = Stage(rig)
            stage.hold_all = True
            rows += _starting_and_cancelling(stage, service, "standard", "subagent")
            rows += _starting_and_cancelling(stage, service, "orchestrator", "implement")
            rows += _smoothness(stage, service) if version == HOSTS[0] else []
    return rows
