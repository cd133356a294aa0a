"""Copying and deleting folders that hold links, as `node_modules` does."""

import os
import re
import shutil
import stat
import sys
from collections.abc import Callable
from pathlib import Path


def link_target(path: Path) -> Path | None:
    """Where a symlink or a Windows junction points."""
    try:
        target = str(path.readlink())
    except (OSError, ValueError):
        return None
    # Windows answers in a form that compares unequal to the plain path, and that no junction can be made from.
    return Path(re.sub(r"^\\\\\?\\(?=[A-Za-z]:)", "", target))


def make_link(link: Path, target: Path) -> None:
    if sys.platform == "win32" and target.is_absolute() and target.is_dir():
        import _winapi

        _winapi.CreateJunction(str(target), str(link))  # unlike a symlink, it needs no privilege
    else:
        link.symlink_to(target)


def copy_tree(source: Path, copy: Path, retarget: Callable[[Path, Path], Path] = lambda _link, target: target) -> None:
    """Copy a file, link or folder. Links are never followed; `retarget(new link, old target)` may redirect them."""
    if target := link_target(source):
        make_link(copy, retarget(copy, target))
    elif source.is_dir():
        copy.mkdir()
        for child in source.iterdir():
            copy_tree(child, copy / child.name, retarget)
        shutil.copymode(source, copy)
    elif source.is_file():
        shutil.copy2(source, copy)


def remove_tree(path: Path) -> None:
    """Delete a file, link or folder, if it is there. What a link points to stays."""
    if link_target(path):
        path.unlink()
    elif path.is_dir():
        path.chmod(stat.S_IRWXU)
        for child in path.iterdir():
            remove_tree(child)
        path.rmdir()
    elif path.exists():
        if os.name == "nt":  # which refuses to delete a read-only file
            path.chmod(stat.S_IWRITE)
        path.unlink()
