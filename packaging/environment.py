"""First-run set-up shared by `packaging/run.py` and `tests/run.py`. Standard library only."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")

# What Qt's wheel links to but does not ship, by Debian's and Ubuntu's names.
QT_PACKAGES = """
libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0
libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0 libxkbcommon0
""".split()  # noqa: SIM905


def install_app(extras: str = "") -> None:
    """Make `.venv` and install the checkout into it, unless that is already done for this pyproject.toml."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version
        sys.exit("Paoding Desktop needs Python 3.11 or later.")
    stamp = VENV / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {VENV} ...", flush=True)
    python, target = SCRIPTS / "python", f"{ROOT}{extras}"
    # Debian's Python cannot put pip into a new environment, so there its own pip does that.
    has_own_pip = importlib.util.find_spec("ensurepip") is not None
    venv.create(VENV, with_pip=has_own_pip, symlinks=os.name != "nt")
    if not has_own_pip:
        subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "pip"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--editable", target], check=True)
    stamp.write_text(wanted)


def install_system_packages(packages: list[str]) -> bool:
    """With apt, where there is one. False if some are still missing."""
    if not shutil.which("apt-get"):
        return True
    query = ["dpkg-query", "--show", "--showformat", "${db:Status-Abbrev}${Package} ${Provides}\n"]
    listing = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    present = {name for line in listing if line[1:2] == "i" for name in line[3:].replace(",", " ").split()}
    if not (missing := [package for package in packages if package not in present]):
        return True
    print("Installing system packages:", *missing, flush=True)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if not shutil.which(apt[0]):
        return False
    subprocess.run([*apt, "update"], check=False)  # one broken source must not stop the rest
    install = [*apt, "install", "--yes", "--no-install-recommends", *missing]
    return subprocess.run(install, stdout=subprocess.DEVNULL, check=False).returncode == 0


def install_chinese_font() -> None:
    """The team's default name is in Chinese too. It is tried only once, since the app works without it."""
    stamp = VENV / "font-tried"
    if not stamp.exists():
        stamp.touch()
        if not (
            shutil.which("fc-list") and subprocess.run(["fc-list", ":lang=zh"], capture_output=True, check=False).stdout
        ):
            install_system_packages(["fonts-wqy-microhei"])
