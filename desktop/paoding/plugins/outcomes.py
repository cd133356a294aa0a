"""How an upgrade ended."""

from dataclasses import dataclass
from typing import Literal

from paoding.base.i18n import _
from paoding.plugins.findings import Finding

Status = Literal["upgraded", "unverified", "refused", "restored", "unfinished"]


@dataclass(frozen=True)
class Outcome:
    finding: Finding
    status: Status
    reason: str = ""
    wants_young: bool = False  # only the confirmation for a young release is missing

    @property
    def is_installed(self) -> bool:
        return self.status in ("upgraded", "unverified")

    def __str__(self) -> str:
        message = {
            "upgraded": _("{name} in {profile}: upgraded from {old} to {new}, and DSH starts."),
            "unverified": _("{name} {new} in {profile}: installed, start not verified. {reason}"),
            "refused": _("{name} in {profile}: not upgraded. {reason}"),
            "restored": _("{name} in {profile}: rolled back to {old}. {reason}"),
            "unfinished": _("{name} in {profile}: the upgrade failed and is not rolled back yet. {reason}"),
        }[self.status]
        found = self.finding
        return message.format(
            name=found.name, profile=found.profile, old=found.installed, new=found.target, reason=self.reason
        )
