"""Build the bundle for this system into dist/, and check it: `python3 packaging/build.py`. Standard library only."""

import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from environment import ROOT

LIMIT_MB = 130
PACKAGING, WORK, DIST = ROOT / "packaging", ROOT / "build" / "bundle", ROOT / "dist"
FOLDER, APP = DIST / "paoding-desktop", DIST / "Paoding Desktop.app"
PYTHON = WORK / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"


def run(*command: str | Path, **variables: str) -> None:
    # Not in the checkout, where `python -m` would take its build/ and packaging/ folders for modules.
    subprocess.run(command, check=True, cwd=WORK, env=os.environ | variables)


def install_from_wheel() -> str:
    """Into an environment of its own, so that nothing else can end up in the bundle. Returns the version."""
    shutil.rmtree(WORK, ignore_errors=True)
    venv.create(WORK / "venv", with_pip=True, symlinks=os.name != "nt")
    run(PYTHON, "-m", "pip", "install", "--quiet", "--target", WORK / "tools", "build")
    run(PYTHON, "-m", "build", "--outdir", WORK / "wheel", ROOT, PYTHONPATH=str(WORK / "tools"))
    (wheel,) = (WORK / "wheel").glob("*.whl")
    run(PYTHON, "-m", "pip", "install", "--quiet", wheel, "pyinstaller>=6.11")
    return wheel.name.split("-")[1]


def freeze() -> None:
    run(PYTHON, PACKAGING / "bundle" / "notices.py", WORK / "licences")
    options: list[str | Path] = ["--noconfirm", "--log-level", "WARN", "--distpath", DIST, "--workpath", WORK / "work"]
    spec = PACKAGING / "bundle" / "paoding.spec"
    run(PYTHON, "-m", "PyInstaller", *options, spec, PAODING_LICENCES=str(WORK / "licences"))


def finish_for_linux() -> None:
    inside = FOLDER / "_internal"
    # Only what comes with debugging symbols. Stripping a library that a wheel's maker has patched can break it.
    run(
        "strip",
        "--strip-unneeded",
        *inside.glob("libpython*"),
        *inside.glob("*/lib-dynload/*"),
        *inside.glob("zstandard/*.so"),
    )
    for library in inside.glob("lib*.so*"):
        if not library.is_symlink() and shutil.which("dpkg-query"):
            owners = subprocess.run(["dpkg-query", "--search", f"*/{library.name}"], capture_output=True, text=True)
            if (notice := Path("/usr/share/doc", owners.stdout.partition(":")[0], "copyright")).is_file():
                shutil.copy(notice, inside / "licences" / f"{notice.parent.name}.txt")
    shutil.copytree(PACKAGING / "linux", FOLDER, dirs_exist_ok=True)
    shutil.copytree(PACKAGING / "icons" / "hicolor", FOLDER / "icons" / "hicolor")


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir()) / 1e6


def main() -> None:
    name = f"paoding-desktop-{install_from_wheel()}-{platform.system()}-{platform.machine()}".lower()
    freeze()
    if sys.platform == "linux":
        finish_for_linux()
    bundle = APP if sys.platform == "darwin" else FOLDER
    print(f"{bundle}: {megabytes(bundle):.1f} MB", flush=True)
    # The limit is known to be within reach only where a bundle has been built.
    if sys.platform == "linux" and megabytes(bundle) > LIMIT_MB:
        sys.exit(f"That is over the limit of {LIMIT_MB} MB.")
    program = {"darwin": APP / "Contents/MacOS/paoding", "win32": FOLDER / "paoding.exe"}.get(sys.platform)
    run(PYTHON, ROOT / "tests/packaging/smoke.py", "--frozen", "--keep", WORK / "pages", program or FOLDER / "paoding")
    if sys.platform == "darwin":  # unlike Python's zip, it keeps the links that the signature covers
        run("ditto", "-c", "-k", "--keepParent", APP, DIST / f"{name}.zip")
    else:
        shutil.make_archive(str(DIST / name), "zip" if os.name == "nt" else "gztar", DIST, FOLDER.name)


if __name__ == "__main__":
    main()
