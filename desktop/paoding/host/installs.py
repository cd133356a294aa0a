"""The DSH installs on this machine, and what each says about itself."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from semver import Version

from paoding.base import places, yamlcache
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import dig, read_bytes, real_path, write_atomic
from paoding.base.i18n import _
from paoding.base.settings import Settings
from paoding.host import processes, programs
from paoding.host.generations import NEWEST_KNOWN, Generation, generation_of, is_known
from paoding.host.home import Profile

_TIMEOUT = 15
_MAX_SCRIPT_BYTES = 16_384
_failures: dict[tuple[Path, str], str] = {}


@dataclass(frozen=True)
class Host:
    version: str
    launcher: Path | None = None  # None: no DSH was found, and the version is assumed
    standard_text: str = ""  # its own `standard` preset, where it can dump one
    is_desktop: bool = False
    answered: bool = True  # False: the version is the last one that it gave, or assumed

    @property
    def generation(self) -> Generation:
        return generation_of(self.version)

    @property
    def standard_rows(self) -> list[dict[str, Any]] | None:
        return _standard_rows(self.standard_text) if self.standard_text else None


@dataclass(frozen=True)
class Hosts:
    """`cli` serves every profile but `desktop`. Where only one install exists, it is both."""

    cli: Host
    desktop: Host
    warnings: tuple[Problem, ...] = ()

    @property
    def all_answered(self) -> bool:
        return all(host.answered for host in self)

    def __iter__(self) -> Iterator[Host]:
        return iter(dict.fromkeys((self.cli, self.desktop)))

    @property
    def versions(self) -> tuple[str, str]:
        return self.cli.version, self.desktop.version

    def of(self, profile: Profile) -> Host:
        return self.desktop if profile.is_desktop else self.cli


class _Answer(msgspec.Struct, frozen=True):
    stamp: str
    version: str
    standard_text: str


def find_hosts(settings: Settings, *, ask_again: bool = False) -> Hosts:
    """Starts a process only for a launcher that changed since it was last asked, or with `ask_again`."""
    warnings: list[Problem] = []
    launcher, bundled = programs.find_program("dsh", settings.dsh_path), programs.desktop_launcher()
    cli = _describe(launcher, ask_again, warnings, is_desktop=False) if launcher else None
    desktop = _describe(bundled, ask_again, warnings, is_desktop=True) if bundled else None
    either = cli or desktop
    if either is None:
        message = _("No DSH was found. The presets are made for DSH {version}, and made again when one is installed.")
        warnings.append(Problem(message.format(version=NEWEST_KNOWN)))
        either = Host(NEWEST_KNOWN)
    return Hosts(cli or either, desktop or either, tuple(warnings))


def _is_shim(launcher: Path) -> bool:
    """A version manager's shim stays the same file whichever version it runs, so each run of ours asks it once."""
    return launcher.parent.name == "shims" or ".volta" in launcher.parts


def launcher_files(launcher: Path) -> list[Path]:
    """The files whose change can mean another version: the launcher, and those a wrapper script names."""
    files = [launcher]
    with contextlib.suppress(OSError):
        if launcher.stat().st_size < _MAX_SCRIPT_BYTES:
            script = launcher.read_text("utf-8", "replace")
            named = ("".join(groups) for groups in re.findall(r""""(/[^"\n]+)"|'(/[^'\n]+)'|\s(/[^\s;)]+)""", script))
            files += filter(Path.is_file, map(Path, named))
    return files


def _stamp(launcher: Path) -> str:
    # npm gives every file one fixed mtime, so the inode and ctime are needed too.
    found = (path.stat() for path in launcher_files(launcher) if path.exists())
    run = os.getpid() if _is_shim(launcher) else ""
    return f"{real_path(launcher)} {run} {[(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in found]}"


def _describe(launcher: Path, ask_again: bool, warnings: list[Problem], *, is_desktop: bool) -> Host:
    answers = _remembered()
    answer, answered = answers.get(str(launcher)), True
    if answer is None or ask_again or answer.stamp != _stamp(launcher):
        try:
            # One that hangs must not hold up every save.
            if not ask_again and (failure := _failures.get((launcher, _stamp(launcher)))):
                raise PaodingError(failure)
            answer = _ask(launcher, answer)
        except PaodingError as error:
            _failures[launcher, _stamp(launcher)] = str(error)
            answer, answered = answer or _Answer("", NEWEST_KNOWN, ""), False
            message = _("Its version is unknown ({cause}). The presets are made for DSH {version} until it answers.")
            warnings.append(Problem.at(launcher, message.format(cause=error, version=answer.version)))
        else:
            if answers.get(str(launcher)) != answer:
                with contextlib.suppress(PaodingError):  # a cache that cannot be written only costs time
                    write_atomic(_cache_file(), msgspec.json.encode(answers | {str(launcher): answer}))
    if not is_known(answer.version):
        message = _("This app does not know DSH {version}. The presets are made as for the nearest version it knows.")
        warnings.append(Problem(message.format(version=answer.version)))
    return Host(answer.version, launcher, answer.standard_text, is_desktop, answered)


def _cache_file() -> Path:
    return places.cache_dir() / "hosts.json"


def _remembered() -> dict[str, _Answer]:
    try:
        return msgspec.json.decode(read_bytes(_cache_file()) or b"{}", type=dict[str, _Answer])
    except (msgspec.MsgspecError, PaodingError):
        return {}


def _ask(launcher: Path, earlier: _Answer | None) -> _Answer:
    printed = _output(launcher, "--version").strip()
    version = printed.rpartition("\n")[2].removeprefix("v")
    if not Version.is_valid(version):
        raise PaodingError(_("it printed {text!r}").format(text=printed[:80]))
    standard_text = earlier.standard_text if earlier and earlier.version == version else ""
    if not standard_text and generation_of(version).presets == "rows":
        with contextlib.suppress(PaodingError):  # the base rows serve a host that cannot dump
            dump = _output(launcher, "--profile", "web", "--dump-default-config")
            found = re.search(r"^- id: preset-standard\n(?:[ \n].*\n?)+", dump, re.MULTILINE)
            standard_text = found[0] if found and _standard_rows(found[0]) else ""
    return _Answer(_stamp(launcher), version, standard_text)


def _output(launcher: Path, *arguments: str) -> str:
    # Even a dump creates a profile, so the user's home is kept out of it.
    with tempfile.TemporaryDirectory(prefix="paoding-") as scratch:
        env = processes.child_environment(launcher, DSH_HOME=scratch, DSH_TELEMETRY_DISABLED="1")
        return processes.output_of([launcher, *arguments], env, Path(scratch), _TIMEOUT)


@cache
def _standard_rows(text: str) -> list[dict[str, Any]] | None:
    rows = dig(yamlcache.plain("preset-standard", text)[0], "config", "plugins")
    return rows if isinstance(rows, list) and rows else None
