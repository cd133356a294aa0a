"""What PyInstaller would collect although the app never loads it."""

import re
import subprocess
import sys
from pathlib import PurePath

Entry = tuple[str, str, str]  # the name in the bundle, the source, the kind

MODULES = [
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtOpenGL", "tkinter", "readline", "curses", "sqlite3"),
    *("unittest", "pydoc", "setuptools", "pkg_resources", "mypy", "pydantic.mypy", "hypothesis"),
    # The command lines of our libraries, and what only an MCP server or its OAuth client needs (see start.py).
    *("httpx._main", "httpx2._main", "rich", "pygments", "cryptography", "cffi", "zstandard.backend_cffi"),
]
_PLUGINS = re.compile(
    r"xcb|wayland|offscreen|cocoa|windows|svg|svgicon|xdgdesktopportal|macstyle|modernwindowsstyle"
    r"|(compose|ibus)platforminputcontextplugin|xdg-shell|bradient|adwaita"
)
# Every desktop has these, and an old copy of one breaks the newer drivers, fonts and themes that it loads.
_OF_THE_SYSTEM = re.compile(
    r"lib(stdc\+\+|gcc_s|fontconfig|freetype|g(lib|thread|io|object|module)-2\.0|dbus-1|X11|X11-xcb|xcb|E?GL|wayland-\w+)\.so"
)


def trimmed(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    wanted = [entry for entry in binaries if _is_wanted(PurePath(entry[0]))]
    if sys.platform == "linux":  # where one unwanted plugin brings all of GTK along
        wanted = _still_linked(wanted)
    dropped = {PurePath(entry[0]) for entry in {*binaries} - {*wanted}}
    return wanted, [
        (name, source, kind)
        for name, source, kind in datas
        if _is_wanted(PurePath(name)) and not (kind == "SYMLINK" and PurePath(name).parent / source in dropped)
    ]


def _is_wanted(path: PurePath) -> bool:
    if path.parts[0] == "PySide6" and "plugins" in path.parts:
        return bool(_PLUGINS.fullmatch(re.sub("^(lib)?q?", "", path.stem)))
    if path.suffix == ".qm":
        return path.name == "qtbase_zh_CN.qm"
    return path.name != "opengl32sw.dll" and not _OF_THE_SYSTEM.match(path.name)


def _still_linked(binaries: list[Entry]) -> list[Entry]:
    """Python, its extensions and Qt's plugins, and the libraries that they lead to."""
    by_name = {PurePath(entry[0]).name: entry for entry in binaries}
    waiting = [entry for entry in binaries if entry[2] == "EXTENSION" or re.search("/plugins/|^libpython", entry[0])]
    kept = set(waiting)
    while waiting:
        linked = {by_name[name] for name in _needed_by(waiting.pop()[1]) if name in by_name}
        waiting += linked - kept
        kept |= linked
    return [entry for entry in binaries if entry in kept]


def _needed_by(library: str) -> list[str]:
    """Only its own needs: `ldd` would add those of the system's libraries too."""
    headers = subprocess.run(["objdump", "-p", library], capture_output=True, text=True, check=True).stdout
    return re.findall(r"NEEDED +(\S+)", headers)
