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
    # Tools for the model. Each costs tokens on every request.
    swarm_tools: bool = False
    routed_tools: bool = False
    routed_only: bool = False  # turns DSH's own subagent tools away
    swarm_concurrency: Annotated[int, msgspec.Meta(ge=1, le=8)] = 8
    swarm_start: Literal["spawn", "fork"] = "spawn"
    swarm_role: Annotated[str, msgspec.Meta(min_length=1)] = "implement"
    swarm_models: str = ""  # separated by commas; the slices take them in turn
    swarm_reviewer: bool = False
    swarm_reviewer_model: str = ""
    # Engines run outside DSH's sandbox.
    engine_codex: bool = False
    engine_claude: bool = False
    engine_codebuddy: bool = False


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
