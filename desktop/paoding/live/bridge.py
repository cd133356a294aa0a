"""The bridge as DSH sees it: a folder of ours in its home, and one row in a profile's patch file."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

from paoding.base.bundled import RESOURCES, preset_data
from paoding.base.settings import load_settings
from paoding.base.yamltree import Js
from paoding.host.home import Home, Profile
from paoding.live.discovery import ROW_ID

FOLDER_PATTERN = "bridge-" + "[0-9a-f]" * 10
# In both languages, so that the locale never changes the row. They are registered while the app is closed too,
# because DSH sends a slash command that it does not know to the model.
_OFFLINE = (
    "Paoding Desktop is not running. Start it, or `paoding watch`, and try again. "
    "/ Paoding Desktop 未运行，请启动后重试。"
)
_CUT_SHORT = (
    "Paoding Desktop closed or lost its link during this call. Its sub-agents were stopped, and may already have "
    "changed files. Once the app runs again, check the files and the sub-agents' status before you repeat the call."
)
_COMMANDS = [
    {
        "name": "btw",
        "description": "Ask a side question without interrupting / 顺便一问，不打断任务",
        "input": {"hint": "question"},
        "recordInput": False,
    },
    {
        "name": "fresh",
        "description": "Continue in a new conversation, from a summary / 总结后在新会话中继续",
        "input": {"hint": "[preset]"},
    },
]
# A row that cannot be imported stops an older host from booting, so it is off unless every file is intact.
_GUARD = (
    "(() => {{ try {{ const fs = process.getBuiltinModule('node:fs'), "
    "hash = process.getBuiltinModule('node:crypto').createHash('sha256'); "
    "for (const name of {names}) hash.update(fs.readFileSync(new URL(name, {entry}))); "
    "return !hash.digest('hex').startsWith('{digest}') }} catch {{ return true }} }})()"
)


@cache
def _sources() -> dict[str, bytes]:
    shipped = (path for path in (RESOURCES / "bridge").iterdir() if path.suffix in (".mjs", ".js", ".json"))
    return {path.name: path.read_bytes() for path in sorted(shipped)}


def _digest() -> str:
    return hashlib.sha256(b"".join(_sources().values())).hexdigest()[:10]


def folder(home: Home) -> Path:
    """Its name carries a hash because a running host never reloads a module."""
    return home.own_dir / f"bridge-{_digest()}"


def files(home: Home) -> dict[Path, bytes]:
    return {folder(home) / name: data for name, data in _sources().items()}


def row(home: Home, profile: Profile) -> dict[str, Any]:
    entry = (folder(home) / "index.mjs").as_uri()
    guard = _GUARD.format(names=json.dumps(list(_sources())), entry=json.dumps(entry), digest=_digest())
    config = {"profile": profile.name, "offline": _OFFLINE, "commands": _COMMANDS} | _tools()
    return {"id": ROW_ID, "name": entry, "disabled": Js(guard), "config": config}


def _tools() -> dict[str, Any]:
    settings = load_settings()
    if not (settings.swarm_tools or settings.routed_tools):
        return {}
    texts = preset_data("swarm.yml")
    config: dict[str, Any] = {
        "tools": [tool for switch, tools in texts["tools"].items() if getattr(settings, switch) for tool in tools],
        "cutShort": _CUT_SHORT,
    }
    if settings.routed_tools and settings.routed_only:
        refusal = {"tools": ["subagent", "subagent_fork"], "instead": "subagent_routed", "text": texts["stock_refusal"]}
        config["refusal"] = refusal
    return config
