"""The environment that the user's own terminal would give pnpm and git."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.host.processes import output_of

_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "COREPACK_ENABLE_NETWORK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",  # or corepack would edit the profile's package.json
    "NO_UPDATE_NOTIFIER": "1",
    "NO_COLOR": "1",
}


def user_environment() -> dict[str, str]:
    from_shell = _login_shell() if sys.platform == "darwin" and "TERM" not in os.environ else {}
    return {**os.environ, **from_shell, **_NEVER_ASK}


@cache
def _login_shell() -> dict[str, str]:
    """An app opened from the Finder has none of the user's PATH, proxy or store. DSH Desktop asks the shell too."""
    with contextlib.suppress(PaodingError):
        printed = output_of([os.environ.get("SHELL", "/bin/zsh"), "-ilc", r"printf '\0'; env -0"], os.environ)
        return dict(entry.split("=", 1) for entry in printed.split("\0")[1:] if "=" in entry)
    return {}


def command_line(argv: Sequence[str | Path]) -> str:
    """As the user would type it."""
    import shlex

    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(part) for part in argv])
