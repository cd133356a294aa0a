"""Finding programs when a desktop session gave us a bare PATH."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path


def find_program(name: str, configured: str = "") -> Path | None:
    """From the settings, then PATH, then the usual install places."""
    if configured:
        return Path(configured).expanduser().absolute()
    return next(_runnable(name, search_folders()), None)


def find_programs(name: str, configured: str = "", also_in: Iterable[str] = ()) -> list[Path]:
    """Every install of a program, for when the first may not be the one that fits."""
    if configured:
        return [Path(configured).expanduser().absolute()]
    distinct: dict[str, Path] = {}
    for path in _runnable(name, (*map(Path, filter(None, also_in)), *search_folders())):
        distinct.setdefault(os.path.realpath(path), path)
    return list(distinct.values())


def file_names(program: str) -> tuple[str, ...]:
    return (f"{program}.exe", f"{program}.cmd", f"{program}.bat") if sys.platform == "win32" else (program,)


def _runnable(name: str, folders: Iterable[Path]) -> Iterator[Path]:
    # Given only a name, `which` on Windows tries the current folder first, which may be anybody's repository.
    paths = (folder.absolute() / file for folder in folders for file in file_names(name))
    return (path for path in paths if shutil.which(path))


def search_folders() -> list[Path]:
    return list(dict.fromkeys([*(Path(entry) for entry in os.get_exec_path() if entry), *_usual_folders()]))


def _usual_folders() -> list[Path]:
    home = Path.home()
    folders = [Path(os.environ["PNPM_HOME"], part) for part in ("", "bin")] if os.environ.get("PNPM_HOME") else []
    if sys.platform == "win32":
        node = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "nodejs")
        in_profile = ("AppData/Roaming/npm", "AppData/Local/pnpm", "AppData/Local/pnpm/bin", "scoop/shims")
        return [*folders, *(home / folder for folder in in_profile), node]
    in_home = (
        *(".local/bin", ".npm-global/bin", ".local/share/pnpm", ".local/share/pnpm/bin", "Library/pnpm"),
        *("Library/pnpm/bin", ".volta/bin", ".bun/bin", ".local/share/fnm/aliases/default/bin"),
        *(".local/share/mise/shims", ".asdf/shims", "Library/Application Support/fnm/aliases/default/bin"),
    )
    by_nvm = sorted(home.glob(".nvm/versions/node/*/bin"), key=lambda path: path.stat().st_mtime, reverse=True)
    return [
        *folders,
        *(home / folder for folder in in_home),
        *by_nvm,
        Path("/opt/homebrew/bin"),
        Path("/usr/local/bin"),
    ]


def desktop_launcher() -> Path | None:
    """DSH Desktop's own `dsh`, whose version can differ from the one on PATH."""
    return next((path for path in desktop_launcher_places() if path.is_file()), None)


def desktop_launcher_places() -> list[Path]:
    """There is no official Linux app."""
    if sys.platform == "darwin":
        bundle = "Applications/DeepSeek Harness.app/Contents/Resources/runtime/cli/bin/dsh"
        return [Path("/") / bundle, Path.home() / bundle]
    if sys.platform == "win32":
        local = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
        folders = [*_recorded_desktop_folders(), local / "Programs/DeepSeek Harness"]
        return [folder / "resources/runtime/cli/bin/dsh.cmd" for folder in folders]
    return []


def _recorded_desktop_folders() -> list[Path]:
    """The Windows installer lets the user choose the folder, and records it."""
    folders: list[Path] = []
    if sys.platform == "win32":
        import winreg

        installed = r"Software\Microsoft\Windows\CurrentVersion\Uninstall"
        with contextlib.suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, installed) as apps:
            for index in range(winreg.QueryInfoKey(apps)[0]):
                with contextlib.suppress(OSError), winreg.OpenKey(apps, winreg.EnumKey(apps, index)) as app:
                    if str(winreg.QueryValueEx(app, "DisplayName")[0]).startswith("DeepSeek Harness"):
                        folders.append(Path(winreg.QueryValueEx(app, "InstallLocation")[0]))
    return folders
