"""Starting at login: an XDG autostart entry, a LaunchAgent, or the Run key. The system's record is the only one."""

import contextlib
import os
import re
import sys
from pathlib import Path

from paoding.base.files import read_bytes, write_atomic

_NAME = "paoding-desktop"
# A login does not read the shell profile that sets these, and the app would look after another home.
_CARRIED = ("DSH_HOME", "DSH_PAODING_CONFIG", "DSH_AGENTS_HOME")
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_APPROVED_KEY = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"


def own_command() -> list[str]:
    """What starts this very copy of the app, frozen or not."""
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "paoding"]


def tray_command() -> list[str]:
    """The same, with no console window."""
    program, *arguments = own_command()
    windowless = Path(program).with_name("pythonw.exe" if arguments else "paoding-tray.exe")
    return [str(windowless) if windowless.is_file() else program, *arguments]


def is_enabled() -> bool:
    if sys.platform == "win32":
        import winreg

        def value(key: str) -> object:
            with contextlib.suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
                return winreg.QueryValueEx(opened, _NAME)[0]
            return None

        # Task Manager switches an entry off by giving it an odd first byte here.
        approval = value(_APPROVED_KEY)
        return bool(value(_RUN_KEY)) and not (isinstance(approval, bytes) and approval and approval[0] % 2)
    entry = read_bytes(entry_file())
    return entry is not None and not re.search(rb"(?m)^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)", entry)


def set_enabled(enabled: bool) -> None:
    """Raises OSError and PaodingError."""
    if sys.platform == "win32":
        import subprocess
        import winreg

        for key in (_RUN_KEY, _APPROVED_KEY):
            with contextlib.suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, key) as opened:
                winreg.DeleteValue(opened, _NAME)
        if enabled:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as opened:
                winreg.SetValueEx(opened, _NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(tray_command()))
    elif enabled:
        carried = {name: os.path.abspath(os.path.expanduser(os.environ[name])) for name in _CARRIED if os.getenv(name)}  # noqa: PTH100, PTH111
        write_atomic(entry_file(), (_launch_agent if sys.platform == "darwin" else _desktop_entry)(carried))
    else:
        entry_file().unlink(missing_ok=True)


def login_environment() -> dict[str, str]:
    """The variables that an enabled entry starts the app with."""
    if sys.platform == "win32":
        return dict(os.environ)
    entry = read_bytes(entry_file()) or b""
    if sys.platform == "darwin":
        import plistlib

        return dict(plistlib.loads(entry).get("EnvironmentVariables", {}))
    escapes = {"\\\\": "\\", "\\n": "\n", "%%": "%"}
    command = re.sub(r"\\[\\n]|%%", lambda found: escapes[found[0]], os.fsdecode(entry))
    words = re.findall(r'"(\w+)=((?:[^"\\]|\\.)*)"', command)
    return {name: re.sub(r"\\(.)", r"\1", value) for name, value in words}


def entry_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / f"Library/LaunchAgents/{_NAME}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "autostart" / f"{_NAME}.desktop"


def _launch_agent(env: dict[str, str]) -> bytes:
    import plistlib

    agent = {"Label": _NAME, "ProgramArguments": tray_command(), "EnvironmentVariables": env, "RunAtLoad": True}
    return plistlib.dumps(agent | {"ProcessType": "Interactive", "LimitLoadToSessionType": "Aqua"})


def _desktop_entry(env: dict[str, str]) -> bytes:
    def quoted(word: str) -> str:
        # Escaped twice: once as an argument, once as a value of the file.
        argument = re.sub(r'["`$\\]', r"\\\g<0>", word)
        return '"' + argument.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'

    command = [*(["env"] if env else []), *(f"{name}={value}" for name, value in env.items()), *tray_command()]
    lines = ("[Desktop Entry]", "Type=Application", "Name=Paoding Desktop", f"Exec={' '.join(map(quoted, command))}")
    return os.fsencode("".join(line + "\n" for line in (*lines, "Terminal=false")))
