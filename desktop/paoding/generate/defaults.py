"""DSH's default preset. If it names one that is gone, no new conversation can start."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _
from paoding.base.yamltree import Node
from paoding.generate import overrides
from paoding.generate.block import Block
from paoding.generate.draft import Draft
from paoding.host.home import Home, Profile
from paoding.host.installs import Host
from paoding.host.patchfile import PatchFile

STOCK = "standard"
_REGISTRY, _LEGACY_KEY = "agent-preset-registry", "agent-presets"
_LEGACY_LINE = re.compile(rf"^{_LEGACY_KEY}: {{default: [\w-]+}} # set by Paoding Desktop\r?\n", re.MULTILINE)
_DISPLACED_NOTE = "# Paoding Desktop puts this default preset back on uninstall: "
_DISPLACED = re.compile(rf"{_DISPLACED_NOTE}([\w-]+)\r?\n")


def current_default(draft: Draft, home: Home, profile: Profile, host: Host) -> str | None:
    with contextlib.suppress(PaodingError):  # a broken file has no default, and is reported elsewhere
        if host.generation.presets == "directories":
            return legacy_default(draft, home.legacy_settings)
        configs = [*_registry_configs(draft.patch(profile.patch)), *_registry_configs(draft.patch(home.patch))]
        return (configs[-1]["selectedDefault"].text or configs[-1]["default"].text) if configs else None
    return None


def legacy_default(draft: Draft, path: Path) -> str | None:
    return _legacy(draft, path)[1][_LEGACY_KEY]["default"].text


def set_default(draft: Draft, home: Home, profile: Profile, host: Host, preset: str) -> None:
    if current_default(draft, home, profile, host) == preset:
        return
    if host.generation.presets == "directories":
        path = home.legacy_settings
        displaced = legacy_default(draft, path)
        _set_legacy_default(draft, path, preset)
        if displaced and re.fullmatch(r"[\w-]+", displaced):
            text = _DISPLACED.sub("", _legacy(draft, path)[0])
            bom, newline = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
            draft.write(path, f"{bom}{_DISPLACED_NOTE}{displaced}{newline}{text.removeprefix(bom)}".encode())
    elif _registry_configs(draft.patch(home.patch)):
        message = _("This file sets the default preset for every profile. Change its {row} entry.")
        raise PaodingError(Problem.at(home.patch, message.format(row=_REGISTRY)))
    else:
        # In the home patch it would work too, but DSH's own "set default" would then fail.
        patch = draft.patch(profile.patch)
        earlier = _registry_configs(patch)
        config = earlier[-1].plain() if earlier else {}
        entry = {"id": _REGISTRY, "config": {"default": STOCK} | config | {"selectedDefault": preset}}
        draft.write(profile.patch, overrides.with_override(patch, entry).to_bytes())


def release_in_patch(draft: Draft, path: Path, gone: Collection[str]) -> None:
    """Give up the default wherever this patch file names one of the presets in `gone`."""

    def naming_one(configs: list[Node]) -> list[Node]:
        return [config[key] for config in configs for key in ("default", "selectedDefault") if config[key].text in gone]

    patch = draft.patch(path)
    if not gone or not naming_one(_registry_configs(patch)):
        return
    patch = overrides.without_override(patch, _REGISTRY)
    while stale := naming_one(_configs(patch)):
        patch = patch.edited(stale[0], STOCK)
    draft.write_patch(patch)


def release_in_legacy_settings(draft: Draft, path: Path, gone: Collection[str]) -> None:
    if not any(preset.encode() in (draft.read(path) or b"") for preset in gone):
        return
    text, root = _legacy(draft, path)
    if root[_LEGACY_KEY]["default"].text in gone:
        if _LEGACY_LINE.search(text):
            draft.write(path, _LEGACY_LINE.sub("", text).encode() or None)
        elif displaced := _DISPLACED.search(text):
            draft.write(path, _DISPLACED.sub("", text).encode())
            _set_legacy_default(draft, path, STOCK if displaced[1] in gone else displaced[1])
        else:
            _set_legacy_default(draft, path, STOCK)


def _configs(patch: PatchFile) -> list[Node]:
    return [entry["config"] for entry in patch.entries if entry["id"].text == _REGISTRY and entry["config"].mapping]


def _registry_configs(patch: PatchFile) -> list[Node]:
    """Parses as little as it can: our own rows are long, and most files never mention the registry."""
    mentioned = any(re.search(rf"id[\"']?: *[\"']?{_REGISTRY}", line) for line in patch.lines)
    return _configs(Block(patch, ()).others(())) if mentioned else []


def _legacy(draft: Draft, path: Path) -> tuple[str, Node]:
    text = (draft.read(path) or b"").decode("utf-8", "surrogateescape")
    return text, yamltree.parse(text, path)


def _set_legacy_default(draft: Draft, path: Path, preset: str) -> None:
    text, root = _legacy(draft, path)
    section, newline = root[_LEGACY_KEY], "\r\n" if "\r\n" in text else "\n"
    others = {key: node.plain() for key, node in section.mapping.items()}
    expected = {key: node.plain() for key, node in root.mapping.items()} | {_LEGACY_KEY: others | {"default": preset}}
    if section["default"].text:
        text = text[: section["default"].start] + preset + text[section["default"].end :]
    elif _LEGACY_KEY in root.mapping and section.value == {}:
        text = f"{text[: section.start]}{{default: {preset}}}{text[section.end :]}"
    else:
        kept = "" if text.strip() == "{}" else text if text.endswith("\n") or not text else text + newline
        text = f"{kept}{_LEGACY_KEY}: {{default: {preset}}} # set by Paoding Desktop{newline}"
    with contextlib.suppress(PaodingError):
        if yamltree.parse(text, path).plain() == expected:
            draft.write(path, text.encode())
            return
    message = _("The default preset cannot be changed safely in this file. Choose it in DSH's settings.")
    raise PaodingError(Problem.at(path, message, section.line))
