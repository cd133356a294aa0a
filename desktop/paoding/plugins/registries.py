"""Asking a profile's registry about a package, and the fallbacks where they are allowed."""

import contextlib
import threading
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from paoding.base.errors import PaodingError
from paoding.base.files import Json
from paoding.base.i18n import _
from paoding.base.settings import Settings
from paoding.host.home import Profile
from paoding.plugins import network, npmrc, pnpm, versions
from paoding.plugins.environment import user_environment

T = TypeVar("T")


class Package(msgspec.Struct):
    tags: dict[str, str] = msgspec.field(name="dist-tags")
    versions: dict[str, msgspec.Raw] = {}  # decoded one at a time: there can be thousands
    time: dict[str, Any] = {}

    def manifest(self, version: str) -> Json:
        manifest = msgspec.json.decode(self.versions.get(version, b"{}"))
        return manifest if isinstance(manifest, dict) else {}

    def released(self, version: str) -> float | None:
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(str(self.time.get(version))).timestamp()
        return None


class Answer(msgspec.Struct):
    package: Package
    fallback: str = ""  # its address, when the user's registry did not answer
    causes: tuple[str, ...] = ()


class _GitHubRelease(msgspec.Struct):
    tag_name: str
    published_at: str | None = None


class Registries:
    """One profile's view of the network, for one check. Threads share it."""

    def __init__(self, profile: Profile, configured: pnpm.Pnpm, settings: Settings) -> None:
        self._settings = settings
        self._env = user_environment()
        self._pnpm = configured
        self._npmrc = configured.npmrc(profile.directory, self._env) | configured.config
        self._asking_pnpm = threading.Lock()
        self._built_in: str | None = None

    def download(self, url: str) -> bytes:
        return network.fetch(url, self._npmrc, self._env, npmrc.authorization(self._npmrc, self._env, url))

    def look_up(self, name: str, github_repository: str | None) -> Answer:
        registry = self._pnpm.registry_for(name)
        credentials = npmrc.authorization(self._npmrc, self._env, registry, name)
        try:
            return Answer(self._package(registry, name, credentials))
        except network.FetchError as error:
            # On the public registry too, a scoped name behind a login can be private.
            may_be_private = error.status in (401, 403, 404) or (credentials and name.startswith("@"))
            if may_be_private or not self._is_built_in(registry):
                raise
            return self._fall_back(name, github_repository, [str(error)])

    def _fall_back(self, name: str, repository: str | None, causes: list[str]) -> Answer:
        if mirror := self._settings.fallback_registry:
            try:
                return Answer(self._package(mirror, name, None), mirror, tuple(causes))
            except network.FetchError as error:
                causes.append(str(error))
        if repository and (api := self._settings.fallback_github_api):
            try:
                return Answer(self._github_release(api, repository), "GitHub", tuple(causes))
            except network.FetchError as error:
                causes.append(str(error))
        raise PaodingError(*causes)

    def _is_built_in(self, registry: str) -> bool:
        with self._asking_pnpm:
            if self._built_in is None:
                self._built_in = pnpm.built_in_registry(self._pnpm) or ""
        return registry.rstrip("/") == self._built_in.rstrip("/")

    def _package(self, registry: str, name: str, credentials: str | None) -> Package:
        # The whole document, since only it has the dates: one round trip then answers everything.
        url = f"{registry.rstrip('/')}/{name.replace('/', '%2F')}"
        package = self._json(url, Package, credentials)
        if versions.parse(package.tags.get("latest")) is None:
            raise network.FetchError(url, _("the answer names no latest version"))
        return package

    def _github_release(self, api: str, repository: str) -> Package:
        url = f"{api.rstrip('/')}/repos/{repository}/releases/latest"
        release = self._json(url, _GitHubRelease, None)
        version = versions.parse(release.tag_name)
        if version is None:
            raise network.FetchError(url, _("the answer names no latest version"))
        return Package({"latest": str(version)}, time={str(version): release.published_at})

    def _json(self, url: str, kind: type[T], credentials: str | None) -> T:
        try:
            return msgspec.json.decode(network.fetch(url, self._npmrc, self._env, credentials), type=kind)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise network.FetchError(url, _("the answer is not a package's description")) from error
