"""Claude Code and CodeBuddy Code, through `--print`. They share their options, settings and stream."""

import json
import os
import re
from pathlib import Path

from paoding.engines.claude_settings import settings_for
from paoding.engines.model import Permission
from paoding.engines.process import Guarded
from paoding.engines.turn import Event, Launch, RefusedError, Turn

_READING = ("Read", "Glob", "Grep")
_EDITING = ("Edit", "Write", "NotebookEdit")
_WIDE = ("Bash", "PowerShell", "WebFetch", "WebSearch")
# Programs run what these say, later and unconfined.
_PROTECTED = {".git", ".codebuddy", ".codebuddy.json", ".claude", ".codex", ".mcp.json"}


def require_isolation(turn: Turn, process: Guarded) -> None:
    """CodeBuddy loads all its settings, without a word, if it does not know the value that says to load none."""
    process.start(["--version"], {})
    found = re.search(r"(\d+)\.(\d+)\.\d+", "".join(process.lines()))
    if not found or (int(found[1]), int(found[2])) < (2, 192):
        problem = f"This is {found[0]}." if found else process.complaint
        raise RefusedError(f"codebuddy cannot be held to {turn.permission} before version 2.192. {problem}")


def launch(turn: Turn, scratch: Path) -> Launch:
    settings = scratch / "settings.json"  # not an argument, which other users can read
    settings.write_text(json.dumps(settings_for(turn)), encoding="utf-8")
    arguments = ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
    arguments += ["--include-partial-messages", f"--settings={settings}", *_permission_options(turn)]
    arguments += [f"--{name}={value}" for name, value in (("model", turn.model), ("resume", turn.resume)) if value]
    # Memory is kept outside the workspace.
    env = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "CODEBUDDY_DISABLE_AUTO_MEMORY": "1"} if turn.confined else {}
    message = {"role": "user", "content": [{"type": "text", "text": turn.prompt}]}
    return Launch(arguments, env, [json.dumps({"type": "user", "message": message}) + "\n"])


def _permission_options(turn: Turn) -> list[str]:
    if not turn.confined:  # grants, not a bypass: deny rules and hooks still decide first
        return ["--permission-mode=acceptEdits", *(f"--allowedTools={tool}" for tool in (*_READING, *_EDITING, *_WIDE))]
    if turn.permission is Permission.READ_ONLY:
        mode, tools = "dontAsk", [*_READING]
    elif turn.engine == "claude":
        mode, tools = "acceptEdits", [*_READING, *_EDITING, "Bash"]
    else:  # CodeBuddy's acceptEdits accepts them in any folder, so it has to ask us about each
        mode, tools = "default", [*_READING, *_EDITING]
    no_files = "--setting-sources=" if turn.engine == "claude" else "--setting-sources=none"
    return [f"--permission-mode={mode}", f"--tools={','.join(tools)}", "--strict-mcp-config", no_files]


def read(turn: Turn, event: Event) -> None:
    own = not event.get("parent_tool_use_id")  # or else a sub-agent's
    match event:
        case {"type": "system", "subtype": "init", "session_id": str(session)}:
            turn.session = session
        case {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": str(text)}}} if own:
            turn.saying += text
        case {"type": "assistant" | "user" as author, "message": {"content": list(blocks)}}:
            for block in blocks:
                _read_block(turn, block, speaks=own and author == "assistant" and not event.get("error"))
        case {"type": "result"}:
            _read_result(turn, event)
        case {"type": "control_request", "request_id": request, "request": dict(asked)}:
            _answer(turn, request, asked)
        case {"type": "error", "error": error}:
            turn.error = str(error)
            turn.replies.append(None)


def _read_block(turn: Turn, block: object, *, speaks: bool) -> None:
    match block:
        case {"type": "text", "text": str(text)} if speaks:
            turn.said.append(text)
            turn.saying = ""
        case {"type": "tool_use", "id": str(call), "name": str(tool), "input": given}:
            turn.begin_call(call, tool, _file(given))
        case {"type": "tool_result", "tool_use_id": str(call), **details}:
            tool, file = turn.calls.pop(call, ("", ""))
            if tool in _EDITING and file and not details.get("is_error"):
                turn.wrote(file)


def _answer(turn: Turn, request: object, asked: Event) -> None:
    tool, file = asked.get("tool_name"), _file(asked.get("input"))
    may_edit = turn.engine == "codebuddy" and turn.permission is Permission.WORKSPACE_WRITE
    if may_edit and tool in _EDITING and _in_workspace(file, turn.cwd):
        verdict: Event = {"allowed": True}
    else:
        reason = f"Not allowed at the permission level {turn.permission}."
        verdict = {"allowed": False, "reason": reason, "behavior": "deny", "message": reason}
        turn.was_denied(tool, file)
    response = {"subtype": "success", "request_id": request, "response": verdict}
    turn.replies.append(json.dumps({"type": "control_response", "response": response}) + "\n")


def _in_workspace(file: str, workspace: Path) -> bool:
    """Only a plain absolute path, since the engine may expand or tidy any other differently from us."""
    path = Path(file)
    if not path.is_absolute() or ".." in path.parts or file != file.strip() or "\0" in file:
        return False
    real = Path(os.path.realpath(path))
    return real.is_relative_to(workspace) and _PROTECTED.isdisjoint(map(str.lower, real.relative_to(workspace).parts))


def _read_result(turn: Turn, event: Event) -> None:
    turn.replies.append(None)
    for denial in event.get("permission_denials") or []:
        turn.was_denied(denial.get("tool_name"), _file(denial.get("tool_input")))
    if event.get("subtype") == "success" and not event.get("is_error"):
        turn.answer, turn.error = str(event.get("result") or ""), ""
    else:
        turn.error = "\n".join(map(str, event.get("errors") or [event.get("result") or event.get("subtype")]))


def _file(given: object) -> str:
    match given:
        case {"file_path": str(file)} | {"notebook_path": str(file)} | {"path": str(file)}:
            return file
    return ""
