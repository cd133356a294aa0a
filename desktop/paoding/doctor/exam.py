"""What the checks of one examination share."""

import contextlib
import copy
import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.settings import Settings
from paoding.doctor.model import Finding, Fix, Status
from paoding.generate import render
from paoding.generate.block import Block
from paoding.generate.draft import Draft
from paoding.generate.roster import decode_ledger, ledger_path
from paoding.host.home import Home, Profile
from paoding.host.installs import Hosts
from paoding.host.patchfile import PatchFile
from paoding.host.processes import CancelledError
from paoding.inventory.model import Inventory
from paoding.inventory.rows import profile_rows
from paoding.inventory.secrets import secrets_in, secrets_in_environment
from paoding.team.model import Config
from paoding.team.parse import parse_config


@dataclass
class Exam:
    """`draft` holds the fixes offered so far, so that one fault does not hide the next from a later check."""

    home: Home
    settings: Settings
    hosts: Hosts
    scanning: Future[Inventory]
    cancel: threading.Event
    draft: Draft = field(default_factory=Draft)
    host_output: list[str] = field(default_factory=list)

    def offer(self, status: Status, problem: Problem, fix: Fix) -> Finding:
        """A fix that cannot be made, or would change nothing, is not offered."""
        trial = self.fork()
        try:
            fix.edit(trial)
        except PaodingError:
            return Finding(status, problem)
        if trial.changes() == self.draft.changes():
            return Finding(status, problem)
        self.draft = trial
        return Finding(status, problem, fix)

    def inventory(self) -> Inventory:
        """Waits for the MCP servers, which were asked while the earlier checks ran."""
        while not wait([self.scanning], 0.1).done:
            if self.cancel.is_set():
                raise CancelledError
        return self.scanning.result()

    def fork(self) -> Draft:
        return copy.deepcopy(self.draft)

    @cached_property
    def profiles(self) -> list[Profile]:
        return [profile for profile in self.home.profiles() if profile.manifest.exists() or profile.patch.exists()]

    @property
    def profiles_or_web(self) -> list[Profile]:
        """DSH makes `web` on its first start."""
        return self.profiles or [self.home.profile("web")]

    @property
    def patches(self) -> list[Path]:
        return [*(profile.patch for profile in self.profiles), self.home.patch]

    @property
    def config(self) -> Config | None:
        with contextlib.suppress(PaodingError):
            return parse_config(self.draft.read(self.home.config, yamltree.MAX_MB) or b"", self.home.config)
        return None

    def block(self, patch: PatchFile) -> Block:
        return Block(patch, self._our_row_ids)

    def secrets(self) -> list[str]:
        found = secrets_in_environment()
        for profile in self.profiles_or_web:
            found += secrets_in(profile_rows(self.home, profile, []))
        for path in self.patches:  # rows that are switched off, and files that only parse once mended
            with contextlib.suppress(PaodingError):
                found += secrets_in(self.block(self.draft.patch(path)).others(()).root.plain())
        return found

    @cached_property
    def _our_row_ids(self) -> set[str]:
        path = ledger_path(self.home)
        with contextlib.suppress(PaodingError):
            if ledger := decode_ledger(self.draft.original(path), path):
                return render.row_ids(ledger.roster)
        return set()
