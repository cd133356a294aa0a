"""What a version check found. Both front ends show these, and the state file holds them."""

import time
from typing import Literal, NamedTuple

import msgspec

RELEASE_DELAY_SECONDS = 24 * 3600  # pnpm's default minimumReleaseAge

State = Literal["current", "update", "needs-dsh", "held", "skipped", "link", "fixed", "unknown", "failed"]


class Key(NamedTuple):
    profile: str
    name: str


class Finding(msgspec.Struct, frozen=True):
    profile: str  # empty for DSH and for this app
    name: str
    installed: str | None
    latest: str | None = None
    state: State = "current"
    target: str | None = None  # what an upgrade would install; None where we can only give notice
    released: float | None = None  # when the target, or else the latest, came out
    link: str | None = None
    note: str = ""
    command: str = ""  # for the user to run
    causes: tuple[str, ...] = ()  # one for each source that failed
    git_ref: str = ""  # the tag to ask for, where the spec names one
    digest: str = ""  # the commit or archive hash that the lockfile must hold afterwards
    rolled_back: str = ""  # why, if the last try at this target failed

    @property
    def key(self) -> Key:
        return Key(self.profile, self.name)

    @property
    def can_upgrade(self) -> bool:
        return self.target is not None and self.state in ("update", "needs-dsh")

    @property
    def on_offer(self) -> str | None:
        """The version that the user is told about, and can skip."""
        return (self.target or self.latest) if self.state in ("update", "needs-dsh") else None

    @property
    def is_young(self) -> bool:
        return self.released is not None and time.time() - self.released < RELEASE_DELAY_SECONDS


class Findings(msgspec.Struct, frozen=True):
    plugins: tuple[Finding, ...] = ()
    programs: tuple[Finding, ...] = ()
    checked_at: float | None = None
    succeeded_at: float | None = None

    @property
    def everything(self) -> tuple[Finding, ...]:
        return self.plugins + self.programs

    @property
    def failed(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.everything if finding.state == "failed")

    @property
    def upgradable(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.plugins if finding.can_upgrade)
