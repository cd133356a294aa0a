"""Notice of a newer DSH and a newer Paoding Desktop. We name the command, and never run it."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from paoding import __version__
from paoding.base.files import read_json, real_path, section
from paoding.base.i18n import _
from paoding.host.installs import Host
from paoding.host.processes import redact
from paoding.plugins.check_git import remote_refs, tags_of
from paoding.plugins.check_registry import notice_of
from paoding.plugins.environment import command_line
from paoding.plugins.findings import Finding
from paoding.plugins.pnpm import NoPackageManagerError
from paoding.plugins.specs import github_repository

if TYPE_CHECKING:
    from paoding.plugins.registries import Registries

APP = Finding("", "Paoding Desktop", __version__)
_ORIGIN_RECORD = "paoding_desktop-*.dist-info/direct_url.json"  # importlib.metadata would cost the tray a megabyte
_DSH_PACKAGE, _DSH_REPOSITORY = "@deepseek-ai/dsh", "deepseek-ai/deepseek-harness"


def host_finding(host: Host) -> Finding:
    link = f"https://github.com/{_DSH_REPOSITORY}/releases"
    return Finding("", "DSH Desktop" if host.is_desktop else "DSH", host.version, link=link)


def check_host(host: Host, registries: Callable[[], "Registries"]) -> Finding:
    from paoding.plugins.network import FetchError

    found = host_finding(host)
    try:
        found = notice_of(found, registries().look_up(_DSH_PACKAGE, _DSH_REPOSITORY))
    except NoPackageManagerError:
        return replace(found, state="unknown", note=_("Without pnpm or npm there is no registry to ask."))
    except FetchError as error:
        if error.status != 404:
            raise
        return replace(found, state="unknown", note=_("Your registry does not carry DSH."))
    if found.state != "update" or host.launcher is None:
        return found
    if host.is_desktop:
        return replace(found, note=_("Update it from within DSH Desktop."))
    return replace(found, command=command_line(_host_upgrade(real_path(host.launcher), found.latest)))


def _host_upgrade(launcher: Path, version: str | None) -> list[str | Path]:
    with launcher.open("rb") as file:
        head = file.read(1024)
    if b"deepseek_harness_runtime" in head or launcher.parent.name == "Scripts":
        python = next(filter(Path.exists, map(launcher.with_name, ("python", "python.exe"))), "python3")
        return [python, "-m", "pip", "install", "--upgrade", "--pre", "deepseek-harness-runtime-bin"]
    installer = ["pnpm", "add"] if "pnpm" in launcher.parts else ["npm", "install"]
    return [*installer, "--global", f"{_DSH_PACKAGE}@{version}"]


def check_app() -> Finding:
    address = _own_git_source()
    if address is None:
        if (clone := Path(__file__).parents[3]).joinpath(".git").exists():
            command = command_line(["git", "-C", clone, "pull"])
            return replace(APP, state="unknown", note=_("It runs from a clone. To update it, run:"), command=command)
        return replace(
            APP, state="unknown", note=_("This build was not installed from git, so it has no tags to check.")
        )
    from packaging.version import InvalidVersion, Version

    running = Version(__version__)
    releases = {running: ""}
    for tag in tags_of(remote_refs(address)):
        try:
            version = Version(tag)
        except InvalidVersion:
            continue
        if running.is_prerelease or not version.is_prerelease:
            releases[version] = tag
    newest = max(releases)
    if newest == running:
        return replace(APP, latest=__version__)
    repository = github_repository(address)
    return replace(
        APP,
        latest=str(newest),
        state="update",
        link=repository and f"https://github.com/{repository}/releases",
        command=redact(command_line([*_own_installer(), f"git+{address}@{releases[newest]}"])),
    )


def _own_git_source() -> str | None:
    """From the record that installers keep of a direct address (PEP 610)."""
    for record in (found for folder in sys.path for found in Path(folder).glob(_ORIGIN_RECORD)):
        origin = read_json(record)
        if section(origin, "vcs_info").get("vcs") == "git":
            return str(origin["url"])
    return None


def _own_installer() -> list[str]:
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return ["pipx", "install", "--force"]
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return ["uv", "tool", "install", "--force"]
    return [sys.executable, "-m", "pip", "install", "--upgrade"]
