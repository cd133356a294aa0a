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
    # What it holds a plugin to: nothing, its `peerDependencies`, or its `engines.dsh` and failing that the peers.
    plugin_check: Literal["none", "peers", "engines"]
    keeps_plugins_off: bool  # or else any `dsh plugin` command switches them all back on


GENERATIONS = (
    Generation("0.1.5-0", "directories", "inline", "worker-thread", True, "none", keeps_plugins_off=False),
    Generation("0.1.6-0", "directories", "inline", "ptc", True, "none", keeps_plugins_off=False),
    Generation("0.1.7-0", "rows", "inline", "ptc", True, "peers", keeps_plugins_off=False),
    Generation("0.2.1-0", "rows", "inline", "ptc", True, "engines", keeps_plugins_off=True),
    Generation("0.2.1-rc.2", "rows", "presets", "ptc", False, "engines", keeps_plugins_off=True),
)


def generation_of(version: str) -> Generation:
    parsed = Version.parse(version)
    return next((row for row in reversed(GENERATIONS) if parsed >= row.since), GENERATIONS[0])


def is_known(version: str) -> bool:
    parsed = Version.parse(version)
    return (
        parsed >= GENERATIONS[0].since and parsed.finalize_version() <= Version.parse(NEWEST_KNOWN).finalize_version()
    )
