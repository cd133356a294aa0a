"""The settings that Claude Code and CodeBuddy Code are given for one turn."""

import json
import os
from pathlib import Path
from typing import Any

from paoding.base import files
from paoding.base.errors import PaodingError
from paoding.engines.model import Permission
from paoding.engines.turn import RefusedError, Turn

# The settings that say who the user is and which model answers. None of them grants a tool anything.
_ACCOUNT = (
    *("model", "modelOverrides", "effortLevel", "reasoningEffort", "language", "endpoint", "cleanupPeriodDays"),
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "env"),
)
_SHELL_SANDBOX = {"enabled": True, "autoAllowBashIfSandboxed": True, "allowUnsandboxedCommands": False}


def settings_for(turn: Turn) -> dict[str, Any]:
    """A confined turn gets only these: allow rules, extra folders and hooks in the engine's files would widen it."""
    home = Path(os.environ.get(f"{turn.engine.upper()}_CONFIG_DIR") or Path.home() / f".{turn.engine}")
    user = _read(home / "settings.json")
    layers = [user, *(_read(turn.cwd / f".{turn.engine}" / name) for name in ("settings.json", "settings.local.json"))]
    # Nobody is there to be asked.
    denied = [rule for layer in layers for kind in ("deny", "ask") for rule in _list(layer, "permissions", kind)]
    settings: dict[str, Any] = {"permissions": {"deny": denied}}
    if turn.confined:
        settings |= {key: user[key] for key in _ACCOUNT if key in user} | {"disableAllHooks": True}
    if turn.engine == "claude" and turn.permission is Permission.WORKSPACE_WRITE:
        limits = {
            kind: [path for layer in layers for path in _list(layer, "sandbox", "filesystem", kind)]
            for kind in ("denyRead", "denyWrite")
        }
        settings["sandbox"] = {**_SHELL_SANDBOX, "filesystem": limits}
    return settings


def _list(value: object, *keys: str) -> list[str]:
    value = files.dig(value, *keys)
    return [entry for entry in value if isinstance(entry, str)] if isinstance(value, list) else []


def _read(path: Path) -> dict[str, Any]:
    try:
        return {**json.loads(files.decode(files.read_bytes(path) or b"", path).strip() or "{}")}
    except (PaodingError, ValueError, TypeError, RecursionError) as error:
        raise RefusedError(f"{path} cannot be read as a JSON object, so its deny rules are unknown: {error}") from None
