"""Where things are in DSH's home."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from paoding.base import places
from paoding.base.files import Json, dig, read_json_or_empty
from paoding.base.settings import Settings

PATCH_NAME = "cordis.patch.yml"


def bundles_of(manifest: Json) -> list[str]:
    """The plugins that a profile's `package.json` has switched on, in order."""
    listed = dig(manifest, "dsh", "profile", "bundles")
    return [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []


@dataclass(frozen=True)
class Profile:
    directory: Path

    @property
    def name(self) -> str:
        return self.directory.name

    @property
    def is_desktop(self) -> bool:
        """DSH Desktop owns this profile, and the host compares its name without case."""
        return self.name.lower() == "desktop"

    @property
    def manifest(self) -> Path:
        return self.directory / "package.json"

    @property
    def patch(self) -> Path:
        return self.directory / PATCH_NAME

    def bundles(self) -> list[str]:
        return bundles_of(read_json_or_empty(self.manifest))

    def bundle_patches(self, *bundles: str) -> list[Path]:
        patches = []
        for package in (self.directory / "node_modules" / name for name in bundles):
            named = dig(read_json_or_empty(package / "package.json"), "dsh", "bundle", "patch")
            patches += [
                package / one for one in (named if isinstance(named, list) else [named]) if isinstance(one, str)
            ]
        return patches


@dataclass(frozen=True)
class Home:
    root: Path
    config: Path

    @classmethod
    def locate(cls, settings: Settings, env: Mapping[str, str] = os.environ) -> "Home":
        root = _path(env.get("DSH_HOME", "").strip() or settings.dsh_home or "~/.dsh")
        config = env.get("DSH_PAODING_CONFIG", "").strip()
        return cls(root, _path(config) if config else root / "dsh-paoding.config.yml")

    @property
    def patch(self) -> Path:
        return self.root / PATCH_NAME

    @property
    def profiles_dir(self) -> Path:
        return self.root / "profiles"

    @property
    def presets_dir(self) -> Path:
        return self.root / ".agent-presets"

    @property
    def legacy_settings(self) -> Path:
        """Where hosts that keep presets in directories keep their settings."""
        return self.root / "settings.yaml"

    @property
    def own_dir(self) -> Path:
        """What of ours must travel with the home: the hook, the preset ids, backups."""
        return self.root / "paoding-desktop"

    @property
    def state_dir(self) -> Path:
        """What of ours concerns this home but need not be in it, such as locks."""
        return places.state_dir() / "homes" / hashlib.sha256(os.fsencode(os.path.realpath(self.root))).hexdigest()[:16]

    @property
    def backups_dir(self) -> Path:
        return self.own_dir / "backups"

    def new_backup_folder(self, name: str) -> Path:
        folder = self.backups_dir / name
        while folder.exists():
            folder = folder.with_name(folder.name + "+")
        return folder

    def profile(self, name: str) -> Profile:
        return Profile(self.profiles_dir / name)

    def profile_called(self, written: str, also: Iterable[str] = ()) -> str | None:
        """The name of a profile here, or of one in `also`, whatever letter case it was written in."""
        names = [*(profile.name for profile in self.profiles()), *also]
        return written if written in names else next((name for name in names if name.lower() == written.lower()), None)

    def profiles(self) -> list[Profile]:
        found = sorted(self.profiles_dir.iterdir()) if self.profiles_dir.is_dir() else []
        # Older hosts keep a node_modules beside the profiles.
        return [
            Profile(path) for path in found if path.is_dir() and path.name != "node_modules" and path.name[0] != "."
        ]


def _path(text: str) -> Path:
    return Path(text).expanduser().absolute()
