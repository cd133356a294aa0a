"""One text file to attach to a bug report. Only values that are known to be harmless are shown."""

import json
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paoding import __version__
from paoding.base import places, yamltree, yamlwrite
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode, read_bytes, write_atomic
from paoding.base.i18n import _
from paoding.doctor import surgery, wording
from paoding.doctor.model import Diagnosis
from paoding.generate.block import Block
from paoding.host.home import Home
from paoding.host.patchfile import PatchFile
from paoding.inventory.secrets import SECRET_NAME, mask, secrets_in, secrets_in_environment

_HEADER = "Paoding Desktop diagnostics, format 1"
_SHOWN = re.compile(
    r"id|name|serverName|transport|default|selectedDefault|provider|model|reasoning_effort|start_mode|background_mode"
    r"|profile|patch_layer|tools|main_agent_(extra|remove|skills\w*)|bundles|language|theme"
)
_VERSION = re.compile(r"[~^]?\d+\.\d+\.\d+(-[a-z]+\.?\d*)?")
_LOG_LINES = 200


def export(home: Home, diagnosis: Diagnosis, target: Path) -> None:
    earlier = read_bytes(target)
    if earlier and not earlier.startswith(_HEADER.encode()):
        raise PaodingError(Problem.at(target, _("This file already holds something else. Choose another name.")))
    secrets = secrets_in_environment()
    sections = {
        "System": f"Paoding Desktop {__version__}, Python {platform.python_version()}, {platform.platform()}",
        "Checks": "\n".join(line for result in diagnosis.results for line in wording.result_lines(result)),
        "What DSH printed": "\n".join(diagnosis.host_output),
    }
    of_profiles = (path for profile in home.profiles() for path in (profile.manifest, profile.patch))
    for path in filter(Path.exists, (places.settings_file(), home.config, home.patch, *of_profiles)):
        sections[str(path)] = _outline(path, secrets)
    sections["Log"] = "\n".join(_log_tail())
    text = "\n\n".join((_HEADER, *(f"== {title} ==\n{body.rstrip()}" for title, body in sections.items())))
    write_atomic(target, (mask(text, secrets).replace(str(Path.home()), "~") + "\n").encode("utf-8", "replace"))


def _outline(path: Path, secrets: list[str]) -> str:
    """The file's structure, without its comments. It adds what it hid to `secrets`."""
    text = ""
    try:
        data = read_bytes(path, 16) or b""
        text = decode(data, path)
        if path.name.endswith(".patch.yml"):
            value = surgery.users_part(Block(PatchFile.of(path, data), ())).root.plain()
        else:
            value = json.loads(text) if path.suffix == ".json" else yamltree.parse(text, path).plain()
    except (PaodingError, ValueError, RecursionError):
        # Its keys cannot be told from its values, but the punctuation shows what is wrong with it.
        shapes = (re.sub(r"[^\s:\-\[\]{},'\"#]+", "x", line)[:120] for line in text.splitlines()[:500])
        return "\n".join(("(does not parse)", *(f"{number:4} {shape}" for number, shape in enumerate(shapes, 1))))
    secrets += secrets_in(value)
    return yamlwrite.block(_hidden(value)) if value and isinstance(value, dict | list) else "(empty)"


def _hidden(value: Any, key: str = "", *, sealed: bool = False) -> Any:
    sealed = sealed or key in ("env", "headers", "args") or bool(SECRET_NAME.search(key))
    if isinstance(value, dict):
        return {name: _hidden(item, name, sealed=sealed) for name, item in value.items()}
    if isinstance(value, list):
        return [_hidden(item, key, sealed=sealed) for item in value]
    if isinstance(value, yamltree.Js):
        return yamltree.Js("***")
    is_harmless = not sealed and (not isinstance(value, str) or _SHOWN.fullmatch(key) or _VERSION.fullmatch(value))
    return value if is_harmless or isinstance(value, bool | None) else "***"


def _log_tail() -> Iterator[str]:
    yield from (read_bytes(places.log_file()) or b"").decode("utf-8", "replace").splitlines()[-_LOG_LINES:]
