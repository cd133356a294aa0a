"""The default preset in `settings.yaml`, where hosts that keep presets in directories have it."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _
from paoding.generate.draft import Draft

STOCK = "standard"
_KEY = "agent-presets"
_OUR_LINE = re.compile(rf"^{_KEY}: {{default: [\w-]+}} # set by Paoding Desktop\r?\n", re.MULTILINE)
_DISPLACED_NOTE = "# Paoding Desktop puts this default preset back on uninstall: "
_DISPLACED = re.compile(rf"{_DISPLACED_NOTE}([\w-]+)\r?\n")


def current(draft: Draft, path: Path) -> str | None:
    return yamltree.parse(_text(draft, path), path)[_KEY]["default"].text


def choose(draft: Draft, path: Path, preset: str) -> None:
    """The one that it displaces is noted in a comment, for `release`."""
    displaced = current(draft, path)
    _write(draft, path, preset)
    if displaced and re.fullmatch(r"[\w-]+", displaced):
        text = _DISPLACED.sub("", _text(draft, path))
        bom = "\ufeff" * text.startswith("\ufeff")
        draft.write(path, f"{bom}{_DISPLACED_NOTE}{displaced}{_newline(text)}{text.removeprefix(bom)}".encode())


def release(draft: Draft, path: Path, gone: Collection[str]) -> None:
    """Give up the default if it is one of the presets in `gone`."""
    text = _text(draft, path)
    if not any(preset in text for preset in gone) or current(draft, path) not in gone:
        return
    if _OUR_LINE.search(text):
        draft.write(path, _OUR_LINE.sub("", text).encode() or None)
    elif displaced := _DISPLACED.search(text):
        draft.write(path, _DISPLACED.sub("", text).encode())
        _write(draft, path, STOCK if displaced[1] in gone else displaced[1])
    else:
        _write(draft, path, STOCK)


def _text(draft: Draft, path: Path) -> str:
    return (draft.read(path) or b"").decode("utf-8", "surrogateescape")


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _write(draft: Draft, path: Path, preset: str) -> None:
    text = _text(draft, path)
    root, newline = yamltree.parse(text, path), _newline(text)
    section = root[_KEY]
    others = {key: node.plain() for key, node in section.mapping.items()}
    expected = {key: node.plain() for key, node in root.mapping.items()} | {_KEY: others | {"default": preset}}
    first_key = re.compile(rf"(?m)^{_KEY} *: *(#.*)?\r?\n(\s*#.*\n|\s*\n)*?(?P<indent> +)(?=[^#\s])")
    if section["default"].text:
        text = text[: section["default"].start] + preset + text[section["default"].end :]
    elif _KEY in root.mapping and section.value == {}:
        text = f"{text[: section.start]}{{default: {preset}}}{text[section.end :]}"
    elif section.mapping and (found := first_key.search(text)):
        text = f"{text[: found.end()]}default: {preset}{newline}{found['indent']}{text[found.end() :]}"
    else:
        kept = "" if text.strip() == "{}" else text if text.endswith("\n") or not text else text + newline
        text = f"{kept}{_KEY}: {{default: {preset}}} # set by Paoding Desktop{newline}"
    with contextlib.suppress(PaodingError):
        if yamltree.parse(text, path).plain() == expected:
            draft.write(path, text.encode())
            return
    message = _("The default preset cannot be changed safely in this file. Choose it in DSH's settings.")
    raise PaodingError(Problem.at(path, message, section.line))
