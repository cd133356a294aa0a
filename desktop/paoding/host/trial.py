"""Starting a real DSH on a copy of a profile, to hear what it complains about."""

import os
import re
import site
import socket
import tempfile
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from paoding.base.i18n import _
from paoding.host import processes
from paoding.host.home import Home, Profile
from paoding.host.trial_home import build_trial_home

# It only names conversations, and the 0.1.5 build on PyPI cannot start with it.
DISPENSABLE_ROW = "session-title-llm"
DEADLINE_SECONDS = 60.0
LINGER_SECONDS = 1.5  # a plugin can bring the host down from a timer, after it said that it was ready
_READY = "dsh web: http"
_INHERITED = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "LANG", "LC_ALL", processes.MARK)

Kind = Literal["row", "bundle", "exit", "timeout"]
_PATTERNS: tuple[tuple[Kind, str], ...] = (
    ("bundle", r'.*skipping profile bundle "(?P<subject>(?P<package>[^"]+))": (?P<text>.*)'),
    ("row", r".*failed to \w+ loader entry (?P<subject>\S+) \((?P<package>(?!cordis:)\S+)\): (?P<text>.*)"),
    ("row", r"(?P<subject>\S+) \((?P<package>\S+)\): (?P<text>.*)"),
    ("row", r"(?P<subject>(?P<package>\S+)): (?P<text>pending \(waiting for .*)"),
)
# How DSH 0.2.1 lists the rows that failed when one of them is vital.
_FAILED_ROW = re.compile(r"^  (\S+)(?: \(required\))?\n    Package: (\S+)\n((?:    .*\n)+)", re.MULTILINE)
_PLUGIN_FRAME = re.compile(r"^\s*at .*?/profiles/[^/]+/node_modules/((?:@[^/]+/)?[^/]+)/", re.MULTILINE)


@dataclass(frozen=True)
class Complaint:
    """Two are equal when they concern the same thing, whatever paths and versions their texts name."""

    kind: Kind
    subject: str = ""  # a row's id or a bundle's name
    package: str = field(default="", compare=False)
    text: str = field(default="", compare=False)

    def concerns(self, package: str) -> bool:
        return f"{self.package}/".startswith(f"{package}/")

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}" if self.subject else self.text


@dataclass(frozen=True)
class Trial:
    complaints: tuple[Complaint, ...]
    output: tuple[str, ...] = ()  # redacted, and without stack frames

    @property
    def started(self) -> bool:
        return not any(complaint.kind in ("exit", "timeout") for complaint in self.complaints)


def trial_boot(
    launcher: Path,
    home: Home,
    profile: Profile,
    *,
    with_home_patch: bool = True,
    replacements: Path | None = None,
    disabled_rows: Iterable[str] = (),
    environment: Mapping[str, str] | None = None,
    deadline: float = DEADLINE_SECONDS,
    linger: float = LINGER_SECONDS,
    cancel: threading.Event | None = None,
) -> Trial:
    """Entries of the folder `replacements` stand in for the profile's own. Raises OSError and CancelledError."""
    with (
        tempfile.TemporaryDirectory(prefix="paoding-trial-", ignore_cleanup_errors=True) as folder,
        socket.socket() as dead_end,
    ):
        scratch = Path(folder).resolve()
        copy = build_trial_home(scratch / "dsh", home, profile, replacements, with_home_patch=with_home_patch)
        overlay = scratch / "overlay.yml"
        overlay.write_bytes(msgspec.json.encode([{"id": row, "disabled": True} for row in disabled_rows]))
        dead_end.bind(("127.0.0.1", 0))  # never listened on, so as a proxy it refuses every request
        env = _environment(environment or processes.child_environment(launcher), scratch, dead_end.getsockname()[1])
        serve = ("--no-open", "--host", "127.0.0.1", "--port", "0")
        argv: list[str | Path] = [launcher, "--profile", copy.name, "--patch", overlay, *serve]
        with processes.Followed(argv, env, scratch, cancel or threading.Event()) as host:
            return _listen(host, deadline, linger)


def _environment(outer: Mapping[str, str], scratch: Path, proxy_port: int) -> dict[str, str]:
    # A launcher finds its program through the real home folder, which the trial hides.
    launcher_homes = {
        "PYTHONUSERBASE": site.getuserbase(),
        "VOLTA_HOME": os.fspath(Path.home() / ("AppData/Local/Volta" if os.name == "nt" else ".volta")),
        "ASDF_DATA_DIR": os.fspath(Path.home() / ".asdf"),
        "MISE_DATA_DIR": os.fspath(Path.home() / ".local/share/mise"),
    }
    return {
        **launcher_homes,
        **{name: outer[name] for name in (*_INHERITED, *launcher_homes) if name in outer},
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"), str(scratch)),
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{proxy_port}"),
        "DSH_HOME": str(scratch / "dsh"),
        "DSH_TELEMETRY_DISABLED": "1",
    }


def _listen(host: processes.Followed, deadline: float, linger: float) -> Trial:
    heard, ready = [], False
    for line in host.lines(deadline):
        if ready := _READY in line:
            break
        heard.append(line)
    if ready:
        heard += host.lines(linger)
    output = tuple(line for line in heard if line.strip() and not line.lstrip().startswith("at "))
    listed = _FAILED_ROW.findall("".join(line + "\n" for line in output))
    complaints = [Complaint("row", row, package, " ".join(text.split())) for row, package, text in listed]
    complaints += [complaint for line in output if (complaint := _complaint(line))]
    if host.exit_code is not None:
        errors = (line.strip() for line in output if re.search(r"fatal|startup failed|^\w*Error", line))
        cause = next(errors, output[-1] if output else "")
        text = _("DSH exited with status {code}. {cause}").format(code=host.exit_code, cause=cause)
        thrower = _PLUGIN_FRAME.search("\n".join(heard).replace("\\", "/"))
        complaints.append(Complaint("exit", package=thrower[1] if thrower else "", text=text.strip()))
    elif not ready:
        complaints.append(Complaint("timeout", text=_("DSH was not ready after {n:.0f} seconds.").format(n=deadline)))
    return Trial(tuple(dict.fromkeys(complaints)), output)


def _complaint(line: str) -> Complaint | None:
    for kind, pattern in _PATTERNS:
        if found := re.fullmatch(pattern, line):
            return Complaint(kind, **found.groupdict())
    return None
