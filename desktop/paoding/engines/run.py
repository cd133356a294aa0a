"""One turn of an engine."""

import threading
from collections.abc import Callable
from pathlib import Path

from paoding.engines.model import Permission, Progress, Result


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
    raise NotImplementedError
