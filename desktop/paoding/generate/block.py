"""Our block in a patch file. Rows are known by id, because DSH puts the user's settings between the markers."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from paoding.base.errors import PaodingError, Problem
from paoding.base.i18n import _
from paoding.generate.compose import HOOK_ROW_ID
from paoding.generate.ids import TEAM_ID
from paoding.generate.render import DESKTOP_ROW_PREFIX
from paoding.host.patchfile import InsertedRow, PatchFile

BEGIN = "# --- dsh-paoding presets (auto-generated; do not edit) ---"
END = "# --- end dsh-paoding presets ---"
NPM_PLUGIN_HOOK_ROW_ID = "orchestrator-restrict"
_SIGNATURES = (HOOK_ROW_ID, NPM_PLUGIN_HOOK_ROW_ID, "paoding-fork-")
_OUR_ROW_ID = re.compile(rf"({DESKTOP_ROW_PREFIX})?(preset-{TEAM_ID.pattern}|paoding-(role|fork)-.+)")


@dataclass(frozen=True)
class Block:
    patch: PatchFile
    recorded: Collection[str]  # the row ids that the ledger says we wrote

    @cached_property
    def markers(self) -> tuple[int, int] | None:
        begins, ends = self.patch.find(BEGIN), self.patch.find(END)
        if not begins and not ends:
            return None
        if len(begins) == len(ends) == 1 and begins < ends:
            return begins[0], ends[0]
        message = _(
            'The block of presets is damaged: it needs one "{begin}" line, followed by one "{end}" line. '
            "Restore them, or delete every marker line and the block is rebuilt."
        )
        line = (begins[1:] or ends[1:] or begins or ends)[0] + 1
        raise PaodingError(Problem.at(self.patch.path, message.format(begin=BEGIN, end=END), line))

    def generated_teams(self) -> list[str]:
        """The preset ids of the team rows that we, or the npm plugin, can be shown to have made."""
        return [team for row in self.our_rows(()) if (team := _team_of(row))]

    def foreign_teams(self) -> list[str]:
        """Ids like ours that the user has given to presets of their own."""
        foreign = (row for row in self.patch.inserted_rows if not self._is_ours(row, wanted=[row.id]))
        return [team for row in foreign if (team := _team_of(row))]

    def our_rows(self, wanted: Collection[str]) -> list[InsertedRow]:
        return [row for row in self.patch.inserted_rows if self._is_ours(row, wanted)]

    def others(self, wanted: Collection[str]) -> PatchFile:
        """The file without our rows, with the markers still in place."""
        return self.patch.without_rows(self.our_rows(wanted))

    def holding(self, entries: dict[str, str], wanted: Collection[str]) -> PatchFile:
        """The file with exactly these entries of ours. With none, the markers go too."""
        others = self.others(wanted)
        for entry in others.entries:
            for row in entry["insert"].sequence:
                if row["id"].text in entries or row["id"].text in self.recorded:
                    message = _('The row "{id}" has the id of one of our presets. Rename or remove it.')
                    raise PaodingError(Problem.at(self.patch.path, message.format(id=row["id"].text)))
        markers, text = Block(others, ()).markers, "".join(entries.values())
        if not entries:
            return others.without(set(markers or ()))
        return (
            others.with_entries(text, after=markers[0]) if markers else others.with_entries(f"{BEGIN}\n{text}{END}\n")
        )

    def _is_ours(self, row: InsertedRow, wanted: Collection[str]) -> bool:
        if not _OUR_ROW_ID.fullmatch(row.id):
            return False
        inside = self.markers is not None and self.markers[0] < row.lines.start < self.markers[1]
        signed = any(signature in row.text for signature in _SIGNATURES)
        return row.id in self.recorded or (inside and signed) or (row.id in wanted and (inside or signed))


def _team_of(row: InsertedRow) -> str | None:
    team = row.id.removeprefix("preset-")
    return team if team != row.id and TEAM_ID.fullmatch(team) else None
