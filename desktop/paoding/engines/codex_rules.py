"""Codex's command rules. A command that one allows runs outside the sandbox, and they load all or not at all."""

import ast
import os
import re
from pathlib import Path

from paoding.engines.turn import RefusedError, Turn

_LIMITS = ("forbidden", "prompt")


def rule_options(turn: Turn) -> list[str]:
    """For a confined turn: keep rules that only limit, and drop rules that only grant."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    folders = (home, Path("/etc/codex"), *(folder / ".codex" for folder in (turn.cwd, *turn.cwd.parents)))
    texts = {
        path: path.read_text("utf-8-sig", "replace")
        for folder in folders
        for path in folder.glob("rules/*.rules")
        if path.is_file()
    }
    if not any(re.search(rf"""["']({"|".join(_LIMITS)})["']""", text) for text in texts.values()):
        return ["--ignore-rules"]
    if granting := [path for path, text in texts.items() if not _only_limits(text)]:
        raise RefusedError(
            f"codex cannot be held to {turn.permission}: {granting[0]} may allow commands outside its sandbox,"
            " and it cannot be ignored without also ignoring the rules that forbid commands."
        )
    return []


def _only_limits(text: str) -> bool:
    try:
        return all(map(_is_limit, ast.parse(text).body))  # Starlark is a subset of Python
    except (SyntaxError, ValueError, RecursionError):
        return False


def _is_limit(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("prefix_rule"), [], keywords)):
            given = {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords}
            return given.get("decision") in _LIMITS
    return False
