"""The environment that the user's own terminal would give pnpm and git."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host import processes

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


def output_of(argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path | None = None, timeout: int = 20) -> str:
    try:
        result = processes.run(argv, env, timeout, cwd)
    except OSError as error:
        raise PaodingError(error.strerror or str(error)) from error
    except subprocess.TimeoutExpired as error:
        raise PaodingError(_("no answer within {n} seconds").format(n=timeout)) from error
    if result.returncode:
        said = re.search(r"(?im)^.*(?:error|fatal|err_).*$", f"{result.stderr}\n{result.stdout}")
        cause = said[0].strip() if said else _("it exited with status {code}").format(code=result.returncode)
        raise PaodingError(processes.redact(cause)[:300])
    return result.stdout


def command_line(argv: Sequence[str | Path]) -> str:
    """As the user would type it."""
    import shlex

    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(part) for part in argv])
