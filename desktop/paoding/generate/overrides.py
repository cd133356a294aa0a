"""Single settings that we add to a profile's patch file, each marked so that it can be taken out exactly."""

from typing import Any

from paoding.base import yamlwrite
from paoding.host.patchfile import PatchFile

_MARK = "# Added by Paoding Desktop, which removes it again on uninstall."


def with_override(patch: PatchFile, entry: dict[str, Any]) -> PatchFile:
    return without_override(patch, entry["id"]).with_entries(f"{_MARK}\n- {yamlwrite.flow(entry)}\n")


def marks_of(patch: PatchFile, row_id: str) -> list[int]:
    """The lines that announce our entry for this row. One that DSH has since rewritten is the user's."""
    marks = (index for index in patch.find(_MARK) if index + 1 < len(patch.lines))
    return [index for index in marks if patch.lines[index + 1].strip().startswith(f"- {{id: {row_id}, ")]


def without_override(patch: PatchFile, row_id: str) -> PatchFile:
    marks = marks_of(patch, row_id)
    return patch.without({*marks, *(index + 1 for index in marks)}) if marks else patch
