"""What the tray and the command line share on disk: the last check, and the user's holds and skips."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Generic, Literal, TypeVar

import msgspec
from msgspec.structs import replace

from paoding.base import locks
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import read_bytes, write_atomic
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.plugins.findings import Finding, Findings, Key

T = TypeVar("T")


class _Stored(msgspec.Struct, Generic[T]):
    format: Literal[1]
    content: T


def load(path: Path, kind: type[T]) -> T | None:
    data = read_bytes(path)
    if data is None:
        return None
    try:
        return msgspec.json.decode(msgspec.json.decode(data, type=_Stored[msgspec.Raw]).content, type=kind)
    except msgspec.MsgspecError as error:
        message = _("This file is damaged, or from a later version of the app ({cause}). Correct or delete it.")
        raise PaodingError(Problem.at(path, message.format(cause=error))) from error


def load_disposable(path: Path, kind: type[T]) -> T | None:
    """For what can be found out again."""
    try:
        return load(path, kind)
    except PaodingError:
        return None


def save(path: Path, content: object) -> None:
    write_atomic(path, msgspec.json.encode(_Stored(1, content)))


def exclusive(home: Home, name: str, timeout: float) -> contextlib.AbstractContextManager[None]:
    refusal = _("Another upgrade is running. Try again when it has finished.")
    return locks.holding(home.state_dir / f"{name}.lock", timeout, refusal)


class _Choices(msgspec.Struct):
    held: set[Key] = set()
    skipped: set[tuple[Key, str]] = set()
    rolled_back: list[tuple[Key, str, str]] = []  # the last version that failed, and why


def _choices(home: Home) -> _Choices:
    return load(home.state_dir / "update-choices.json", _Choices) or _Choices()


def _choose(home: Home, change: Callable[[_Choices], None]) -> None:
    with exclusive(home, "update-choices", timeout=5):
        choices = _choices(home)
        change(choices)
        save(home.state_dir / "update-choices.json", choices)


def hold(home: Home, key: Key) -> None:
    _choose(home, lambda choices: choices.held.add(key))


def skip(home: Home, key: Key, version: str) -> None:
    _choose(home, lambda choices: choices.skipped.add((key, version)))


def note_rollback(home: Home, finding: Finding, reason: str) -> None:
    def note(choices: _Choices) -> None:
        others = (entry for entry in choices.rolled_back if entry[0] != finding.key)
        choices.rolled_back = [*others, (finding.key, finding.target or "", reason)]

    _choose(home, note)


def release(home: Home, key: Key) -> None:
    """End a hold, and forget skipped versions."""

    def forget(choices: _Choices) -> None:
        choices.held.discard(key)
        choices.skipped = {entry for entry in choices.skipped if entry[0] != key}

    _choose(home, forget)


def save_findings(home: Home, findings: Findings) -> None:
    save(home.state_dir / "updates.json", findings)


def last_findings(home: Home) -> Findings:
    return load_disposable(home.state_dir / "updates.json", Findings) or Findings()


def with_choices(home: Home, findings: Findings) -> Findings:
    choices = _choices(home)
    failures = {(key, version): reason for key, version, reason in choices.rolled_back}

    def chosen(finding: Finding) -> Finding:
        if reason := failures.get((finding.key, finding.target or "")):
            finding = replace(finding, rolled_back=reason)
        if finding.key in choices.held:
            return replace(finding, state="held")
        return replace(finding, state="skipped") if (finding.key, finding.on_offer) in choices.skipped else finding

    return replace(
        findings, plugins=tuple(map(chosen, findings.plugins)), programs=tuple(map(chosen, findings.programs))
    )


def first_seen(home: Home, findings: Findings) -> list[Finding]:
    """The offers that the user has not been told about. From now on they have been."""
    path = home.state_dir / "announced.json"
    told = load_disposable(path, set[tuple[Key, str]]) or set()
    news = [
        finding for finding in findings.everything if finding.on_offer and (finding.key, finding.on_offer) not in told
    ]
    if news:
        save(path, told | {(finding.key, finding.on_offer) for finding in news})
    return news
