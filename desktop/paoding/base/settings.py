"""The app's own settings. The team lives in the config file, not here."""

from typing import Annotated, Any, Literal

import msgspec

from paoding.base import places
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode, read_bytes, write_atomic
from paoding.base.i18n import _


class Settings(msgspec.Struct, frozen=True):
    # An empty path means "find it".
    dsh_home: str = ""
    dsh_path: str = ""
    pnpm_path: str = ""
    node_path: str = ""
    language: Literal["system", "en", "zh_CN"] = "system"
    theme: Literal["system", "light", "dark"] = "system"
    notifications: bool = True
    check_interval_hours: Annotated[float, msgspec.Meta(ge=0.25)] = 6
    # Asked only when the default registry fails. An empty address is never asked.
    fallback_registry: str = "https://registry.npmmirror.com/"
    fallback_github_api: str = "https://api.github.com/"


def load_settings() -> Settings:
    return _validate(_stored())


def update_settings(**changes: object) -> Settings:
    """Change some settings. Keys that this version does not know stay in the file."""
    stored = _stored() | changes
    settings = _validate(stored)
    write_atomic(places.settings_file(), msgspec.json.format(msgspec.json.encode(stored)) + b"\n")
    return settings


def _stored() -> dict[str, Any]:
    path = places.settings_file()
    try:
        return msgspec.json.decode(decode(read_bytes(path) or b"{}", path), type=dict[str, Any])
    except msgspec.MsgspecError as error:
        raise _invalid(error) from error


def _validate(stored: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert(stored, Settings)
    except msgspec.MsgspecError as error:
        raise _invalid(error) from error


def _invalid(error: Exception) -> PaodingError:
    message = _("The settings are not valid ({cause}). Correct or delete this file.").format(cause=error)
    return PaodingError(Problem.at(places.settings_file(), message))
