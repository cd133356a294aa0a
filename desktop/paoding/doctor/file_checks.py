"""Faults in DSH's own files that show without starting it."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from paoding.base import yamltree
from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode, dig, read_json
from paoding.base.i18n import _
from paoding.doctor import surgery
from paoding.doctor.exam import Exam
from paoding.doctor.model import Finding, Fix
from paoding.doctor.suspects import suspects
from paoding.generate import defaults, legacy_default
from paoding.generate.block import BEGIN, END
from paoding.generate.draft import Draft
from paoding.host.generations import is_known
from paoding.host.home import Profile
from paoding.inventory.servers import settings_fault

_SHIPPED_PRESETS = ("standard", "ptc", "minimal", "cordis")
_MOST_FAULTS = 20


def patch_files(exam: Exam) -> Iterator[Finding]:
    for path in exam.patches:
        try:
            yield from _patch_file(exam, path)
        except PaodingError as error:
            yield from (Finding("error", problem) for problem in error.problems)
    for profile in exam.profiles:
        yield from _manifest(exam, profile)
    if any(host.generation.presets == "directories" for host in exam.hosts):
        path = exam.home.legacy_settings
        yamltree.parse(decode(exam.draft.read(path) or b"", path), path)


def _patch_file(exam: Exam, path: Path) -> Iterator[Finding]:
    data = exam.draft.read(path)
    if data is None:
        return
    if not json.detect_encoding(data).startswith("utf-8"):
        fix = Fix(_("Save it as UTF-8"), lambda draft: draft.write(path, decode(data, path).encode()))
        yield exam.offer("error", Problem.at(path, _("The file is not saved as UTF-8, so DSH cannot read it.")), fix)
    if not any(map(surgery.is_content, exam.draft.patch(path).lines)):
        fix = Fix(_('Add an empty list, "[]"'), lambda draft: surgery.save(draft, draft.patch(path)))
        yield exam.offer(
            "error", Problem.at(path, _("The file holds no list, and DSH does not start without one.")), fix
        )
    try:
        _checked = exam.block(exam.draft.patch(path)).markers
    except PaodingError as error:
        yield exam.offer("error", error.problems[0], Fix(_("Remove the marker lines"), partial(_drop_markers, path)))
    for _fault in range(_MOST_FAULTS):
        view = surgery.users_part(exam.block(exam.draft.patch(path)))
        problem = surgery.syntax_problem(view)
        if problem is None:
            break
        lines = surgery.unreadable_lines(view, problem) if problem.line else []
        if not lines:
            raise PaodingError(problem)
        label = _("Turn lines {first} to {last} into comments") if lines[1:] else _("Turn line {first} into a comment")
        edit = partial(surgery.comment_out, seen=view, indexes=lines)
        yield (finding := exam.offer("error", problem, Fix(label.format(first=lines[0] + 1, last=lines[-1] + 1), edit)))
        if finding.fix is None:
            break


def _drop_markers(path: Path, draft: Draft) -> None:
    patch = draft.patch(path)
    surgery.save(draft, replace(patch, lines=tuple(line for line in patch.lines if line.strip() not in (BEGIN, END))))


def _manifest(exam: Exam, profile: Profile) -> Iterator[Finding]:
    fix = Fix(_("Save it as plain JSON"), partial(surgery.tidy_json, profile=profile))
    try:
        read_json(profile.manifest)
        if json.detect_encoding(exam.draft.read(profile.manifest) or b"{}") != "utf-8":
            raise PaodingError(Problem.at(profile.manifest, _("DSH reads this file only as UTF-8 without a BOM.")))
    except PaodingError as error:
        yield exam.offer("error", error.problems[0], fix)


def mcp_rows(exam: Exam) -> Iterator[Finding]:
    """A trial start leaves MCP rows out, so it cannot notice that DSH would refuse one."""
    for profile in exam.profiles_or_web:
        for suspect in suspects(exam, profile):
            if suspect.fix and (fault := settings_fault(suspect.row)):
                message = _("DSH cannot load {what}: {cause}").format(what=suspect.title, cause=fault)
                yield exam.offer("error", suspect.problem(message), suspect.fix)


def default_preset(exam: Exam) -> Iterator[Finding]:
    reported = set()
    for profile in exam.profiles_or_web:
        host = exam.hosts.of(profile)
        preset = defaults.current_default(exam.draft, exam.home, profile, host)
        if preset is None or preset in _SHIPPED_PRESETS or _exists(exam, profile, preset):
            continue
        in_settings = host.generation.presets == "directories"
        paths = [exam.home.legacy_settings] if in_settings else [exam.home.patch, profile.patch]
        naming_it = re.compile(rf"""[dD]efault["']?: *["']?{re.escape(preset)}(?![\w-])""")
        places = (
            (path, number)
            for path in paths
            for number, text in enumerate(exam.draft.patch(path).lines, 1)
            if surgery.is_content(text) and naming_it.search(text)
        )
        path, line = next(places, (paths[-1], None))
        if (path, preset) not in reported:
            reported.add((path, preset))
            message = _('The default preset "{id}" is gone, so no new conversation can start.').format(id=preset)
            problem = Problem.at(path, message, line)
            release = legacy_default.release if in_settings else defaults.release_in_patch
            fix = Fix(_("Go back to DSH's standard preset"), partial(release, path=path, gone=[preset]))
            # A newer DSH may ship a preset that this app has not heard of.
            yield exam.offer("error", problem, fix) if is_known(host.version) else Finding("warning", problem)


def _exists(exam: Exam, profile: Profile, preset: str) -> bool:
    """When in doubt it does: the default is the user's choice."""
    bundled = profile.bundle_patches(*profile.bundles())
    as_directory = exam.hosts.of(profile).generation.presets == "directories"
    with contextlib.suppress(PaodingError):
        if as_directory and exam.draft.read(exam.home.presets_dir / preset / "agent.cordis.yml") is not None:
            return True
        for path in (exam.home.patch, profile.patch, *bundled):
            block = exam.block(exam.draft.patch(path))
            if not as_directory and {preset, f"preset-{preset}"} & {row.id for row in block.our_rows(())}:
                return True
            for part, _whole in surgery.parts(surgery.users_part(block)):
                row = part.plain()
                if dig(row, "config", "roots") or (not as_directory and _declares(row, preset)):
                    return True
        return False
    return True


def _declares(row: object, preset: str) -> bool:
    config = dig(row, "config")
    if dig(row, "disabled") is True:
        return False
    return any(_declares(one, preset) for one in config) if isinstance(config, list) else dig(config, "id") == preset
