"""The bridge's place in the profiles: where it is, keeping it current, and putting it in or taking it out."""

from collections.abc import Callable
from pathlib import Path

from paoding.base.errors import explained
from paoding.base.i18n import _
from paoding.base.settings import load_settings
from paoding.host.home import Home
from paoding.live import profiles
from paoding.service.notices import Notice
from paoding.service.watcher import ANY_NAME


class BridgeKeeper:
    """For the live service's thread. `publish` takes fields of `LiveState`."""

    def __init__(self, home: Home, publish: Callable[..., None], notify: Callable[[Notice], None]) -> None:
        self._home, self._publish, self._notify = home, publish, notify
        self._renewal_problem = ""

    def watched(self) -> list[Path]:
        paths = [folder / ANY_NAME for folder in (self._home.profiles_dir, *self._home.own_dir.glob("bridge-*/"))]
        problem_of(lambda: paths.extend(profile.patch for profile in self._home.profiles()))
        return paths

    def look(self) -> None:
        problem = problem_of(self._renew)
        if problem != self._renewal_problem:
            self._renewal_problem = problem
            self._publish(problem=problem)
            if problem:
                self._notify(Notice(_("The bridge could not be brought up to date"), problem, True, topic="bridge"))

    def change(self, profile: str, installed: bool) -> None:
        from paoding.live import install

        problem = problem_of(lambda: (install.install if installed else install.remove)(self._home, profile))
        self.look()
        self._publish(busy=False, problem=problem)

    def _renew(self) -> None:
        installed = tuple(profile.name for profile in profiles.with_bridge(self._home))
        self._publish(installed=installed, eligible=tuple(profile.name for profile in profiles.eligible(self._home)))
        if installed:
            from paoding.live import install

            settings = load_settings()
            self._publish(tool_switches=(settings.swarm_tools, settings.routed_tools, settings.routed_only))
            install.keep_current(self._home)


def problem_of(work: Callable[[], object]) -> str:
    """Empty if it succeeds. The service must outlive any failure, a fault of ours included."""
    try:
        work()
    except Exception as error:
        return str(explained(error))
    return ""
