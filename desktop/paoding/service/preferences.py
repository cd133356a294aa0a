"""The app's settings as people change them, from the General page or from `paoding settings`."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from paoding.base import autostart, i18n
from paoding.base.errors import PaodingError, Problem, describe_os_error
from paoding.base.i18n import _
from paoding.base.settings import Settings, load_settings, update_settings
from paoding.host import programs
from paoding.host.home import Home

START_AT_LOGIN = "start_at_login"
PROGRAMS = {"dsh_path": "dsh", "pnpm_path": "pnpm", "node_path": "node"}
BRIDGE_KEYS = ("swarm_tools", "routed_tools", "routed_only")  # these are written into the bridge's row
_SWITCHES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_SPELLINGS = {"zh": "zh_CN", "zh_cn": "zh_CN", "zh-cn": "zh_CN"}


@dataclass(frozen=True)
class InUse:
    path: str | None
    note: str  # where it came from, or why there is none

    def __str__(self) -> str:
        return _("{path} ({origin})").format(path=self.path, origin=self.note) if self.path else self.note


def current() -> dict[str, Any]:
    return msgspec.structs.asdict(load_settings()) | {START_AT_LOGIN: autostart.is_enabled()}


def in_use() -> dict[str, InUse]:
    settings = load_settings()
    if os.environ.get("DSH_HOME", "").strip():
        origin = _("from DSH_HOME, which overrides this setting")
    else:
        origin = _("from the settings") if settings.dsh_home else _("the default")
    found = {"dsh_home": InUse(str(Home.locate(settings).root), origin)}
    for key, name in PROGRAMS.items():
        configured = getattr(settings, key)
        path = programs.find_program(name, configured) or (programs.desktop_launcher() if name == "dsh" else None)
        if path is None or not path.is_file():
            found[key] = InUse(None, _("{name} was not found").format(name=path or name))
        else:
            found[key] = InUse(str(path), _("from the settings") if configured else _("found automatically"))
    return found


def change(key: str, value: object) -> None:
    """Text is read as a person would type it. A value that cannot work is refused, and nothing changes."""
    defaults = msgspec.structs.asdict(Settings()) | {START_AT_LOGIN: False}
    if key not in defaults:
        raise PaodingError(no_such_setting(key))
    if value is None:
        value = defaults[key]
    elif isinstance(value, str):
        value = _from_text(key, value.strip(), defaults[key])
    try:
        if key == START_AT_LOGIN:
            autostart.set_enabled(msgspec.convert(value, bool))
        else:
            checked = {key: getattr(msgspec.convert({key: value}, Settings, strict=False), key)}
            (change_tools if key in BRIDGE_KEYS else update_settings)(**checked)
    except msgspec.ValidationError as error:
        raise PaodingError(
            _("{key} cannot be {value}. {hint}").format(key=key, value=value, hint=_hint(key))
        ) from error
    except OSError as error:
        raise PaodingError(describe_os_error(error)) from error
    if key == "language":
        i18n.reload_language()


def change_tools(**switches: object) -> None:
    """The settings and the bridge's row change together, or neither does."""
    from paoding.live import install
    from paoding.service import children_remote

    settings = load_settings()
    home, before = Home.locate(settings), {key: getattr(settings, key) for key in switches}
    if switches != before and not all(one.is_over for one in children_remote.rounds(home)):
        raise PaodingError(_("Sub-agents are running, and this change would stop them. Wait, or cancel them first."))
    update_settings(**switches)
    try:
        install.keep_current(home)
    except (PaodingError, OSError):
        update_settings(**before)
        raise


def no_such_setting(key: str) -> str:
    keys = ", ".join((*Settings.__struct_fields__, START_AT_LOGIN))
    return _('There is no setting "{key}". There are: {keys}.').format(key=key, keys=keys)


def start_another_tray() -> None:
    """Each home has its own instance, so one for a newly chosen home can start while this one quits."""
    quiet = subprocess.DEVNULL
    env = os.environ | {"PYINSTALLER_RESET_ENVIRONMENT": "1"}  # or a frozen copy would take itself for our child
    subprocess.Popen(autostart.tray_command(), env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _from_text(key: str, text: str, default: object) -> object:
    if isinstance(default, bool):
        return _SWITCHES.get(text.lower(), text)
    if key in ("language", "theme", "swarm_start"):
        return _SPELLINGS.get(text.lower(), text.lower())
    if key == "check_interval_hours" and not text.replace(".", "", 1).isdecimal():
        return repr(text)  # "inf" and "nan" would pass for numbers, and JSON cannot hold them
    if text and (key == "dsh_home" or key in PROGRAMS):
        # Explorer's "Copy as path" adds the quotes.
        path = Path(os.path.expanduser(text.strip('"'))).absolute()  # noqa: PTH111 - Path.expanduser can raise
        if key == "dsh_home" and not os.path.isdir(path):  # noqa: PTH112
            raise PaodingError(Problem.at(path, _("There is no such folder.")))
        if key in PROGRAMS and not (os.path.isfile(path) and os.access(path, os.X_OK)):  # noqa: PTH113
            raise PaodingError(Problem.at(path, _("This is not a program that can be run.")))
        return str(path)
    return text


def _hint(key: str) -> str:
    if key == "check_interval_hours":
        return _("Give a number of hours, 0.25 or more.")
    if key == "swarm_concurrency":
        return _("Give a whole number from 1 to 8.")
    if key == "swarm_role":
        return _("Name a role of your team.")
    choices = {
        "language": ("system", *i18n.LANGUAGES),
        "theme": ("system", "light", "dark"),
        "swarm_start": ("spawn", "fork"),
    }.get(key, ("on", "off"))
    return _("Choose from: {choices}.").format(choices=", ".join(choices))
