"""The throw-away home of a trial boot: a profile's code, without its credentials or its MCP servers."""

import json
import os
import re
from pathlib import Path

from paoding.base.files import read_json_or_empty, real_path
from paoding.host.home import Home, Profile
from paoding.host.trees import copy_tree, link_target, make_link

_LEFT_BEHIND = (".env*", ".npmrc", ".credentials*", ".git", ".plugin-manager", "lock", "*.lock")
_MCP_CLIENT = b"@deepseek-ai/dsh-mcp-client"
_RELATIVE_NAME = re.compile(rb"""(\bname["']?: *["']?)(\.\.?/[^"'\r\n,}#]*[^"'\s,}#])""")
_BASE, _WEB_APP = "@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"
_OTHER_APPS = tuple(f"@deepseek-ai/dsh-{app}" for app in ("headless", "acp-app", "sdk-app", "sdk-minimal"))


def build_trial_home(
    root: Path, home: Home, profile: Profile, replacements: Path | None, *, with_home_patch: bool
) -> Profile:
    # No command line may boot a profile named `desktop`.
    copy = Profile(root / "profiles" / ("desktop-trial" if profile.is_desktop else profile.name))
    _copy_profile(real_path(profile.directory), copy.directory, replacements)
    patches = [copy.patch, *_bundle_patches(copy, _serve_the_web_app(root, copy))]
    if with_home_patch:
        patches.append(root / home.patch.name)
        for source in filter(Path.exists, (home.patch, home.presets_dir, *scripts_in(home))):
            target = root / source.relative_to(home.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            copy_tree(real_path(source), target)
    idle_plugin = root / "no-mcp.mjs"
    idle_plugin.write_text("export function apply() {}\n", "utf-8")
    for patch in filter(Path.is_file, patches):
        original = patch.read_bytes()
        # By name and not by id, since such a row may have no id, or stand inside a group or a preset.
        data = original.replace(_MCP_CLIENT, idle_plugin.as_uri().encode())
        if patch == copy.patch:
            data = anchored(data, profile.directory, is_copied=True)
        elif patch.parent == root:
            data = anchored(data, home.root)
        if data != original:
            _overwrite(root, patch, data)
    return copy


def scripts_in(home: Home) -> list[Path]:
    """The modules that the home's patch may name."""
    return [*home.root.glob("*.*js"), *home.own_dir.glob("*.*js"), *home.own_dir.glob("*/*.mjs")]


def anchored(patch: bytes, folder: Path, *, is_copied: bool = False) -> bytes:
    """A plugin named by a path from `folder` is not beside a copy of the patch, and must not be blamed for that."""

    def absolute(found: re.Match[bytes]) -> bytes:
        target = Path(os.path.normpath(folder / os.fsdecode(found[2])))
        if not os.path.exists(target) or (is_copied and target.is_relative_to(folder)):  # noqa: PTH110 - never raises
            return found[0]
        return found[1] + real_path(target).as_uri().encode()

    return _RELATIVE_NAME.sub(absolute, patch)


def _copy_profile(original: Path, copy: Path, replacements: Path | None) -> None:
    def retarget(link: Path, target: Path) -> Path:
        meant = Path(os.path.normpath(original / link.parent.relative_to(copy) / target))
        return copy / meant.relative_to(original) if meant.is_relative_to(original) else meant

    copy.mkdir(parents=True)
    folders = filter(None, (original, replacements))
    for name, source in {entry.name: entry for folder in folders for entry in folder.iterdir()}.items():
        if not any(source.match(pattern) for pattern in _LEFT_BEHIND):
            # The host writes to some of these files, so none may stay a link to the user's own.
            copy_tree(real_path(source) if source.is_file() else source, copy / name, retarget)


def _serve_the_web_app(root: Path, copy: Profile) -> list[str]:
    """Only the web app starts without a terminal or a task, and says when it is ready. Returns the bundles."""
    manifest = read_json_or_empty(copy.manifest)
    try:
        bundles = [str(name) for name in manifest["dsh"]["profile"]["bundles"]]
    except (KeyError, TypeError):
        return []  # the host will say what is wrong with it
    if _WEB_APP not in bundles:
        bundles = [_BASE, _WEB_APP, *(name for name in bundles if name not in (_BASE, *_OTHER_APPS))]
        manifest["dsh"]["profile"]["bundles"] = bundles
        _overwrite(root, copy.manifest, json.dumps(manifest).encode())
    return bundles


def _bundle_patches(copy: Profile, bundles: list[str]) -> list[Path]:
    patches = (Path(os.path.normpath(patch)) for patch in copy.bundle_patches(*bundles))
    return [patch for patch in patches if patch.is_relative_to(copy.directory)]


def _overwrite(root: Path, path: Path, data: bytes) -> None:
    """Never writes through a link: a linked folder on the way, such as a checkout, becomes one of our own."""
    for folder in reversed(path.parents):
        if folder.is_relative_to(root) and link_target(folder):
            real = real_path(folder)
            folder.unlink()
            folder.mkdir()
            for entry in real.iterdir():
                if entry.is_dir():
                    make_link(folder / entry.name, entry)
                else:
                    copy_tree(real_path(entry), folder / entry.name)
    path.unlink()
    path.write_bytes(data)
