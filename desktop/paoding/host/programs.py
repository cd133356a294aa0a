"""Finding programs when a desktop session gave us a bare PATH."""

import os
import shutil
import sys
from pathlib import Path


def find_program(name: str, configured: str = "") -> Path | None:
    """From the settings, then PATH, then the usual install places."""
    if configured:
        return Path(configured).expanduser().absolute()
    found = shutil.which(name, path=os.pathsep.join(map(str, search_folders())))
    return Path(found).absolute() if found else None


def search_folders() -> list[Path]:
    return list(dict.fromkeys([*(Path(entry) for entry in os.get_exec_path() if entry), *_usual_folders()]))


def _usual_folders() -> list[Path]:
    home = Path.home()
    folders = [Path(os.environ["PNPM_HOME"])] if os.environ.get("PNPM_HOME") else []
    if sys.platform == "win32":
        return [*folders, home / "AppData/Roaming/npm", home / "AppData/Local/pnpm", home / "scoop/shims"]
    in_home = (".local/bin", ".npm-global/bin", ".local/share/pnpm", "Library/pnpm", ".volta/bin", ".bun/bin")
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
        return [local / "Programs/DeepSeek Harness/resources/runtime/cli/bin/dsh.cmd"]
    return []
