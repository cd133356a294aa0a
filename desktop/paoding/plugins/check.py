"""The version check: every plugin of every profile, DSH and this app, all at once."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from paoding.base import parallel, places
from paoding.base.errors import PaodingError, describe_os_error
from paoding.base.i18n import _
from paoding.base.settings import Settings
from paoding.host.home import Home, Profile
from paoding.host.installs import find_hosts
from paoding.host.processes import redact
from paoding.plugins import check_programs, store, versions
from paoding.plugins.check_git import check_git
from paoding.plugins.check_registry import offer_of, release_link, repository_of
from paoding.plugins.environment import command_line
from paoding.plugins.findings import Finding, Findings
from paoding.plugins.inventory import Plugin, installed_plugins
from paoding.plugins.pnpm import find_pnpm

if TYPE_CHECKING:
    from paoding.plugins.registries import Registries


def check(home: Home, settings: Settings) -> Findings:
    """Stores what it finds. A source that fails is a finding, not an error."""
    plugins: list[Plugin] = []
    unreadable = []
    for profile in home.profiles():
        try:
            plugins += installed_plugins(profile).values()
        except PaodingError as error:
            unreadable.append(Finding(profile.name, profile.manifest.name, None, state="failed", causes=(str(error),)))
    checker = _Checker(settings, plugins)
    pending = parallel.start_all([partial(checker.plugin, plugin) for plugin in plugins])
    programs = parallel.start_all(checker.program_checks())
    found = Findings(
        plugins=(*(future.result() for future in pending), *unreadable),
        programs=tuple(future.result() for future in programs),
        checked_at=time.time(),
    )
    found = replace(found, succeeded_at=store.last_findings(home).succeeded_at if found.failed else found.checked_at)
    store.save_findings(home, found)
    return store.with_choices(home, found)


class _Checker:
    def __init__(self, settings: Settings, plugins: list[Plugin]) -> None:
        self._settings = settings
        self._hosts = parallel.start(partial(find_hosts, settings))
        online = dict.fromkeys(one.profile for one in plugins if one.source.kind in ("registry", "alias", "tarball"))
        self._registries = {profile: self._open_registries(profile) for profile in online}

    def _open_registries(self, profile: Profile) -> "Future[Registries]":
        def open_them() -> "Registries":
            pnpm = parallel.start(partial(find_pnpm, profile, self._settings))  # it answers while httpx loads
            from paoding.plugins.registries import Registries

            return Registries(profile, pnpm.result(), self._settings)

        return parallel.start(open_them)

    def program_checks(self) -> list[Callable[[], Finding]]:
        silent = {problem.path for problem in self._hosts.result().warnings}  # their versions are only assumed
        hosts = [host for host in self._hosts.result() if host.launcher and str(host.launcher) not in silent]
        checks = [(check_programs.APP, check_programs.check_app)]
        if hosts:
            # Any profile's configuration will do, and saves asking pnpm once more.
            shared = next(iter(self._registries.values()), None) or self._open_registries(Profile(places.cache_dir()))
            checks[:0] = [
                (check_programs.host_finding(host), partial(check_programs.check_host, host, shared.result))
                for host in hosts
            ]
        return [partial(_or_failure, found, job) for found, job in checks]

    def plugin(self, plugin: Plugin) -> Finding:
        found = Finding(plugin.profile.name, plugin.name, plugin.version, link=release_link(plugin.manifest))
        return _or_failure(found, partial(self._by_source, found, plugin))

    def _by_source(self, found: Finding, plugin: Plugin) -> Finding:
        source = plugin.source
        if source.kind == "link":
            note = _("It is linked to {folder}. To switch back to the published package, run:")
            return replace(found, state="link", note=note.format(folder=source.location), command=_unlinking(plugin))
        if source.kind == "other":
            note = _("This app cannot check the source {spec}.").format(spec=redact(plugin.spec))
            return replace(found, state="unknown", note=note)
        if versions.parse(plugin.version) is None:
            raise PaodingError(_("The profile lists it, but no version of it is installed."))
        if source.kind == "git":
            return check_git(found, plugin)
        if source.kind in ("file", "tarball"):
            from paoding.plugins import check_files

            if source.kind == "file":
                return check_files.check_file(found, plugin, self._host_version(plugin))
            archive = self._registries[plugin.profile].result().download(source.location)
            return check_files.check_tarball(found, plugin, archive, self._host_version(plugin))
        answer = self._registries[plugin.profile].result().look_up(source.location, repository_of(plugin.manifest))
        return offer_of(found, plugin, answer, self._host_version(plugin))

    def _host_version(self, plugin: Plugin) -> str:
        return self._hosts.result().of(plugin.profile).version


def _or_failure(found: Finding, job: Callable[[], Finding]) -> Finding:
    try:
        return job()
    except PaodingError as error:
        causes = tuple(map(str, error.problems))
    except OSError as error:
        causes = (str(describe_os_error(error)),)
    except ValueError as error:  # an address or a password in the npm configuration that does not parse
        causes = (redact(str(error)),)
    return replace(found, state="failed", causes=causes)


def _unlinking(plugin: Plugin) -> str:
    profile = plugin.profile
    route = (
        ["pnpm", "--dir", str(profile.directory)]
        if profile.is_desktop
        else ["dsh", "plugin", "--profile", profile.name]
    )
    return command_line([*route, "add", f"{plugin.name}@latest"])
