"""What a profile has installed, read from its files alone."""

import re
from dataclasses import dataclass
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.files import Json, read_json, read_json_or_empty, read_text, section
from paoding.host.home import Profile, bundles_of
from paoding.plugins.specs import PACKAGE_NAME, Source, classify

LOCKFILE, WORKSPACE, MODULES = "pnpm-lock.yaml", "pnpm-workspace.yaml", "node_modules"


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
    return (
        read_json_or_empty(profile.directory / MODULES / name / "package.json") if PACKAGE_NAME.fullmatch(name) else {}
    )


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
