"""A request to change or inspect a home, and its result. Both cross the control socket, so they import little."""

from typing import Literal

import msgspec

from paoding.base.errors import Problem
from paoding.base.i18n import _, ngettext

# These replace the config file, and only if the new one is good.
CONFIG_ACTIONS = ("save", "restore", "reset")


class Request(msgspec.Struct, frozen=True):
    action: Literal["apply", "save", "make-default", "prune", "disable-plugin", "restore", "reset", "uninstall"] = (
        "apply"
    )
    dry_run: bool = False
    with_diff: bool = False
    ask_dsh_again: bool = False
    presets: tuple[str, ...] = ()  # for prune
    revision: int | None = None  # for restore; None is the last good one
    config: bytes = b""  # for save: the whole new file
    replacing: bytes | None = None  # for save: refuse unless the file still holds exactly this


class PresetInfo(msgspec.Struct, frozen=True):
    id: str
    name: str
    kind: Literal["team", "role"]
    retired: bool
    workspace: str | None = None
    roles: tuple[str, ...] = ()


class HostInfo(msgspec.Struct, frozen=True):
    version: str
    path: str | None  # None: no DSH was found, and the version is assumed
    desktop: bool

    def describe(self) -> str:
        if self.path is None:
            return _("DSH not found")
        return f"DSH Desktop {self.version}" if self.desktop else f"DSH {self.version}"


class Report(msgspec.Struct, frozen=True):
    home: str
    config: str
    errors: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    broken_patches: tuple[Problem, ...] = ()  # those of the warnings that keep DSH from starting
    summary: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # those written; in a dry run, those that would be
    diff: str = ""
    presets: tuple[PresetInfo, ...] = ()
    hosts: tuple[HostInfo, ...] = ()
    is_default: bool = False
    config_is_empty: bool = False
    conflict: bool = False  # a save was refused because the file had changed
    npm_plugin_profiles: tuple[str, ...] = ()  # where dsh-paoding is still enabled

    @property
    def teams(self) -> list[PresetInfo]:
        return [preset for preset in self.presets if preset.kind == "team" and not preset.retired]

    @property
    def retired(self) -> list[PresetInfo]:
        return [preset for preset in self.presets if preset.retired]

    @property
    def faults(self) -> tuple[Problem, ...]:
        """What the user must see to."""
        return self.errors or self.broken_patches

    @property
    def config_is_refused(self) -> bool:
        return any(problem.path == self.config for problem in self.errors)

    def warnings_since(self, before: "Report | None") -> list[Problem]:
        """One that has only moved to another line is not new."""
        known = {(problem.path, problem.message) for problem in before.warnings} if before else set()
        return [problem for problem in self.warnings if (problem.path, problem.message) not in known]

    def headline(self) -> str:
        if self.errors:
            return ngettext("{n} problem needs attention", "{n} problems need attention", len(self.errors)).format(
                n=len(self.errors)
            )
        if self.broken_patches:
            return _("A broken patch file keeps DSH from starting")
        count = len(self.teams)
        return ngettext("{n} team is up to date", "{n} teams are up to date", count).format(n=count)
