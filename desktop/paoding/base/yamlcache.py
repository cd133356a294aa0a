"""YAML that rarely changes, kept as JSON: parsing it anew would be a quarter of an apply's time."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Any

from paoding import __version__
from paoding.base import places, yamltree
from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes, write_atomic

_JS = "!!js"


def plain(name: str, text: str) -> Any:
    path = places.cache_dir() / "yaml" / f"{name}.json"
    source = f"{__version__}{text}".encode()
    with contextlib.suppress(PaodingError, ValueError):
        check, _newline, data = (read_bytes(path) or b"").partition(b"\n")
        if check == _check(source, data):
            return json.loads(data, object_hook=lambda one: yamltree.Js(one[_JS]) if _JS in one else one)
    value = yamltree.parse(text, Path(name)).plain()
    data = json.dumps(value, default=lambda js: {_JS: js.source}).encode()
    with contextlib.suppress(PaodingError):  # a cache that cannot be written only costs time
        write_atomic(path, _check(source, data) + b"\n" + data)
    return value


def _check(source: bytes, data: bytes) -> bytes:
    """It covers the copy too, since what is read from it ends up in the user's presets."""
    return hashlib.sha256(source + data).hexdigest().encode()
