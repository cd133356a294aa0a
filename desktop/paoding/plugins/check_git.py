"""What a git repository holds that is newer than the commit installed."""

import re

from msgspec.structs import replace

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host import programs
from paoding.host.processes import output_of, redact
from paoding.plugins import versions
from paoding.plugins.environment import user_environment
from paoding.plugins.findings import Finding
from paoding.plugins.inventory import Plugin
from paoding.plugins.specs import github_repository

_TAGS = "refs/tags/"


def remote_refs(address: str) -> dict[str, str]:
    """The commit of each branch and tag."""
    git = programs.find_program("git")
    if git is None:
        raise PaodingError(_("git was not found. Install it to check what comes from a repository."))
    try:
        printed = output_of([git, "ls-remote", "--", address, "HEAD", "refs/heads/*", f"{_TAGS}*"], user_environment())
    except PaodingError as error:
        raise PaodingError(redact(f"{address}: {error}")) from error
    # An annotated tag's commit is on a second line, which ends in ^{} and so wins.
    return {ref.removesuffix("^{}"): commit for commit, ref in re.findall(r"(?m)^(\w+)\t(\S+)", printed)}


def tags_of(refs: dict[str, str]) -> dict[str, str]:
    return {ref.removeprefix(_TAGS): commit for ref, commit in refs.items() if ref.startswith(_TAGS)}


def check_git(found: Finding, plugin: Plugin) -> Finding:
    address = plugin.source.location
    ref = next((part for part in plugin.source.ref.split("&") if not part.startswith("path:")), "")
    fixed = replace(found, state="fixed", note=_("It is pinned to {ref}, which never moves.").format(ref=ref[:12]))
    if re.fullmatch("[0-9a-f]{40}", ref):
        return fixed
    if not plugin.commit:
        raise PaodingError(_("The lockfile does not say which commit is installed."))
    refs = remote_refs(address)
    if commit := refs.get(f"refs/heads/{ref}" if ref else "HEAD"):
        found = replace(found, installed=f"{plugin.version}+{plugin.commit[:7]}", latest=commit[:7])
        return _offer(found, plugin, commit)
    tags = tags_of(refs)
    if not ref.startswith("semver:") and ref not in tags and not plugin.commit.startswith(ref or "-"):
        raise PaodingError(
            redact(_("{address} has no branch or tag {ref}.").format(address=address, ref=ref or "HEAD"))
        )
    pinned = versions.parse(ref)
    if not (pinned or ref.startswith("semver:")):
        return fixed
    wanted = f">={pinned}" if pinned else ref.removeprefix("semver:")
    usable = {
        version: tag
        for tag in tags
        if (version := versions.parse(tag))
        and versions.satisfies(version, wanted)
        and (not version.prerelease or f"{version.finalize_version()}-" in wanted)
    }
    if not usable:
        raise PaodingError(redact(_("{address} has no branch or tag {ref}.").format(address=address, ref=ref)))
    found, tag = replace(found, latest=str(max(usable))), usable[max(usable)]
    if not versions.is_newer(found.latest, str(pinned or plugin.version)):
        return found
    return _offer(replace(found, git_ref=tag if pinned else ""), plugin, tags[tag])


def _offer(found: Finding, plugin: Plugin, commit: str) -> Finding:
    if commit == plugin.commit:
        return found
    repository = github_repository(plugin.source.location)
    link = f"https://github.com/{repository}/compare/{plugin.commit}...{commit}" if repository else found.link
    return replace(found, state="update", target=found.latest, digest=commit, link=link)
