"""Finding the logs, and reading only those that changed since last time."""

import contextlib
import os
import re
import stat
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from paoding.base import places
from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes, write_atomic
from paoding.host.home import Home
from paoding.usage.model import Reading

FORMAT = 1
_LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


class _Cache(msgspec.Struct):
    format: int
    zone: str  # the figures are filed by local day
    readings: dict[bytes, Reading]


def cache_path(home: Home) -> Path:
    return places.cache_dir() / "usage" / f"{home.state_dir.name}.msgpack"


def read_all(home: Home) -> dict[bytes, Reading]:
    """By path."""
    zone = f"{time.tzname} {time.timezone} {time.altzone}"
    known, readings, live_calls = _load(cache_path(home), zone), {}, str(home.state_dir / "calls.jsonl")
    for path in (*_find_logs(home.root / "sessions"), live_calls):
        key = os.fsencode(path)
        if reading := _read(path, known.get(key), is_log=path != live_calls):
            readings[key] = reading
    lasting = {path: reading for path, reading in readings.items() if reading.skipped != "unreadable"}
    if lasting != known:
        with contextlib.suppress(PaodingError):  # without a cache it is only slower
            write_atomic(cache_path(home), msgspec.msgpack.encode(_Cache(FORMAT, zone, lasting)))
    return readings


def _load(path: Path, zone: str) -> dict[bytes, Reading]:
    with contextlib.suppress(PaodingError, msgspec.DecodeError, UnicodeDecodeError):
        cache = msgspec.msgpack.decode(read_bytes(path, limit_mb=512) or b"", type=_Cache)
        if (cache.format, cache.zone) == (FORMAT, zone):
            return cache.readings
    return {}


def _read(path: str, known: Reading | None, *, is_log: bool) -> Reading | None:
    try:
        details = os.stat(path)  # noqa: PTH116 - thousands of Path objects would take a tenth of the time allowed
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Reading(0, time.time_ns(), skipped="unreadable")
    if not stat.S_ISREG(details.st_mode):
        return Reading(0, time.time_ns(), skipped="unreadable")
    if known and (known.size, known.modified_ns) == (details.st_size, details.st_mtime_ns):
        return known
    from paoding.usage.readers import read_file

    return read_file(path, details, is_log=is_log)


def _find_logs(folder: Path | str, depth: int = 2) -> Iterator[str]:
    """Of sessions/<workspace>/<id>/. A folder that cannot be listed is given too, so that it is reported."""
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield str(folder)
        return
    if depth:
        for name in names:
            yield from _find_logs(f"{folder}{os.sep}{name}", depth - 1)
    # DSH leaves the old file beside the one that it has converted to a newer format.
    elif logs := [(int(match[1] or 0), name) for name in names if (match := _LOG_NAME.fullmatch(name))]:
        yield f"{folder}{os.sep}{max(logs)[1]}"
