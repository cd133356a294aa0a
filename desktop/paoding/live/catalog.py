"""The tools and models that a running host really has."""

from typing import Any

from paoding.inventory.model import Model, Provider, Tool
from paoding.live.client import HostClient

CHANGE_SIGNALS = ("tools/change", "llm/adapters-updated")
Catalog = tuple[tuple[Tool, ...], tuple[Provider, ...]]


def read_catalog(client: HostClient) -> Catalog:
    tools = (
        Tool.measured(one["name"], one.get("description", ""), one.get("parameters")) for one in client.op("tools")
    )
    groups = client.rpc("session/modelCatalog")["groups"]
    providers = (Provider(group["id"], group.get("name", ""), tuple(map(_model, group["models"]))) for group in groups)
    return tuple(tools), tuple(providers)


def _model(listed: dict[str, Any]) -> Model:
    efforts = listed.get("reasoning", {}).get("efforts", ())
    return Model(listed["id"], listed.get("name", ""), tuple(effort["id"] for effort in efforts))
