"""What the doctor found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from paoding.base.errors import Problem

if TYPE_CHECKING:
    from paoding.generate.draft import Draft

Status = Literal["ok", "skipped", "warning", "error"]
SEVERITY: tuple[Status, ...] = ("ok", "skipped", "warning", "error")


@dataclass(frozen=True)
class Fix:
    label: str
    edit: "Callable[[Draft], object]"  # finds its place by content, so that it works with or without the other fixes


@dataclass(frozen=True)
class Finding:
    status: Status
    problem: Problem
    fix: Fix | None = None

    @classmethod
    def say(cls, status: Status, message: str) -> "Finding":
        return cls(status, Problem(message))


@dataclass(frozen=True)
class Result:
    """Of one check."""

    name: str
    title: str
    findings: tuple[Finding, ...]

    @property
    def status(self) -> Status:
        return max((finding.status for finding in self.findings), key=SEVERITY.index, default="ok")


@dataclass(frozen=True)
class Diagnosis:
    results: tuple[Result, ...] = ()
    host_output: tuple[str, ...] = ()  # masked
    seen: dict[Path, bytes | None] = field(default_factory=dict, repr=False)  # the files that the fixes would change

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    @property
    def fixes(self) -> list[Fix]:
        return [finding.fix for finding in self.findings if finding.fix]

    def count(self, status: Status) -> int:
        return sum(finding.status == status for finding in self.findings)

    @property
    def was_booted(self) -> bool:
        return any(result.name == "boot" and result.status != "skipped" for result in self.results)

    def as_json(self) -> dict[str, object]:
        def described(finding: Finding) -> dict[str, object]:
            return {"status": finding.status, **vars(finding.problem), "fix": finding.fix and finding.fix.label}

        checks = [
            {"name": one.name, "title": one.title, "status": one.status, "findings": list(map(described, one.findings))}
            for one in self.results
        ]
        return {"ok": not self.count("error"), "checks": checks}


@dataclass(frozen=True)
class Repair:
    outcome: Literal["verified", "unverified", "incomplete", "taken-back"]
    applied: tuple[str, ...]
    backup: Path
    after: Diagnosis
