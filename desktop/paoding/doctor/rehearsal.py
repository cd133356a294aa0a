"""A trial start of the home as a draft would leave it. The user's files are only read."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.files import real_path
from paoding.doctor.exam import Exam
from paoding.generate.draft import Draft
from paoding.host.home import Home, Profile
from paoding.host.trial import Complaint, Trial, trial_boot
from paoding.plugins.environment import user_environment

_RELATIVE_NAME = re.compile(rb"""(\bname["']?: *["']?)(\.\.?/[^"'\r\n,}#]*[^"'\s,}#])""")
# How DSH 0.2.1 lists the rows that failed when one of them is vital.
_FAILED_ROW = re.compile(r"^  (\S+)(?: \(required\))?\n    Package: (\S+)\n((?:    .*\n)+)", re.MULTILINE)


def rehearse(exam: Exam, profile: Profile, draft: Draft, deadline: float, disabled_rows: Iterable[str] = ()) -> Trial:
    launcher = exam.hosts.of(profile).launcher
    assert launcher
    with tempfile.TemporaryDirectory(prefix="paoding-doctor-", ignore_cleanup_errors=True) as scratch:
        home, replacements = Home(Path(scratch, "home"), exam.home.config), Path(scratch, "web")
        home.root.mkdir()
        replacements.mkdir()
        for path, data in _home_files(exam.home, draft):
            _put(home.root / path.relative_to(exam.home.root), data)
        _put(home.patch, _anchored(exam.home.patch, draft))
        _put(replacements / profile.patch.name, _anchored(profile.patch, draft))
        _put(replacements / profile.manifest.name, draft.read(profile.manifest))
        env = user_environment()
        node_folder = Path(exam.settings.node_path).parent if exam.settings.node_path else ""
        env["PATH"] = os.pathsep.join(map(str, filter(None, (node_folder, env.get("PATH"), launcher.parent))))
        trial = trial_boot(
            launcher,
            home,
            profile if profile.directory.is_dir() else Profile(replacements),
            replacements=replacements,
            disabled_rows=disabled_rows,
            environment=env,
            deadline=deadline,
            cancel=exam.cancel,
        )
    listed = _FAILED_ROW.findall("".join(line + "\n" for line in trial.output))
    rows = (Complaint("row", row, package, " ".join(text.split())) for row, package, text in listed)
    return replace(trial, complaints=tuple(dict.fromkeys((*rows, *trial.complaints))))


def _home_files(home: Home, draft: Draft) -> Iterator[tuple[Path, bytes | None]]:
    """What a trial takes from the home, besides its patch: scripts and presets."""
    on_disk = (*home.root.glob("*.*js"), *home.own_dir.glob("*.*js"), *home.presets_dir.glob("*/*"))
    changed = (one.path for one in draft.changes() if {home.own_dir, home.presets_dir} & {*one.path.parents[:2]})
    for path in dict.fromkeys((*on_disk, *changed)):
        with contextlib.suppress(PaodingError):  # a folder
            yield path, draft.read(path)


def _anchored(patch: Path, draft: Draft) -> bytes | None:
    """A plugin named by a relative path is not beside the copy, and must not be blamed for that."""

    def absolute(found: re.Match[bytes]) -> bytes:
        target = Path(os.path.normpath(patch.parent / os.fsdecode(found[2])))
        return found[1] + real_path(target).as_uri().encode() if os.path.exists(target) else found[0]  # noqa: PTH110

    data = draft.read(patch)
    return data and _RELATIVE_NAME.sub(absolute, data)


def _put(path: Path, data: bytes | None) -> None:
    if data is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
