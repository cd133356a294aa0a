import os
import time
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate, pairwise
from types import SimpleNamespace
from unittest import mock

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from paoding.base.files import MEGABYTE
from paoding.live.client import Cancel
from paoding.live.completion import Completer
from paoding.service.usage import usage_report
from paoding.usage import readers
from paoding.usage.store import cache_path
from support.usage_logs import DAY_MS, Log, encode, frame


def report(box, days=None, workspace=None):
    return usage_report(box.home, days, workspace)


def outputs(rows):
    return {row.name: row.output_tokens for row in rows}


def reasons(found):
    return [log.reason for log in found.skipped_logs]


def read_afresh(box, log, data):
    log.save(box, data)
    cache_path(box.home).unlink(missing_ok=True)
    return report(box)


LONG_AGO = 1_700_000_000_000
counts = st.integers(0, 10**6)
# Half an emoji is what JavaScript leaves where it cuts a text short.
texts = st.text(st.characters() | st.sampled_from('\ud83d\udc00\n"\\'), max_size=40)
turns = st.lists(st.tuples(counts, counts, counts, texts, st.booleans()), min_size=1, max_size=6)


@settings(max_examples=120)
@given(turns, st.data())
def test_no_framing_changes_the_totals_and_no_fork_adds_to_them(box, turns, data):
    log, own = Log("s", at=LONG_AGO), []
    for *tokens, text, forks in turns:
        if forks:
            log, own = log.fork("s"), []
        log.turn(*tokens, text=text).add("session/end-seed").add("from/a-plugin", usage=text, message=[text])
        own.append(tokens)
    plain = encode(log.records)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(plain)), max_size=12)))
    found = read_afresh(box, log, b"".join(frame(plain[a:b]) for a, b in pairwise([0, *cuts, len(plain)])))
    totals = found.totals
    assert [totals.input_tokens, totals.cache_read_tokens, totals.output_tokens] == [*map(sum, zip(*own, strict=True))]
    assert (totals.turns, found.skipped) == (len(own), 0)


@settings(max_examples=120)
@given(st.lists(counts, min_size=1, max_size=6), st.data())
def test_a_log_cut_inside_a_frame_is_skipped_from_there_on(box, spent, data):
    log = Log("s", at=LONG_AGO)
    for output in spent:
        log.turn(0, 0, output)
    frames = log.frames(batch=3)  # the header, then one for each turn
    ends = list(accumulate(map(len, frames)))
    cut = data.draw(st.integers(0, ends[-1]) | st.sampled_from(ends))
    found = read_afresh(box, log, b"".join(frames)[:cut])
    checksum = 4  # a frame that lacks only this is all there
    assert found.totals.output_tokens == sum(n for n, end in zip(spent, ends[1:], strict=True) if end - checksum <= cut)
    assert reasons(found) == ([] if cut in ends else ["torn"])


@settings(max_examples=120)
@given(st.data())
def test_a_flipped_bit_never_gives_a_wrong_figure_in_silence(box, data):
    log = Log("s", at=LONG_AGO).turn(0, 0, 5).turn(0, 0, 70)
    damaged = bytearray(b"".join(log.frames()))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    found = read_afresh(box, log, bytes(damaged))
    assert found.totals.output_tokens in ((0, 5, 75) if found.skipped else (75,))


