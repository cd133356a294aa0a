"""Choosing the release to offer for a package that comes from a registry."""

from typing import TYPE_CHECKING

from msgspec.structs import replace
from semver import Version

from paoding.base.files import Json, section
from paoding.base.i18n import _
from paoding.plugins import versions
from paoding.plugins.compatibility import unmet_requirement
from paoding.plugins.findings import Finding
from paoding.plugins.inventory import Plugin
from paoding.plugins.specs import github_repository

if TYPE_CHECKING:
    from paoding.plugins.registries import Answer, Package


def repository_of(manifest: Json) -> str | None:
    return github_repository(str(section(manifest, "repository").get("url") or manifest.get("repository") or ""))


def release_link(manifest: Json) -> str | None:
    if repository := repository_of(manifest):
        return f"https://github.com/{repository}/releases"
    homepage = str(manifest.get("homepage"))
    return homepage if homepage.startswith(("https://", "http://")) else None


def newest(package: "Package", installed: str) -> str:
    """The `latest` tag. Someone on a prerelease also follows the tags that continue its line."""
    current = versions.parse(installed)
    followed = {
        version: tagged
        for tag, tagged in package.tags.items()
        if (version := versions.parse(tagged))
        and (tag == "latest" or (current and current.prerelease and _channel(version) == _channel(current)))
    }
    return followed[max(followed)]


def _channel(version: Version) -> str | None:
    return version.prerelease and version.prerelease.rstrip("0123456789").partition(".")[0]


def notice_of(found: Finding, answer: "Answer") -> Finding:
    """`found` with the newest version filled in, and nothing to install yet."""
    latest = newest(answer.package, found.installed or "")
    found = replace(found, latest=latest, causes=answer.causes)
    if answer.fallback:
        found = replace(found, note=_("Your registry did not answer. {source} did.").format(source=answer.fallback))
    if not versions.is_newer(latest, found.installed):
        return found
    link = release_link(answer.package.manifest(latest)) or found.link
    return replace(found, state="update", released=answer.package.released(latest), link=link)


def offer_of(found: Finding, plugin: Plugin, answer: "Answer", host_version: str) -> Finding:
    found, package = notice_of(found, answer), answer.package
    if found.state != "update" or found.latest is None:
        return found
    if answer.fallback:
        note = _("Seen only on {source}. It can be installed once your registry answers.")
        return replace(found, note=note.format(source=answer.fallback))
    needed = unmet_requirement(package.manifest(found.latest), host_version, plugin.profile)
    if needed is None:
        return replace(found, target=found.latest)
    found = needing_host(found, needed, host_version)
    for version in _between(package, plugin.version or "", found.latest or ""):
        manifest = package.manifest(version)
        if not manifest.get("deprecated") and unmet_requirement(manifest, host_version, plugin.profile) is None:
            return replace(found, target=version, released=package.released(version))
    return found


def needing_host(found: Finding, needed: str, host_version: str) -> Finding:
    note = _("{version} needs DSH {range}, and you have {host}.")
    return replace(
        found, state="needs-dsh", target=None, note=note.format(version=found.latest, range=needed, host=host_version)
    )


def _between(package: "Package", installed: str, latest: str) -> list[str]:
    """Newest first. Prereleases count only in a channel that the user is on, or is being offered."""
    low, high = versions.parse(installed), versions.parse(latest)
    assert low and high
    channels = (None, _channel(low), _channel(high))
    known = {version: text for text in package.versions if (version := versions.parse(text))}
    return [known[one] for one in sorted(known, reverse=True) if low < one < high and _channel(one) in channels]
