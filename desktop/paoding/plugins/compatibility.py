"""Whether a host accepts a release, by the host's own rules."""

from semver import Version

from paoding.base.files import Json, read_json_or_empty, section
from paoding.host.generations import generation_of
from paoding.host.home import Profile
from paoding.plugins import versions

_ANY_VERSION = ("workspace:*", "workspace:^", "workspace:~")


def unmet_requirement(manifest: Json, host_version: str, profile: Profile) -> str | None:
    """The range of DSH versions that the release asks for, if this host is outside it and the user did not allow it."""
    host, check = Version.parse(host_version), generation_of(host_version).plugin_check
    engines = section(manifest, "engines")
    own = [engines["dsh"]] if "dsh" in engines else []
    peers = [
        wanted
        for name, wanted in section(manifest, "peerDependencies").items()
        if (name == "@deepseek-ai/dsh" or name.startswith("@deepseek-ai/dsh-")) and wanted not in _ANY_VERSION
    ]
    if check == "engines":
        unmet = [wanted for wanted in own or peers if not _meets(host, wanted)]
    else:
        # What an earlier host does not check, it loads. That goes wrong only for a release made for a later host.
        unmet = [wanted for wanted in own or peers if versions.is_below(host, str(wanted))]
        if check == "peers":
            unmet += [wanted for wanted in peers if not _meets(host, wanted)]
    return None if not unmet or _is_allowed(manifest, host_version, profile) else str(unmet[0]).strip() or '""'


def _meets(host: Version, wanted: object) -> bool:
    return isinstance(wanted, str) and bool(wanted.strip()) and versions.satisfies(host, wanted)


def _is_allowed(manifest: Json, host_version: str, profile: Profile) -> bool:
    allowed = read_json_or_empty(profile.directory / "compatibility.json")
    hosts = allowed.get(f"{manifest.get('name')}@{manifest.get('version')}")
    return isinstance(hosts, list) and host_version in hosts
