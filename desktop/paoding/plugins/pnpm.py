"""Finding a pnpm that runs and fits a profile's store, and asking it how it is configured."""

import contextlib
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from paoding.base import places
from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes, section
from paoding.base.i18n import _
from paoding.base.settings import Settings
from paoding.host import programs
from paoding.host.home import Profile
from paoding.host.installs import launcher_files
from paoding.host.processes import output_of
from paoding.plugins import desktop, npmrc, store
from paoding.plugins.environment import user_environment
from paoding.plugins.inventory import WORKSPACE, install_record

_NETWORK_SETTINGS = re.compile(
    r"(@.+:)?registry|(https?-)?proxy|no-?proxy|ca|cafile|strict-ssl|(npm-)?globalconfig|npmrc-auth-file"
)


class Launch(msgspec.Struct, frozen=True):
    argv: tuple[str, ...]
    node_folder: str = ""
    is_bundled: bool = False

    def environment(self) -> dict[str, str]:
        env = user_environment()
        folders = (self.node_folder, env.get("PATH", ""), str(Path(self.argv[0]).parent))
        env["PATH"] = os.pathsep.join(filter(None, folders))
        return env | ({"ELECTRON_RUN_AS_NODE": "1"} if self.is_bundled else {})


class Pnpm(msgspec.Struct, frozen=True):
    launch: Launch
    major: int  # 0 for npm, which can name a registry but cannot upgrade a profile
    config: dict[str, str]

    def registry_for(self, package: str) -> str:
        return self.config.get(f"{package.partition('/')[0]}:registry") or self.config["registry"]

    def npmrc(self, directory: Path, env: dict[str, str]) -> dict[str, str]:
        return npmrc.read_npmrc(directory, env, self.config.get("npmrc-auth-file"))

    def fits(self, recorded_store: str) -> bool:
        layout = "v11" if self.major >= 11 else "v10" if self.major == 10 else "v3"
        return self.major > 0 and (not recorded_store or Path(recorded_store).name == layout)


class _Remembered(msgspec.Struct):
    stamp: str
    pnpm: Pnpm


class NoPackageManagerError(PaodingError):
    pass


def recorded_store(profile: Profile) -> str:
    return str(install_record(profile.directory).get("storeDir", ""))


def find_pnpm(profile: Profile, settings: Settings, *, ask_again: bool = False) -> Pnpm:
    """The first that fits the store, or else the first that runs. It is asked again when a file it reads changes."""
    candidates = list(_candidates(profile, settings))
    wanted = recorded_store(profile)
    cache = places.cache_dir() / "pnpm" / f"{hashlib.sha256(os.fsencode(profile.directory)).hexdigest()[:16]}.json"
    known = None if ask_again else store.load_disposable(cache, _Remembered)
    if known and known.stamp == _stamp(profile.directory, candidates, wanted, known.pnpm):
        return known.pnpm
    found = _first_fit(profile.directory, candidates, wanted)
    with contextlib.suppress(PaodingError):  # a cache that cannot be written only costs time
        store.save(cache, _Remembered(_stamp(profile.directory, candidates, wanted, found), found))
    return found


def built_in_registry(pnpm: Pnpm) -> str | None:
    """The registry that this pnpm would use for a user who has configured nothing."""
    env = {name: value for name, value in pnpm.launch.environment().items() if not _is_setting(name)}
    caches = env.get("XDG_CACHE_HOME") or env.get("LOCALAPPDATA") or Path.home() / ".cache"
    env.setdefault("COREPACK_HOME", str(Path(caches, "node/corepack")))
    with tempfile.TemporaryDirectory(prefix="paoding-") as empty, contextlib.suppress(PaodingError):
        env |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CONFIG_HOME", "PREFIX"), empty)
        env["npm_config_globalconfig"] = str(Path(empty, "npmrc"))
        return _ask(pnpm.launch, Path(empty), env).config["registry"]
    return None


