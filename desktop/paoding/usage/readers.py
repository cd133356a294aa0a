"""Reading one file: a log of DSH's, or our own record of side calls."""

import os
from collections import defaultdict
from collections.abc import Iterator

from msgspec.json import Decoder

from paoding.usage.conversation import Conversation
from paoding.usage.events import LiveCall
from paoding.usage.lines import decode, read_lines
from paoding.usage.model import LIVE, Reading, Session, SkipError
from paoding.usage.tallies import Tallies

_LIVE_CALL = Decoder(LiveCall)


def read_file(path: str, details: os.stat_result, *, is_log: bool) -> Reading:
    reading = Reading(details.st_size, details.st_mtime_ns)
    try:
        with open(path, "rb", buffering=1 << 16) as file:  # noqa: PTH123
            lines = _until_torn(read_lines(file, details.st_size, compressed=path.endswith(".zstd")), reading)
            reading.sessions = _conversation(lines) if is_log else _live_calls(lines, reading)
    except SkipError as error:
        reading.skipped = error.reason
    except OSError:
        reading.skipped = "unreadable"
    return reading


def _until_torn(lines: Iterator[bytes], reading: Reading) -> Iterator[bytes]:
    """What stands before a tear was spent, and DSH keeps it too. After other damage nothing can be trusted."""
    try:
        yield from lines
    except SkipError as error:
        if error.reason != "torn":
            raise
        reading.skipped = "torn"


def _conversation(lines: Iterator[bytes]) -> list[Session]:
    if (header := next(lines, None)) is None:
        raise SkipError("torn")
    conversation = Conversation(header)
    for line in lines:
        conversation.read(line)
    return [conversation.finish()]


def _live_calls(lines: Iterator[bytes], reading: Reading) -> list[Session]:
    groups = defaultdict[tuple[str, str], Tallies](Tallies)
    for line in lines:
        try:
            call = decode(_LIVE_CALL, line)
        except SkipError:
            reading.skipped = "torn"  # each line stands alone, so the others still count
        else:
            groups[LIVE + call.kind, call.workspace or ""].add_request(call.time, call.model, call.tokens)
    return [
        Session(f"{role}:{workspace}", workspace, role=role, cells=tallies.cells())
        for (role, workspace), tallies in groups.items()
    ]
