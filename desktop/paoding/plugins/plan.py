"""The exact commands of an upgrade, worked out before anything is changed so that the user can see them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.base.settings import Settings
from paoding.host.home import Home, Profile
from paoding.host.installs import Host, find_hosts
from paoding.host.processes import redact
from paoding.plugins import desktop
from paoding.plugins.environment import command_line
from paoding.plugins.findings import Finding
from paoding.plugins.inventory import Plugin, install_record, installed_plugins
from paoding.plugins.outcomes import Outcome
from paoding.plugins.pnpm import Pnpm, find_pnpm, recorded_store
from paoding.plugins.snapshots import Change

_BATCH = 30  # the longest names then still fit on a Windows command line


@dataclass(frozen=True)
class Step:
    finding: Finding
    plugin: Plugin
    host: Host
    pnpm: Pnpm
    commands: tuple[tuple[str, ...], ...]

    @property
    def profile(self) -> Profile:
        return self.plugin.profile

    @property
    def change(self) -> Change:
        return Change(self.plugin.name, self.finding.installed or "", self.finding.target or "")


@dataclass(frozen=True)
class Batch:
    """Steps in one profile that share a command, a snapshot and a trial start."""

    steps: tuple[Step, ...]

    @property
    def first(self) -> Step:
        return self.steps[0]

    @property
    def commands(self) -> list[tuple[str, ...]]:
        return [(*argv, *(step.commands[0][-1] for step in self.steps[1:])) for argv in self.first.commands]

    @property
    def shown_commands(self) -> list[str]:
        profile = self.first.profile
        place = f"cd {command_line([profile.directory])} && " if profile.is_desktop else ""
        return [redact(place + command_line(argv)) for argv in self.commands]


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    refusals: tuple[Outcome, ...]
    waits_for_desktop: bool


def make_plan(home: Home, settings: Settings, findings: Iterable[Finding]) -> Plan:
    hosts = find_hosts(settings)
    prepared: dict[Profile, tuple[Pnpm, dict[str, Plugin]]] = {}
    steps, refusals = [], []
    for finding in findings:
        profile = home.profile(finding.profile)
        try:
            if profile not in prepared:
                desktop.refuse_private_store(home, profile)
                prepared[profile] = _fitting_pnpm(profile, settings), installed_plugins(profile)
            pnpm, plugins = prepared[profile]
            if finding.name not in plugins:
                raise changed_meanwhile()
            steps.append(_step(finding, plugins[finding.name], hosts.of(profile), pnpm))
        except PaodingError as error:
            refusals.append(Outcome(finding, "refused", str(error)))
    waits = any(step.profile.is_desktop for step in steps) and desktop.is_running()
    return Plan(tuple(steps), tuple(refusals), waits)


def batches(steps: Iterable[Step]) -> list[Batch]:
    """A profile's registry plugins go together, since their commands differ only in the last word."""
    groups: dict[object, list[Step]] = {}
    for step in steps:
        groups.setdefault(step.profile if step.plugin.source.kind == "registry" else step.finding.key, []).append(step)
    return [Batch(tuple(group[at : at + _BATCH])) for group in groups.values() for at in range(0, len(group), _BATCH)]


def changed_meanwhile() -> PaodingError:
    return PaodingError(_("The plugin has changed since the check. Check again."))


def _fitting_pnpm(profile: Profile, settings: Settings) -> Pnpm:
    store = recorded_store(profile)
    pnpm = find_pnpm(profile, settings)
    if not pnpm.fits(store):
        pnpm = find_pnpm(profile, settings, ask_again=True)  # a version manager may have switched it unseen
    if not pnpm.fits(store):
        message = _(
            "This profile was installed with {needed}, and no working pnpm was found that can use its store. "
            'Install that version, or set "pnpm_path" in the settings.'
        )
        raise PaodingError(message.format(needed=install_record(profile.directory).get("packageManager", "pnpm")))
    return pnpm


def _step(finding: Finding, plugin: Plugin, host: Host, pnpm: Pnpm) -> Step:
    profile = plugin.profile
    if profile.is_desktop:
        route = pnpm.launch.argv
    elif host.launcher:
        route = (str(host.launcher), "plugin", "--profile", profile.name)
    else:
        raise PaodingError(_('No dsh was found. Install it, or set "dsh_path" in the settings.'))
    commands = tuple((*route, *arguments) for arguments in _pnpm_arguments(finding, plugin))
    # On Windows both launchers are batch files, and cmd.exe reads their arguments again.
    if os.name == "nt" and any(re.search(r'[\^&|<>%"!]', part) for argv in commands for part in argv[1:]):
        raise PaodingError(_("Its address holds characters that cannot be passed on safely. Upgrade it by hand."))
    return Step(finding, plugin, host, pnpm, commands)


def _pnpm_arguments(finding: Finding, plugin: Plugin) -> list[tuple[str, str]]:
    """Only a registry plugin may be given a bare version: for any other, pnpm would switch it to the registry."""
    name, source = plugin.name, plugin.source
    if source.kind == "registry":
        return [("add" if plugin.profile.is_desktop else "update", f"{name}@{finding.target}")]
    if source.kind == "alias":
        return [("add", f"{name}@npm:{source.location}@{finding.target}")]
    if source.kind == "tarball":
        return [("remove", name), ("add", f"{name}@{plugin.spec}")]
    if finding.git_ref:
        folders = [part for part in source.ref.split("&") if part.startswith("path:")]
        return [("add", f"{name}@{plugin.spec.partition('#')[0]}#{'&'.join([finding.git_ref, *folders])}")]
    return [("update", name)]