def endless(piece, megabytes):
    packer = zstandard.ZstdCompressor(level=1).compressobj()
    return b"".join(packer.compress(piece * (MEGABYTE // len(piece))) for _ in range(megabytes)) + packer.flush()


BAD = {
    "a newer format": ("unknown", lambda log: Log("bad", version=5).turn(1, 1, 1).frames()),
    "another program's": ("unknown", lambda log: [frame(b'{"hello":1}\n')]),
    "not zstd": ("damaged", lambda log: [b"plain words\n"]),
    "not JSON": ("damaged", lambda log: [*log.frames(), frame(b"oops\n")]),
    "a negative count": ("damaged", lambda log: log.turn(-1).frames()),
    "endless nesting": ("damaged", lambda log: [*log.frames(), frame(b'{"a":' + b"[" * 10**6 + b"\n")]),
    "empty": ("torn", lambda log: []),
    "a fork with no events of its own": ("torn", lambda log: log.fork("bad").frames()[:-1]),
    "one endless line": ("too_large", lambda log: [*log.frames(), endless(b"x", 80)]),
    "endless lines": ("too_large", lambda log: [*log.frames(), endless(b'{"type":"x"' + b" " * 4000 + b"}\n", 80)]),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_log_is_skipped_by_name_and_the_others_count(box, case):
    reason, frames = BAD[case]
    Log("good").turn(0, 0, 7).save(box)
    bad = Log("bad").turn(0, 0, 100)
    path = bad.save(box, b"".join(frames(bad)))
    for found in (report(box), report(box)):
        assert [(log.path, log.reason) for log in found.skipped_logs] == [(str(path), reason)]
        assert (found.totals.output_tokens, found.logs, found.skipped) == (7, 2, 1)


def test_a_pipe_in_place_of_a_log_does_not_hang(box):
    path = Log("s").save(box)
    path.unlink()
    os.mkfifo(path)
    box.write("sessions/.DS_Store", "x")
    assert reasons(report(box)) == ["unreadable"]


def test_converted_copied_and_uncompressed_logs_count_once(box):
    Log("s", version=3).turn(0, 0, 1).save(box)
    Log("s").turn(0, 0, 1).turn(0, 0, 20).save(box)
    Log("s").turn(0, 0, 1).save(box, folder="--copy--")
    plain = Log("plain").turn(0, 0, 300)
    plain.records = [dict(reversed(record.items())) for record in plain.records]
    plain.save(box, encode(plain.records).replace(b"\n", b"\r\n"), suffix="")
    assert (report(box).totals.output_tokens, report(box).skipped) == (321, 0)


def test_delegations_that_run_together_go_to_their_own_roles(box):
    parent = Log("parent").add("turn/start").call("0", "bash", description="plan", command='echo "prompt"')
    parent.call("1", "reviewer", description="plan", prompt="p").result("1", failed=True)
    parent.call("2", "design", description="plan", prompt="p").call("3", "implement", description="build", prompt="p")
    parent.add("subagent/catalog", childId="b", label="Builder · build")
    parent.add("subagent/catalog", childId="a", label="plan").result("0").result("2").result("3")
    parent.call("4", "workflow", script="…").add("subagent/catalog", childId="c", label="step").save(box)
    for child, output in (("a", 1), ("b", 2), ("c", 3), ("orphan", 4)):
        Log(child, origin="subagent").turn(0, 0, output).save(box)
    Log("d", origin="subagent", preset="paoding-role-scout--shop").turn(0, 0, 5).save(box)
    expected = {"main:orchestrator": 0, "design": 1, "implement": 2, "workflow": 3, "subagent": 4, "scout": 5}
    assert outputs(report(box).by_role) == expected


def test_delegations_with_one_description_are_told_apart_by_age(box):
    parent = Log("parent").add("turn/start")
    for role in ("design", "reviewer"):
        parent.call(role, role, description="look", prompt="p")
    for child, born, label in (("b", 2, "look"), ("a", 1, "Architect · look")):
        parent.add("subagent/catalog", childId=child, childCreatedAt=born, label=label).save(box)
        Log(child, origin="subagent").turn(0, 0, born).save(box)
    assert outputs(report(box).by_role) == {"main:orchestrator": 0, "design": 1, "reviewer": 2}


def test_failures_and_time(box):
    log = Log("s").turn(ms=1000).turn(ms=200, end="aborted").turn(ms=30, end="error").turn(ms=4, end="interrupted")
    log.now += DAY_MS  # idle
    log.add("turn/start").call("1", "bash").result("1", failed=True).result("1", "pruned", failed=True)
    usage = {"inputTokens": 9, "outputTokens": 2, "cacheWriteTokens": 5}
    log.now += 50_000  # this turn is still running
    log.add("assistant/attempt", stream=[{"chunk": {"usage": usage}}, {"chunk": {"reason": {"kind": "error"}}}])
    log.add("assistant/attempt", stream=[{"chunk": {"reason": {"kind": "aborted"}}}]).save(box)
    totals = report(box).totals
    assert (totals.turns, totals.failed_turns, totals.failed_requests, totals.failed_tools) == (5, 2, 1, 1)
    assert (totals.duration_ms, totals.total_tokens) == (51_234, 16)


def test_a_long_conversation_counts_only_its_days_in_the_period(box):
    noon = datetime.now().replace(hour=12)
    log = Log("s")
    for days_ago, output in ((40, 1), (7, 20), (6, 300), (0, 4000)):
        log.now = int((noon - timedelta(days_ago)).timestamp() * 1000)
        log.turn(0, 0, output)
    log.save(box)
    assert [report(box, days).totals.output_tokens for days in (1, 7, 30, None)] == [4000, 4300, 4320, 4321]
    assert report(box).by_role[0].last_day == date.today().isoformat()


def test_days_are_local_and_follow_a_change_of_time_zone(box):
    Log("s", at=int(datetime(2026, 3, 1, 18, 20, tzinfo=UTC).timestamp() * 1000)).turn(0, 0, 1).save(box)
    try:
        for zone, day in (("UTC0", "2026-03-01"), ("NPT-5:45", "2026-03-02")):
            os.environ["TZ"] = zone
            time.tzset()
            assert outputs(report(box).by_day) == {day: 1}
    finally:
        del os.environ["TZ"]
        time.tzset()


def test_one_workspace_however_its_path_is_written(box):
    (box.root / "link").symlink_to(box.root / "shop")
    Log("a", cwd=str(box.root / "shop")).turn(0, 0, 1).save(box)
    Log("b", cwd=str(box.root / "shop2")).turn(0, 0, 20).save(box)
    assert report(box, workspace=f"{box.root}/link/").totals.output_tokens == 1


def test_only_changed_logs_are_read_again_and_no_text_is_kept(box):
    growing = Log("a").turn(0, 0, 1).call("1", "design", description="private-words", prompt="private-words")
    growing.add("subagent/catalog", childId="b", label="private-words").save(box)
    Log("b").add("subagent/descriptor", persona="private-words").turn(0, 0, 20).save(box)
    doomed = Log("c").turn(0, 0, 300).save(box)
    assert report(box).totals.output_tokens == 321
    assert b"private" not in cache_path(box.home).read_bytes()
    path = growing.turn(0, 0, 4000).save(box)
    doomed.unlink()
    with mock.patch.object(readers, "read_file", wraps=readers.read_file) as read_file:
        assert report(box).totals.output_tokens == 4021
    assert [call.args[0] for call in read_file.call_args_list] == [str(path)]


def test_a_damaged_or_unwritable_cache_changes_nothing(box):
    Log("s").turn(0, 0, 7).save(box)
    box.write(cache_path(box.home), b"\x83junk")
    assert report(box).totals.output_tokens == 7
    cache_path(box.home).unlink()
    cache_path(box.home).mkdir()
    assert report(box).totals.output_tokens == 7


def test_side_calls_count_as_the_live_features_record_them(box):
    usage = {"inputTokens": 5, "cacheReadTokens": 15, "outputTokens": 2, "totalTokens": 22}
    chunks = [{"type": "usage", "usage": usage}, {"type": "finish", "reason": {"kind": "stop"}}]
    client = SimpleNamespace(stream=lambda *_args, **_options: (chunk for chunk in chunks))
    context = SimpleNamespace(route={"provider": "p", "model": "m"}, session=SimpleNamespace(cwd="/work/shop"))
    for kind in ("btw", "fresh", "btw"):
        list(Completer(box.home, client, context, kind, Cancel()).stream([]))
        with (box.home.state_dir / "calls.jsonl").open("ab") as file:
            file.write(b'{"format":1,"ti\n')
    found = report(box, 30)
    assert outputs(found.by_role) == {"live:btw": 4, "live:fresh": 2}
    assert (outputs(found.by_model), outputs(found.by_workspace)) == ({"m": 6}, {"/work/shop": 6})
    assert (found.totals.cache_share, reasons(found)) == (0.75, ["torn"])
