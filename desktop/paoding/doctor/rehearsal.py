"""A trial start of the home as a draft would leave it. The user's files are only read."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.doctor.exam import Exam
from paoding.generate.draft import Draft
from paoding.host.home import Home, Profile
from paoding.host.trial import Trial, trial_boot
from paoding.host.trial_home import anchored, scripts_in
from paoding.plugins.environment import user_environment


def rehearse(exam: Exam, profile: Profile, draft: Draft, deadline: float, disabled_rows: Iterable[str] = ()) -> Trial:
    launcher = exam.hosts.of(profile).launcher
    assert launcher
    with tempfile.TemporaryDirectory(prefix="paoding-doctor-", ignore_cleanup_errors=True) as scratch:
        home, replacements = Home(Path(scratch, "home"), exam.home.config), Path(scratch, "web")
        home.root.mkdir()
        replacements.mkdir()
        for path, data in _home_files(exam.home, draft):
            _put(home.root / path.relative_to(exam.home.root), data)
        _put(home.patch, (data := draft.read(exam.home.patch)) and anchored(data, exam.home.root))
        _put(replacements / profile.patch.name, draft.read(profile.patch))
        _put(replacements / profile.manifest.name, draft.read(profile.manifest))
        env = user_environment()
        node_folder = Path(exam.settings.node_path).parent if exam.settings.node_path else ""
        env["PATH"] = os.pathsep.join(map(str, filter(None, (node_folder, env.get("PATH"), launcher.parent))))
        return trial_boot(
            launcher,
            home,
            profile if profile.directory.is_dir() else Profile(replacements),
            replacements=replacements,
            disabled_rows=disabled_rows,
            environment=env,
            deadline=deadline,
            cancel=exam.cancel,
        )


def _home_files(home: Home, draft: Draft) -> Iterator[tuple[Path, bytes | None]]:
    """What a trial takes from the home, besides its patch: scripts and presets."""
    on_disk = (*scripts_in(home), *home.presets_dir.glob("*/*"))
    changed = (one.path for one in draft.changes() if {home.own_dir, home.presets_dir} & {*one.path.parents[:2]})
    for path in dict.fromkeys((*on_disk, *changed)):
        with contextlib.suppress(PaodingError):  # a folder
            yield path, draft.read(path)


def _put(path: Path, data: bytes | None) -> None:
    if data is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
