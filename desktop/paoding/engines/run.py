"""One turn of an engine."""

import json
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path

from paoding.engines import claude, codex
from paoding.engines.detect import find_engine
from paoding.engines.model import ENGINES, Permission, Progress, Result
from paoding.engines.process import Guarded
from paoding.engines.turn import RefusedError, Turn
from paoding.host.processes import CancelledError, redact

# Nothing in these is an option to an engine, or syntax to the shell behind a Windows npm shim.
_MODEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:/@+\[\]-]{0,199}")
_SESSION = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LONGEST_PROMPT = 1_000_000


def run_turn(
    engine: str,
    prompt: str,
    cwd: Path,
    permission: Permission,
    model: str | None,
    resume: str | None,
    on_progress: Callable[[Progress], None],
    cancel: threading.Event,
) -> Result:
    """Blocks until the turn is over and the engine's processes are gone; `cancel` ends it within 250 ms.

    `permission` is the present caller's, also when `resume` (an earlier Result's) continues a conversation.
    Without `model` the engine uses its own default. `on_progress` is called on this thread.
    An unknown or missing engine, a bad argument and a level that the engine cannot be held to give a failed Result,
    never an exception. Whether the user has enabled the engine is for the caller to check.
    """
    try:
        program = _checked(engine, prompt, Path(cwd), permission, model, resume)
    except RefusedError as refusal:
        return Result("failed", error=str(refusal))
    if prompt.lstrip().startswith(("/", "!")):  # which an engine would take for one of its own commands
        prompt = f"Task:\n{prompt}"
    turn = Turn(engine, prompt, Path(cwd).resolve(), Permission(permission), model or "", resume or "")
    try:
        _follow(turn, program, on_progress, cancel)
    except CancelledError:
        return turn.result("cancelled", turn.partial_output)
    except (RefusedError, OSError) as error:
        turn.error = str(error)
    if turn.error or turn.answer is None:
        return turn.result("failed", turn.partial_output, redact(turn.error))
    return turn.result("completed", turn.answer)


def _checked(engine: str, prompt: str, cwd: Path, permission: str, model: str | None, resume: str | None) -> Path:
    if engine not in ENGINES:
        raise RefusedError(f"There is no engine {engine!r}. The engines are: {', '.join(ENGINES)}.")
    if permission not in list(Permission):
        raise RefusedError(f"{engine} cannot be held to the permission level {permission!r}.")
    if not prompt.strip() or len(prompt) > _LONGEST_PROMPT:
        raise RefusedError(f"The prompt must have between 1 and {_LONGEST_PROMPT:,} characters.")
    if model and not _MODEL.fullmatch(model):
        raise RefusedError(f"{model[:200]!r} is not a model name.")
    if resume and not _SESSION.fullmatch(resume):
        raise RefusedError(f"{resume[:200]!r} is not a conversation of {engine}.")
    if not os.path.isdir(cwd):  # noqa: PTH112 - Path.is_dir can raise
        raise RefusedError(f"The workspace {cwd} is not a folder.")
    if not (program := find_engine(engine)):
        raise RefusedError(f"The engine {engine} is not installed: its command was not found.")
    return program


def _follow(turn: Turn, program: Path, on_progress: Callable[[Progress], None], cancel: threading.Event) -> None:
    servers = []
    if turn.engine == "codex" and turn.confined:
        with Guarded(program, turn.cwd, cancel) as process:
            servers = codex.mcp_servers(process)
    if turn.engine == "codebuddy" and turn.confined:
        with Guarded(program, turn.cwd, cancel) as process:
            claude.require_isolation(turn, process)
    with Guarded(program, turn.cwd, cancel) as process:
        if turn.engine == "codex":
            launch, read = codex.launch(turn, process.scratch, servers), codex.read
        else:
            launch, read = claude.launch(turn, process.scratch), claude.read
        process.start(launch.arguments, launch.env)
        process.send(*launch.input)
        for line in process.lines():
            try:
                event = json.loads(line)
            except ValueError:
                continue
            if isinstance(event, dict):
                read(turn, event)
                if turn.resume and turn.session not in ("", turn.resume):
                    turn.session = ""
                    raise RefusedError(f"{turn.engine} no longer has the conversation {turn.resume}.")
                process.send(*turn.replies)
                turn.replies.clear()
                on_progress(turn.progress())  # even unchanged, since it shows that the engine is not silent
        if turn.answer is None and not turn.error:
            turn.error = f"{turn.engine} ended with exit code {process.exit_code} and no answer. {process.complaint}"
