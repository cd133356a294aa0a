"""Everything that the user has added to a profile, each with the way to switch it off."""

import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import decode, dig
from paoding.base.i18n import _
from paoding.doctor import surgery
from paoding.doctor.exam import Exam
from paoding.doctor.model import Fix
from paoding.generate import overrides
from paoding.generate.draft import Draft
from paoding.host.home import Profile, bundles_of
from paoding.host.trial import Complaint

HOST_SCOPE = "@deepseek-ai/"


@dataclass(frozen=True, eq=False)
class Suspect:
    title: str
    path: Path
    line: int | None
    switch_off: Callable[[Draft], object]
    fix_label: str = ""  # empty: it is switched off only to find the fault
    names: frozenset[str] = frozenset()  # the ids and packages by which DSH would complain of it
    row: dict[str, Any] = field(default_factory=dict)

    @property
    def fix(self) -> Fix | None:
        return Fix(self.fix_label, self.switch_off) if self.fix_label else None

    def problem(self, message: str) -> Problem:
        return Problem.at(self.path, message, self.line)

    def is_named_in(self, complaint: Complaint) -> bool:
        packages = (name for name in self.names if not name.startswith(HOST_SCOPE))
        return complaint.subject in self.names or any(map(complaint.concerns, packages))


def suspects(exam: Exam, profile: Profile) -> list[Suspect]:
    """In the order in which DSH lays them over each other."""
    found: list[Suspect] = []
    for source in (_plugins(exam, profile), _entries(exam, profile.patch), _entries(exam, exam.home.patch)):
        with contextlib.suppress(PaodingError, ValueError):  # another check reports a file that does not parse
            found += source
    return found


def own_row(profile: Profile, row_id: str) -> Suspect:
    """A part of DSH itself."""

    def switch_off(draft: Draft) -> None:
        patch = overrides.with_override(draft.patch(profile.patch), {"id": row_id, "disabled": True})
        draft.write(profile.patch, patch.to_bytes())

    title = _('its own part "{id}"').format(id=row_id)
    return Suspect(title, profile.patch, None, switch_off, _('Switch "{name}" off').format(name=row_id))


def _plugins(exam: Exam, profile: Profile) -> Iterator[Suspect]:
    text = decode(exam.draft.read(profile.manifest) or b"{}", profile.manifest)
    manifest = json.loads(text)
    for name in bundles_of(manifest):
        if name.startswith(HOST_SCOPE) and dig(manifest, "dependencies", name) is None:
            continue
        names = {name}
        with contextlib.suppress(PaodingError):
            rows = (row for path in profile.bundle_patches(name) for row, _ in surgery.parts(exam.draft.patch(path)))
            names |= {row["id"].text or name for row in rows if row["name"].text}
        yield Suspect(
            _('the plugin "{name}"').format(name=name),
            profile.manifest,
            text.count("\n", 0, max(text.find(f'"{name}"', text.find('"bundles"')), 0)) + 1,
            partial(surgery.drop_bundle, profile=profile, name=name),
            _('Switch "{name}" off; it stays installed').format(name=name),
            frozenset(names),
        )


def _entries(exam: Exam, path: Path) -> Iterator[Suspect]:
    def switch_off(draft: Draft, value: object) -> None:
        surgery.switch_off(draft, exam.block(draft.patch(path)), value)

    def switch_ours_off(draft: Draft) -> None:
        block = exam.block(draft.patch(path))
        surgery.save(draft, surgery.users_part(block))

    block = exam.block(exam.draft.patch(path))
    for part, _whole in surgery.parts(surgery.users_part(block)):
        name = part["id"].text or part["name"].text
        yield Suspect(
            _('the entry "{name}"').format(name=name) if name else _("this entry"),
            path,
            part.line,
            partial(switch_off, value=part.plain()),
            _("Switch off the entry on line {line}").format(line=part.line),
            frozenset(filter(None, (name, *(child["id"].text for child in part["config"].sequence)))),
            part.plain() if part.mapping else {},
        )
    if ours := block.our_rows(()):
        title = _("the team's presets, which `paoding uninstall` removes")
        yield Suspect(title, path, ours[0].lines.start + 1, switch_ours_off)
