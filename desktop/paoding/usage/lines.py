"""The lines of a log, in bounded memory. DSH appends one zstd frame for each batch of events."""

import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, TypeVar

import msgspec
import zstandard

from paoding.base.files import MEGABYTE
from paoding.usage.limits import EXPANSION_LIMIT, LIMIT_MB
from paoding.usage.model import SkipError

T = TypeVar("T")
# The decompressor takes no limit on its output, but a slice this small cannot unpack to more than 32 MB.
_SLICE = 1024
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
_decompressor = zstandard.ZstdDecompressor()


def read_lines(file: BinaryIO, size: int, *, compressed: bool) -> Iterator[bytes]:
    """Gives every whole line before it raises for a torn end."""
    pieces = _unpacked(file) if compressed else iter(partial(file.read, MEGABYTE), b"")
    allowance = max(LIMIT_MB * MEGABYTE, size * EXPANSION_LIMIT)
    unfinished = bytearray()
    for piece in pieces:
        allowance -= len(piece)
        if allowance < 0:
            raise SkipError("too_large")
        start = 0
        while (end := piece.find(b"\n", start)) >= 0:
            line, start = piece[start:end], end + 1
            if unfinished:
                line = b"".join((unfinished, line))
                unfinished.clear()
            if line and not line.isspace():
                yield line
        unfinished += piece[start:]
        if len(unfinished) > LIMIT_MB * MEGABYTE:
            raise SkipError("too_large")
    if unfinished:
        raise SkipError("torn")


def _unpacked(file: BinaryIO) -> Iterator[bytes]:
    frame = None
    while data := file.read(_SLICE):
        while data:
            frame = frame or _decompressor.decompressobj()
            try:
                piece = frame.decompress(data)
            except zstandard.ZstdError as error:
                raise SkipError("damaged") from error
            data = b""
            if frame.eof:
                data, frame = frame.unused_data, None
            if piece:
                yield piece
    if frame:
        raise SkipError("torn")


def decode(decoder: msgspec.json.Decoder[T], line: bytes) -> T:
    try:
        try:
            return decoder.decode(line)
        except msgspec.DecodeError:
            # JavaScript writes half an emoji where it has cut a text short, and strict JSON readers refuse that.
            return decoder.decode(_SURROGATE.sub(b"?", line))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise SkipError("damaged") from error
