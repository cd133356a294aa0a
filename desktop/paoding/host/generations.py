"""What differs between host versions. A new kind of host is a new row."""

from dataclasses import dataclass
from typing import Literal

from semver import Version

NEWEST_KNOWN = "0.2.1-rc.2"


@dataclass(frozen=True)
class Generation:
    since: str
    presets: Literal["directories", "rows"]
    roles: Literal["inline", "presets"]
    workflow: Literal["worker-thread", "ptc"]
    has_background_mode: bool


GENERATIONS = (
    Generation("0.1.5-0", "directories", "inline", "worker-thread", has_background_mode=True),
    Generation("0.1.6-0", "directories", "inline", "ptc", has_background_mode=True),
    Generation("0.1.7-0", "rows", "inline", "ptc", has_background_mode=True),
    Generation("0.2.1-rc.2", "rows", "presets", "ptc", has_background_mode=False),
)


def generation_of(version: str) -> Generation:
    parsed = Version.parse(version)
    return next((row for row in reversed(GENERATIONS) if parsed >= row.since), GENERATIONS[0])


def is_known(version: str) -> bool:
    parsed = Version.parse(version)
    return (
        parsed >= GENERATIONS[0].since and parsed.finalize_version() <= Version.parse(NEWEST_KNOWN).finalize_version()
    )
