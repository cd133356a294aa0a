"""DSH's default preset. If it names one that is gone, no new conversation can start."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path

from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _
from paoding.base.yamltree import Node
from paoding.generate import legacy_default, overrides
from paoding.generate.block import Block
from paoding.generate.draft import Draft
from paoding.generate.legacy_default import STOCK
from paoding.host.home import Home, Profile
from paoding.host.installs import Host
from paoding.host.patchfile import PatchFile

_REGISTRY = "agent-preset-registry"


def current_default(draft: Draft, home: Home, profile: Profile, host: Host) -> str | None:
    with contextlib.suppress(PaodingError):  # a broken file has no default, and is reported elsewhere
        if host.generation.presets == "directories":
            return legacy_default.current(draft, home.legacy_settings)
        configs = [*_registry_configs(draft.patch(profile.patch)), *_registry_configs(draft.patch(home.patch))]
        return (configs[-1]["selectedDefault"].text or configs[-1]["default"].text) if configs else None
    return None


def set_default(draft: Draft, home: Home, profile: Profile, host: Host, preset: str) -> None:
    if current_default(draft, home, profile, host) == preset:
        return
    if host.generation.presets == "directories":
        legacy_default.choose(draft, home.legacy_settings, preset)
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


def _configs(patch: PatchFile) -> list[Node]:
    return [entry["config"] for entry in patch.entries if entry["id"].text == _REGISTRY and entry["config"].mapping]


def _registry_configs(patch: PatchFile) -> list[Node]:
    """Parses as little as it can: our own rows are long, and most files never mention the registry."""
    mentioned = any(re.search(rf"id[\"']?: *[\"']?{_REGISTRY}", line) for line in patch.lines)
    return _configs(Block(patch, ()).others(())) if mentioned else []
