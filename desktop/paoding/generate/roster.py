"""The presets that exist, in a form that any host generation can be rendered from.

The roster is stored, so that ids outlive the config and the last good team survives a broken one.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import read_bytes
from paoding.base.i18n import _
from paoding.host.home import Home

GLOBAL_ID = "orchestrator"
FORMAT = 1


class Member(msgspec.Struct, frozen=True, omit_defaults=True):
    """A role as one team has it. Personas are host templates: users' braces are already escaped."""

    role: str
    title: str
    persona: str
    tools: tuple[str, ...]
    label: str | None = None
    model: str | None = None
    provider: str | None = None
    effort: str | None = None
    fork: bool = False
    continuable: bool = False
    preset: str | None = None  # its role preset; a fork runs on the team's own


class TeamPreset(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    persona: str
    allow: tuple[str, ...]
    members: tuple[Member, ...]
    deny: tuple[str, ...] = ()
    workspace: str | None = None
    retired: bool = False


class RolePreset(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    team: str  # the team it was first made for; others may share it
    role: str
    title: str
    persona: str
    tools: tuple[str, ...]
    retired: bool = False


class Roster(msgspec.Struct, frozen=True):
    teams: tuple[TeamPreset, ...] = ()
    roles: tuple[RolePreset, ...] = ()
    # Every role that ever forked. Dropping its provider would take the tool from open conversations.
    forks: tuple[str, ...] = ()
    profile: str = "web"
    layer: Literal["home", "profile"] = "home"
    short_wording: bool = True

    def __iter__(self) -> Iterator[TeamPreset | RolePreset]:
        yield from self.teams
        yield from self.roles

    @property
    def ids(self) -> set[str]:
        return {preset.id for preset in self}


class Ledger(msgspec.Struct, frozen=True):
    """What we last wrote into a home."""

    format: int = FORMAT
    roster: Roster = Roster()
    versions: tuple[str, ...] = ()  # of the command-line host and of Desktop's
    digests: dict[str, str] = {}  # of our part of each file, by its path in the home
    config_digest: str = ""
    notes: tuple[Problem, ...] = ()  # about the takeover from the npm plugin; shown until the config next changes

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


class _Versioned(msgspec.Struct):
    format: int


def ledger_path(home: Home) -> Path:
    return home.own_dir / "presets.json"


def spare_ledger_path(home: Home) -> Path:
    """A copy outside the home, by which ids come back the same after an uninstall or the ledger's loss."""
    return home.state_dir / "presets.json"


def was_uninstalled(home: Home) -> bool:
    return spare_ledger_path(home).exists() and not ledger_path(home).exists()


def read_roster(home: Home) -> Roster:
    path = ledger_path(home)
    ledger = decode_ledger(read_bytes(path), path)
    return ledger.roster if ledger else Roster()


def decode_ledger(data: bytes | None, path: Path) -> Ledger | None:
    """None for a missing or damaged one: ids are then worked out again from the config and the patch file."""
    try:
        if msgspec.json.decode(data or b"", type=_Versioned).format > FORMAT:
            raise PaodingError(Problem.at(path, _("A newer Paoding Desktop wrote this file. Upgrade this one.")))
        return msgspec.json.decode(data or b"", type=Ledger)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        return None
