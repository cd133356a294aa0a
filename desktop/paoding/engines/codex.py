"""Codex, through `codex exec --json`. Its own sandbox has DSH's three levels."""

import json
import re
from pathlib import Path

from paoding.engines.codex_rules import rule_options
from paoding.engines.process import Guarded
from paoding.engines.turn import Event, Launch, RefusedError, Turn

# A shared server would outlive us, and endless retries would hide a failure.
_NEVER = ("daemon_auto_start", "unbounded_connection_retries")
_OUTSIDE_THE_SANDBOX = ("hooks", "plugins", "apps", "computer_use", "browser_use", "skill_mcp_dependency_install")
_TOOLS = {"command_execution": "shell", "file_change": "apply_patch", "web_search": "web_search"}


def mcp_servers(process: Guarded) -> list[str]:
    """The configured ones, which can only be switched off one by one."""
    process.start([*_overrides(_off(_OUTSIDE_THE_SANDBOX)), "mcp", "list", "--json"], {})
    listing = "".join(process.lines())
    try:
        return [str(server["name"]) for server in json.loads(listing)]
    except (ValueError, LookupError, TypeError):
        raise RefusedError(f"codex could not list its MCP servers. {process.complaint}") from None


def launch(turn: Turn, scratch: Path, servers: list[str]) -> Launch:
    # "never" means that a command the sandbox stops is not offered a way round it.
    settings = {"sandbox_mode": turn.permission.value, "approval_policy": "never", **_off(_NEVER)}
    options = ["--json", "--skip-git-repo-check", *([f"--model={turn.model}"] if turn.model else [])]
    env = {}
    if turn.confined:
        if odd := [name for name in servers if not re.fullmatch(r"[\w-]+", name)]:
            raise RefusedError(f"codex cannot be held to {turn.permission}: cannot switch off MCP server {odd[0]!r}.")
        settings |= _off(_OUTSIDE_THE_SANDBOX) | {f"mcp_servers.{name}.enabled": "false" for name in servers}
        settings["sandbox_workspace_write.writable_roots"] = "[]"
        settings["sandbox_workspace_write.exclude_slash_tmp"] = "true"
        settings["notify"] = "[]"
        options += rule_options(turn)
        env["TMPDIR"] = str(scratch)
    resume = ["resume", turn.resume] if turn.resume else []
    arguments = ["exec", f"--sandbox={turn.permission}", *_overrides(settings), *options, *resume, "-"]
    return Launch(arguments, env, [turn.prompt, None])


def _off(features: tuple[str, ...]) -> dict[str, str]:
    return {f"features.{feature}": "false" for feature in features}


def _overrides(settings: dict[str, str]) -> list[str]:
    return [f"--config={key}={value}" for key, value in settings.items()]


def read(turn: Turn, event: Event) -> None:
    match event:
        case {"type": "thread.started", "thread_id": str(session)}:
            turn.session = session
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            turn.said.append(text)
        case {"type": "item.started" | "item.completed" as stage, "item": {"id": str(call), "type": str(kind)} as item}:
            if not (tool := _TOOLS.get(kind) or item.get("tool")):
                return
            files = [change["path"] for change in item.get("changes") or []]
            turn.begin_call(call, str(tool), next(iter(files), ""))
            if stage == "item.completed":
                del turn.calls[call]
                for file in files if item.get("status") == "completed" else []:
                    turn.wrote(file)
        case {"type": "turn.completed"}:
            turn.answer, turn.error = next(reversed(turn.said), ""), ""
        case {"type": "turn.failed", "error": {"message": str(message)}} | {"type": "error", "message": str(message)}:
            turn.error = message
