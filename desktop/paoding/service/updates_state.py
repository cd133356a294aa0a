"""What the front ends show about versions and upgrades."""

from dataclasses import dataclass, field

from paoding.plugins.findings import Findings
from paoding.plugins.snapshots import Snapshot


@dataclass(frozen=True)
class Question:
    """Something that waits for the user's word, which `Updates.answer` gives."""

    title: str
    lines: tuple[str, ...]
    accept: str
    commands: tuple[str, ...] = ()
    extra: str = ""  # a second confirmation, which starts unticked
    with_extra: "Question | None" = None  # how it reads once that is ticked
    can_accept: bool = True


@dataclass(frozen=True)
class Message:
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class UpdatesState:
    findings: Findings = field(default_factory=Findings)
    is_checking: bool = False
    check_error: str = ""  # the check as a whole could not run
    next_check_at: float | None = None
    question: Question | None = None
    is_upgrading: bool = False  # or undoing: a profile is being changed
    activity: str = ""  # what is being done to it
    is_waiting_for_desktop: bool = False
    output: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()  # how the last request ended
    snapshots: tuple[Snapshot, ...] = ()

    @property
    def has_failed(self) -> bool:
        return bool(self.check_error or self.findings.failed)

    @property
    def is_busy(self) -> bool:
        return self.is_checking or self.is_upgrading or self.is_waiting_for_desktop or self.question is not None
