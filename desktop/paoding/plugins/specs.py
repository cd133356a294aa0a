"""Where a plugin comes from, as its line in the profile's `package.json` says."""

import re
from typing import Literal, NamedTuple

Kind = Literal["registry", "alias", "git", "tarball", "file", "link", "other"]
_FORGES = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
# It goes into addresses, paths and command lines, so nothing else passes for a name.
PACKAGE_NAME = re.compile(r"(?:@[\w~-][\w.~-]*/)?[\w~][\w.~-]*", re.ASCII)


class Source(NamedTuple):
    kind: Kind
    location: str  # a package name, an address or a path
    ref: str = ""  # what follows the # of a git address

    def is_same_place(self, other: "Source") -> bool:
        return (self.kind, self.location.removesuffix(".git")) == (other.kind, other.location.removesuffix(".git"))


def classify(name: str, spec: str) -> Source:
    spec = spec.strip()
    address, _hash, ref = spec.partition("#")
    protocol, _colon, rest = address.partition(":")
    if protocol == "npm" and (real := PACKAGE_NAME.match(rest)):
        return Source("alias", real[0])
    if protocol in ("link", "workspace"):
        return Source("link", spec.partition(":")[2])
    if protocol == "file":
        return Source("file", spec.partition(":")[2])
    if re.match(r"\.{0,2}[/\\]|~/|[A-Za-z]:[/\\]", spec):
        return Source("file" if spec.endswith((".tgz", ".tar.gz", ".tar")) else "link", spec)
    if git_address := _git_address(address):
        return Source("git", git_address, ref)
    if protocol in ("http", "https"):
        return Source("tarball", spec)
    return Source("other", spec) if re.search("[:/]", spec) else Source("registry", name)


def _git_address(address: str) -> str | None:
    if short := re.fullmatch(r"(?:(github|gitlab|bitbucket):)?(\w[\w.-]*/[\w.-]+?)(?:\.git)?", address):
        return f"https://{_FORGES[short[1] or 'github']}/{short[2]}.git"
    if scp_style := re.fullmatch(r"(?:git\+ssh://)?(\w+@[\w.-]+:(?!\d+/).+)", address):
        return scp_style[1]
    is_forge_page = re.fullmatch(r"https://(?:github\.com|gitlab\.com|bitbucket\.org)/[^/]+/[^/]+/?", address)
    if is_forge_page or re.match(r"git(\+(https?|ssh|file))?://|ssh://|https?://.*\.git$", address):
        return address.removeprefix("git+").rstrip("/")
    return None


def github_repository(address: str) -> str | None:
    """`owner/name`, from any of the ways in which a manifest names a repository on GitHub."""
    address = _git_address(address.partition("#")[0]) or address
    found = re.search(r"(?:^|[/@])github\.com[/:]([\w.-]+/[\w.-]+)", address)
    return found[1].removesuffix(".git") if found else None
