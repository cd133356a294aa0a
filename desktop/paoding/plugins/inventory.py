"""What a profile has installed, read from its files alone."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode, read_bytes
from paoding.base.i18n import _
from paoding.host.home import Profile
from paoding.plugins.specs import PACKAGE_NAME, Source, classify

LOCKFILE, WORKSPACE, MODULES = "pnpm-lock.yaml", "pnpm-workspace.yaml", "node_modules"
Json = dict[str, Any]


@dataclass(frozen=True)
class Plugin:
    profile: Profile
    name: str
    spec: str
    enabled: bool
    manifest: Json  # of the installed package; empty when there is none
    commit: str = ""

    @property
    def source(self) -> Source:
        return classify(self.name, self.spec) if PACKAGE_NAME.fullmatch(self.name) else Source("other", self.spec)

    @property
    def version(self) -> str | None:
        version = self.manifest.get("version")
        return version if isinstance(version, str) else None


def read_text(path: Path) -> str:
    return decode(read_bytes(path) or b"", path)


def read_json(path: Path) -> Json:
    """A missing file is an empty object."""
    data = read_bytes(path)
    try:
        value = {} if data is None else json.loads(decode(data, path))
    except json.JSONDecodeError as error:
        message = _("This is not valid JSON: {cause}.").format(cause=error.msg)
        raise PaodingError(Problem.at(path, message, error.lineno)) from error
    except (RecursionError, ValueError) as error:  # nested too deeply, or a number with thousands of digits
        raise PaodingError(Problem.at(path, _("This is not valid JSON: {cause}.").format(cause=error))) from error
    if not isinstance(value, dict):
        raise PaodingError(Problem.at(path, _("The file must hold a JSON object.")))
    return value


def section(document: Json, *keys: str) -> Json:
    """The object under these keys. Anything else there counts as an empty one."""
    for key in keys:
        value = document.get(key)
        document = value if isinstance(value, dict) else {}
    return document


def bundles_of(manifest: Json) -> list[str]:
    bundles = section(manifest, "dsh", "profile").get("bundles")
    return bundles if isinstance(bundles, list) else []


def installed_plugins(profile: Profile) -> dict[str, Plugin]:
    manifest = read_json(profile.manifest)
    specs = {name: str(spec) for name, spec in section(manifest, "dependencies").items()}
    from_git = {name for name, spec in specs.items() if classify(name, spec).kind == "git"}
    lockfile = read_text(profile.directory / LOCKFILE) if from_git else ""
    bundles = bundles_of(manifest)
    return {
        name: Plugin(
            profile,
            name,
            spec,
            enabled=name in bundles,
            manifest=_installed_manifest(profile, name),
            commit=_locked_commit(lockfile, name) if name in from_git else "",
        )
        for name, spec in sorted(specs.items())
    }


def _installed_manifest(profile: Profile, name: str) -> Json:
    try:
        return read_json(profile.directory / MODULES / name / "package.json") if PACKAGE_NAME.fullmatch(name) else {}
    except PaodingError:
        return {}


def _locked_commit(lockfile: str, name: str) -> str:
    # A lockfile can run to megabytes, too slow to parse for one line. Archives and clones both name the commit.
    found = re.search(rf"(?m)^ +'?{re.escape(name)}'?:\s+specifier: .*\s+version: .*?[#/=]([0-9a-f]{{40}})", lockfile)
    return found[1] if found else ""


def install_record(profile_directory: Path) -> Json:
    """What pnpm noted about the install: its store, its version, the builds that it skipped."""
    path = profile_directory / MODULES / ".modules.yaml"
    try:
        return read_json(path)
    except PaodingError:  # real YAML, from an earlier pnpm 10
        from paoding.base import yamltree

        return {key: node.plain() for key, node in yamltree.parse(read_text(path), path).mapping.items()}