def _candidates(profile: Profile, settings: Settings) -> Iterator[list[Launch]]:
    """Each program, with each Node that might run it: pnpm 11 crashes on Node 20."""
    path = user_environment().get("PATH", "").split(os.pathsep)
    nodes = [str(node.parent) for node in programs.find_programs("node", settings.node_path, path)] or [""]
    commands: list[tuple[str, ...]] = [(str(one),) for one in programs.find_programs("pnpm", settings.pnpm_path, path)]
    if not settings.pnpm_path:
        commands += [(str(corepack), "pnpm") for corepack in programs.find_programs("corepack", "", path)[:1]]
    own = [[Launch(argv, node) for node in nodes] for argv in commands]
    bundled = [[Launch(found[0], str(found[1]), is_bundled=True)]] if (found := desktop.bundled_pnpm()) else []
    yield from bundled + own if profile.is_desktop else own + bundled
    yield from ([Launch((str(npm),), nodes[0])] for npm in programs.find_programs("npm", "", path)[:1])


def _first_fit(directory: Path, candidates: list[list[Launch]], wanted_store: str) -> Pnpm:
    working, causes = [], {}
    for launches in candidates:
        for launch in launches:
            try:
                working.append(_ask(launch, directory, launch.environment()))
            except PaodingError as error:
                causes[launch.argv[0]] = f"{launch.argv[0]}: {error}"
                continue
            if working[-1].fits(wanted_store):
                return working[-1]
            break
    if working:
        return working[0]
    advice = _('No working pnpm was found. Install it, or set "pnpm_path" in the settings.')
    raise NoPackageManagerError(advice, *causes.values())


def _ask(launch: Launch, directory: Path, env: dict[str, str]) -> Pnpm:
    printed = output_of(
        [*launch.argv, "config", "list", "--json"], env, directory if directory.is_dir() else Path.home()
    )
    try:
        listed = json.loads(printed[printed.index("{\n") :])
    except ValueError as error:
        raise PaodingError(_("it did not list its configuration")) from error
    config = {
        name: str(value).lower() if isinstance(value, bool) else ",".join(value) if isinstance(value, list) else value
        for key, value in listed.items()
        if _NETWORK_SETTINGS.fullmatch(name := re.sub("[A-Z]", lambda upper: f"-{upper[0].lower()}", key))
        and value not in (None, "", "(protected)")
    }
    # pnpm 11.7 goes by the `registries` setting, yet lists the default as its "registry".
    for scope, address in section(listed, "registries").items():
        if isinstance(address, str):
            config["registry" if scope == "default" else f"{scope}:registry"] = address
    if "registry" not in config:
        raise PaodingError(_("it did not list its configuration"))
    agent = re.match(r"pnpm/(\d+)", listed.get("userAgent") or listed.get("user-agent") or "")
    if agent is None and Path(launch.argv[0]).stem != "npm":  # the user has set a user agent
        agent = re.match(r"(\d+)", output_of([*launch.argv, "--version"], env, directory))
    return Pnpm(launch, int(agent[1]) if agent else 0, config)


def _is_setting(variable: str) -> bool:
    return variable.lower().startswith(("npm_config_", "pnpm_config_"))


def _stamp(directory: Path, candidates: list[list[Launch]], wanted_store: str, pnpm: Pnpm) -> str:
    env = user_environment()
    files = [directory / WORKSPACE, npmrc.pnpm_config_dir(env) / "config.yaml"]
    files += [Path(path) for key, path in pnpm.config.items() if key.endswith("globalconfig")]
    identities = [path.stat().st_ctime_ns for path in launcher_files(Path(pnpm.launch.argv[0])) if path.exists()]
    variables = sorted(item for item in env.items() if _is_setting(item[0]))
    inputs = (
        candidates,
        wanted_store,
        identities,
        variables,
        pnpm.npmrc(directory, env),
        *map(read_bytes, files),
    )
    return hashlib.sha256(repr(inputs).encode()).hexdigest()
