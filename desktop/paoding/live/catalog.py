"""The tools, models and presets that a running host really has."""

import contextlib
from collections.abc import Collection
from typing import Any

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.generate.roster import RolePreset, read_roster
from paoding.host.home import Home
from paoding.inventory.model import Model, Provider, Tool
from paoding.live.client import HostClient

CHANGE_SIGNALS = ("tools/change", "llm/adapters-updated")
_ALIASES = {"code": "ptc", "create": "cordis", "creator": "cordis"}
Catalog = tuple[tuple[Tool, ...], tuple[Provider, ...]]


def read_catalog(client: HostClient) -> Catalog:
    tools = (
        Tool.measured(one["name"], one.get("description", ""), one.get("parameters")) for one in client.op("tools")
    )
    return tuple(tools), read_providers(client)


def read_providers(client: HostClient) -> tuple[Provider, ...]:
    groups = client.rpc("session/modelCatalog")["groups"]
    return tuple(Provider(group["id"], group.get("name", ""), tuple(map(_model, group["models"]))) for group in groups)


def _model(listed: dict[str, Any]) -> Model:
    efforts = listed.get("reasoning", {}).get("efforts", ())
    return Model(listed["id"], listed.get("name", ""), tuple(effort["id"] for effort in efforts))


def read_presets(client: HostClient) -> dict[str, str]:
    """Their names, by id."""
    listed = client.rpc("agentPresets/list")["presets"]
    return {preset["id"]: preset.get("name") or preset["id"] for preset in listed if not preset.get("broken")}


def not_for_people(home: Home) -> set[str]:
    """The presets that are not offered for a conversation, though one can be named."""
    with contextlib.suppress(PaodingError):
        return {preset.id for preset in read_roster(home) if preset.retired or isinstance(preset, RolePreset)}
    return set()


def resolve_preset(wanted: str, available: Collection[str], unlisted: Collection[str] = ()) -> str:
    """A real preset goes before an alias of the same name."""
    by_name = {preset.casefold(): preset for preset in available}
    if found := by_name.get(wanted.casefold()) or by_name.get(_ALIASES.get(wanted.casefold(), "")):
        return found
    message = _('There is no preset "{name}". The presets are: {presets}.')
    raise PaodingError(message.format(name=wanted, presets=", ".join(one for one in available if one not in unlisted)))
