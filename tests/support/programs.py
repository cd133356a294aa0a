"""Installs the real programs that the tests run, outside the app's environment, once per machine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

OLD_HOST, NEW_HOST = "0.1.5rc1", "0.2.1rc2"
HOSTS = (NEW_HOST, OLD_HOST)

# Read at import: each test runs with a scratch HOME and no way out, but installing needs the real ones.
INSTALL_ENV = dict(os.environ)
CACHE = Path(os.environ.get("PAODING_TEST_CACHE") or user_cache_path("paoding-desktop-tests"))


def installed(name, install):
    """The folder that `install(folder)` filled. A half-finished install is thrown away."""
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{name}.lock"):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            (folder / ".complete").touch()
    return folder


def dsh(version):
    """The `dsh` command of a PyPI build, in a virtual environment of its own."""

    def install(folder):
        python = folder / "bin" / "python"
        package = f"deepseek-harness-runtime-bin=={version}"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True, env=INSTALL_ENV)
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", package]
        subprocess.run(pip, check=True, env=INSTALL_ENV)

    return installed(f"dsh-{version}", install) / "bin" / "dsh"
