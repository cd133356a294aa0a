"""`notices.py FOLDER`: gather the licences of all that a bundle holds. Run it with the Python that is frozen."""

import importlib.metadata
import re
import shutil
import sys
import sysconfig
from pathlib import Path

PACKAGING = Path(__file__).resolve().parents[1]
_BUILD_TOOLS = {"pip", "setuptools", "altgraph", "macholib", "pefile"}


def gather(folder: Path) -> None:
    shutil.copytree(PACKAGING / "licences", folder)
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    shutil.copy(next(found for place in places for found in place.glob("LICENSE.txt")), folder / "Python.txt")
    listing = []
    for package in importlib.metadata.distributions():
        if package.name not in _BUILD_TOOLS:
            listing.append(f"{package.name} {package.version}\n")
            files = (
                file for file in package.files or () if re.search(r"(?i)info/.*(licen[cs]e|copying|notice)", str(file))
            )
            if texts := [file.read_binary() for file in files]:
                (folder / f"{package.name}.txt").write_bytes(b"\n\n".join(texts))
    (folder / "packages.txt").write_text("".join(sorted(listing, key=str.lower)), "utf-8")


if __name__ == "__main__":
    gather(Path(sys.argv[1]))
