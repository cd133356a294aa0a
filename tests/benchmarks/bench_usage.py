"""The Usage page and `paoding usage`, on logs the size of real work."""

import json
import os
import random
import statistics
import subprocess
import sys
import sysconfig
from pathlib import Path

import zstandard
from measuring import COMMAND, TRAY, rows, scratch_user
from real_tray import trays

from paoding.usage.store import cache_path
from support.sandbox import PAODING
from support.usage_logs import DAY_MS, Log, encode, frame

SIZES = "200 logs (41 MB unpacked)"
MB = 1024 * 1024
ROLES = ("design", "implement", "search_external", "search_internal_deep")
# A small parent, because a child's peak memory starts from that of the process that forked it.
METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - began, peak / (1024 * 1024 if sys.platform == "darwin" else 1024), file=sys.stderr)
"""
PLAIN_READER = """
import io, json, pathlib, sys, zstandard
tokens = 0
for path in pathlib.Path(sys.argv[1]).rglob("*.zstd"):
    with zstandard.ZstdDecompressor().stream_reader(path.open("rb"), read_across_frames=True) as log:
        answers = (one for one in map(json.loads, io.BufferedReader(log)) if one["type"] == "assistant/message")
        tokens += sum(answer["data"]["usage"]["outputTokens"] for answer in answers)
print(tokens)
"""


class Writer:
    """Real source code for text, so that it packs as real logs do. Like DSH, it writes three frames a step."""

    def __init__(self):
        self.random = random.Random(5)
        files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        self._corpus = "".join(path.read_text("utf-8", "replace") for path in files)

    def text(self, size):
        start = self.random.randrange(len(self._corpus) - int(size))
        return self._corpus[start : start + int(size)]

    def step(self):
        log, spread = Log(""), self.random.lognormvariate
        said = self.text(min(spread(6.3, 0.9), 20_000))
        pieces = [said[start : start + 5] for start in range(0, len(said), 5)]
        stream = [{"type": "text-chunks", "dt": [20] * len(pieces), "texts": pieces}, {"chunk": {"text": said}}]
        log.add("step/start").add("session-log-deepseek/delivery-accepted").answer(
            900, 20_000, 1, text=said, stream=stream
        )
        log.call("c", "bash", command=self.text(150)).result("c", self.text(min(spread(7.6, 1.1), 50_000)))
        return log.add("step/end").records[1:]

    def save(self, box, name, steps, pool):
        """Each step has one output token."""
        role = self.random.choice((None, *ROLES))
        header = {"origin": "subagent", "preset": f"paoding-role-{role}"} if role else {}
        log = Log(name, cwd=f"/work/{self.random.randrange(25)}", **header)
        log.now -= self.random.randrange(29 * DAY_MS)
        log.add("turn/start").add("system/message", text=self.text(6000)).add("request/header", tools=self.text(20_000))
        batches = [log.records[:1], log.records[1:]]
        for _step in range(steps):
            events = [event | {"time": log.now} for event in self.random.choice(pool)]
            batches += [events[:2], events[2:4], events[4:]]
        log.save(box, b"".join(frame(encode(batch)) for batch in batches), folder=f"--{len(name)}--")


def metered(box, *argv):
    result = subprocess.run([sys.executable, "-S", "-c", METER, *argv], env=box.env, capture_output=True, check=True)
    seconds, peak = map(float, result.stderr.split())
    return seconds * 1000, peak, json.loads(result.stdout)


def usage(box):
    return metered(box, PAODING, "usage", "--json")


def open_the_page(tray, requests):
    taken = tray.ms(lambda: tray.open("usage"), lambda: tray.shell.window.page("usage").report)
    assert tray.shell.window.page("usage").report.totals.output_tokens == requests
    return taken


def read_first(box, requests):
    os.sync()
    plain, plain_peak, counted = metered(box, sys.executable, "-c", PLAIN_READER, box.home.root / "sessions")
    first, peak, report = usage(box)
    assert (counted, report["totals"]["output_tokens"], report["skipped"]) == (requests, requests, 0)
    return {"plain": plain, "plain_mb": plain_peak, "first": first, "peak_mb": peak}


def many_logs(writer, pool, count):
    steps = [min(round(writer.random.lognormvariate(2.6, 1)) + 1, 600) for _log in range(count)]
    with scratch_user() as box:
        for number, length in enumerate(steps):
            writer.save(box, f"s{number}", length, pool)
        figures = read_first(box, sum(steps))
        with trays(box) as run:
            cache_path(box.home).unlink()
            figures["tray_first"] = run(open_the_page, sum(steps))
            figures["tray_again"] = statistics.median(run(open_the_page, sum(steps)) for _run in range(3))
        changed = ((writer.save(box, "today", 100 + run, pool), usage(box)[0])[1] for run in range(5))
        return figures | {"again": statistics.median(changed)}


def one_log(writer, pool, steps):
    with scratch_user() as box:
        writer.save(box, "long", steps, pool)
        return read_first(box, steps)


def bomb(gigabytes):
    with scratch_user() as box:
        log = Log("bomb")
        log.save(box, log.frames()[0] + zstandard.compress(b"x" * 256 * MB) * 4 * gigabytes)
        taken, peak, report = usage(box)
    assert [skipped["reason"] for skipped in report["skipped_logs"]] == ["too_large"]
    return {"refused": taken, "peak_mb": peak}


def measure():
    writer, plain = Writer(), "Decoding every line in Python"
    pool = [writer.step() for _step in range(2000)]
    yield from rows(
        *(many_logs(writer, pool, count) for count in (200, 2000)),
        ("The Usage page, the first time", TRAY, "tray_first", plain, "plain"),
        ("The Usage page, afterwards", TRAY, "tray_again", plain, "plain"),
        ("`usage`, the first time", COMMAND, "first", plain, "plain"),
        ("Its peak memory", COMMAND, "peak_mb", plain, "plain_mb"),
        ("`usage`, with one log changed", COMMAND, "again", plain, "plain"),
    )
    yield from rows(
        *(one_log(writer, pool, steps) for steps in (6_000, 60_000)),
        ("One log of 6,000 requests (48 MB)", COMMAND, "first", plain, "plain"),
        ("Its peak memory", COMMAND, "peak_mb", plain, "plain_mb"),
    )
    yield from rows(
        bomb(1),
        bomb(10),
        ("Refusing a log that unpacks to 1 GB", COMMAND, "refused"),
        ("Its peak memory", COMMAND, "peak_mb"),
    )
