"""DSH Desktop, which owns the `desktop` profile."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host import programs
from paoding.host.home import Home, Profile
from paoding.plugins.inventory import install_record

if TYPE_CHECKING:
    import psutil

APP_NAME = "DeepSeek Harness"


class DesktopRunningError(PaodingError):
    def __init__(self) -> None:
        super().__init__(_("DSH Desktop is running. Quit it from its menu first: closing its window only hides it."))


def is_running() -> bool:
    import psutil

    names = (APP_NAME.lower(), f"{APP_NAME.lower()}.exe")
    user = psutil.Process().username()
    return any(
        str(process.info["name"]).lower() in names
        and process.info["username"] == user
        and process.info["status"] != psutil.STATUS_ZOMBIE
        and not _is_a_command(process)
        for process in psutil.process_iter(["name", "username", "status"])
    )


def _is_a_command(process: "psutil.Process") -> bool:
    """Desktop's `dsh` and pnpm are scripts that run on the app's own executable, and so go by its name."""
    import psutil

    try:
        return any(Path(argument).name in ("cli.js", "pnpm.mjs") for argument in process.cmdline()[1:3])
    except psutil.Error:
        return False


def require_quit(profile: Profile) -> None:
    if profile.is_desktop and is_running():
        raise DesktopRunningError


def refuse_private_store(home: Home, profile: Profile) -> None:
    store = str(install_record(profile.directory).get("storeDir", ""))
    if profile.is_desktop and store and Path(store).resolve().is_relative_to((home.root / "desktop").resolve()):
        raise PaodingError(
            _("An early DSH Desktop made this profile, with a store of its own. Upgrade on that app's Plugins page.")
        )


def bundled_pnpm() -> tuple[tuple[str, ...], Path] | None:
    """The command with which Desktop runs its own pnpm, and the folder that it puts first on PATH."""
    launcher = programs.desktop_launcher()
    if launcher is None:
        return None
    runtime = launcher.parents[2]
    app = runtime.parents[1] / (f"{APP_NAME}.exe" if os.name == "nt" else f"MacOS/{APP_NAME}")
    script = runtime / "pnpm/bin/pnpm.mjs"
    return ((str(app), "--expose-internals", str(script)), runtime / "bin") if script.is_file() else None
