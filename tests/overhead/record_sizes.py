"""Rewrites presets/sizes.json from real hosts' requests. Run it after changing the wording or the known hosts."""

import json
import sys
import tempfile
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent)

from paoding.base.bundled import PRESETS
from paoding.generate.overhead import ROLE_TOOL
from paoding.generate.roster import decode_ledger, ledger_path
from paoding.team.tools import default_team, host_tools
from support.host import running_host
from support.model import json_bytes
from support.programs import HOSTS
from support.sandbox import Sandbox

PLAIN_TOOL, ROLE = "todo_write", "design"  # the first has no prompt text of its own
FAMILIES = (["job_kill", "job_list", "job_output"], ["create_goal", "get_goal", "update_goal"])


def record(version, short, folder):
    """One team for each tool, whose main agent has only that and the plain one."""
    box = Sandbox(folder)
    box.install_dsh(version)
    base, probed = (
        [*default_team()["main"]["tools"], *default_team()["roles"]],
        sorted({*host_tools(), ROLE} - {"pwsh"}),
    )
    teams = {
        f"/{number}": {
            "main_agent_extra": [tool],
            "main_agent_remove": [t for t in base if t not in (tool, PLAIN_TOOL)],
        }
        for number, tool in enumerate(probed)
    }
    box.save_config(json.dumps({"short_wording": short, "workspaces": teams}))
    host_version = box.json("apply")["hosts"][0]["version"]
    path = ledger_path(box.home)
    schemas, prompts = {}, {}
    with running_host(version, box.home.root) as host:
        host.open("standard")
        stock = host.turn()[0].overhead
        for tool, team in zip(probed, decode_ledger(path.read_bytes(), path).roster.teams[1:], strict=True):
            host.open(team.id)
            (request,) = host.turn()
            if tool in request.schemas:
                name = ROLE_TOOL if tool == ROLE else tool
                schemas[name] = json_bytes(request.schemas[tool]) - (len(ROLE) if tool == ROLE else 0)
                prompts[name] = len(request.system.encode()) - len(team.persona.encode())
    groups = [*FAMILIES, *([name] for name in prompts if not any(name in family for family in FAMILIES))]
    texts = [{"tools": group, "bytes": prompts[group[0]] - prompts[PLAIN_TOOL]} for group in groups]
    sizes = {"base": prompts[PLAIN_TOOL], "schemas": schemas, "texts": [text for text in texts if text["bytes"]]}
    return host_version, stock, sizes


if __name__ == "__main__":
    recorded = {}
    for version in HOSTS:
        for wording in ("short", "full"):
            with tempfile.TemporaryDirectory() as scratch:
                host_version, stock, sizes = record(version, wording == "short", Path(scratch))
            recorded.setdefault(host_version, {"stock": stock})[wording] = sizes
    (PRESETS / "sizes.json").write_text(json.dumps(recorded, indent=1) + "\n")
