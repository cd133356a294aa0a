"""`paoding usage` as a whole process, start-up included, on logs the size of real work."""

import json
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import zstandard

from support.sandbox import PAODING, Sandbox
from support.usage_logs import DAY_MS, Log, encode, frame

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
        """Returns the size unpacked. Each step has one output token."""
        role = self.random.choice((None, *ROLES))
        header = {"origin": "subagent", "preset": f"paoding-role-{role}"} if role else {}
        log = Log(name, cwd=f"/work/{self.random.randrange(25)}", **header)
        log.now -= self.random.randrange(29 * DAY_MS)
        log.add("turn/start").add("system/message", text=self.text(6000)).add("request/header", tools=self.text(20_000))
        batches = [log.records[:1], log.records[1:]]
        for _step in range(steps):
            events = [event | {"time": log.now} for event in self.random.choice(pool)]
            batches += [events[:2], events[2:4], events[4:]]
        plain = [encode(batch) for batch in batches]
        log.save(box, b"".join(map(frame, plain)), folder=f"--{self.random.randrange(25)}--")
        return sum(map(len, plain))


def timed(box):
    command = [sys.executable, "-S", "-c", METER, PAODING, "usage", "--json"]
    result = subprocess.run(command, env=box.env, capture_output=True, check=True)
    seconds, peak = map(float, result.stderr.split())
    return seconds, peak, json.loads(result.stdout)


def many_logs(box, writer, pool, count):
    steps = [min(round(writer.random.lognormvariate(2.6, 1)) + 1, 600) for _log in range(count)]
    size = sum(writer.save(box, f"s{number}", n, pool) for number, n in enumerate(steps))
    os.sync()
    seconds, peak, report = timed(box)
    assert (report["totals"]["output_tokens"], report["skipped"]) == (sum(steps), 0)
    again = statistics.median(timed(box)[0] for _run in range(5))
    writer.save(box, "today", 100, pool)
    what = f"usage: {count:,} logs ({sum(steps):,} requests, {size / MB:.0f} MB unpacked)"
    targets = ("5 s", "300 ms") if count == 2000 else ("", "")
    return [
        (f"{what}, first time", f"{seconds:.2f} s, peak {peak:.0f} MB", targets[0]),
        (f"{what}, afterwards", f"{again * 1000:.0f} ms", targets[1]),
        (f"{what}, one changed", f"{timed(box)[0] * 1000:.0f} ms", targets[1]),
    ]


def huge_log(box, writer, pool, steps=60_000):
    size = writer.save(box, "huge", steps, pool)
    seconds, peak, report = timed(box)
    assert (report["totals"]["output_tokens"], report["skipped"]) == (steps, 0)
    return [
        (f"usage: one log of {size / MB:.0f} MB unpacked", f"{seconds:.2f} s, peak {peak:.0f} MB", "bounded memory")
    ]


def bomb(box):
    log = Log("bomb")
    log.save(box, log.frames()[0] + zstandard.compress(b"x" * 256 * MB) * 40)
    seconds, peak, report = timed(box)
    assert [skipped["reason"] for skipped in report["skipped_logs"]] == ["too_large"]
    return [("usage: a 10 GB decompression bomb", f"refused in {seconds:.2f} s, peak {peak:.0f} MB", "64 MB an event")]


def measure() -> list[tuple[str, str, str]]:
    writer, rows = Writer(), []
    pool = [writer.step() for _step in range(2000)]
    for case in (
        lambda box: many_logs(box, writer, pool, 20),
        lambda box: many_logs(box, writer, pool, 2000),
        lambda box: huge_log(box, writer, pool),
        bomb,
    ):
        with tempfile.TemporaryDirectory() as folder:
            rows += case(Sandbox(Path(folder)))
    return rows
