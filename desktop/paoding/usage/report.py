"""From what each log holds to the totals by role, model, workspace and day."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache

from paoding.usage.model import MAIN, Reading, Report, Row, Session, Skipped

_ROLE_PRESET = "paoding-role-"
_Cell = tuple[str, str, tuple[int, ...]]


@dataclass(frozen=True)
class Presets:
    """What is known of our own presets, by id."""

    roles: Mapping[str, str] = field(default_factory=dict)
    team_names: Mapping[str, str] = field(default_factory=dict)


def build_report(
    readings: Mapping[bytes, Reading], presets: Presets, days: int | None, workspace: str | None = None
) -> Report:
    """For the last `days` days, today included, or for all time."""
    today = date.today()
    since = (today - timedelta(days - 1)).isoformat() if days else ""
    sessions = _distinct(readings.values())
    started_by = {child: tool for session in sessions for child, tool in session.children.items()}
    by_role, by_model, by_workspace, by_day = (defaultdict[str, list[_Cell]](list) for _grouping in range(4))
    resolved = cache(lambda folder: os.path.normcase(os.path.realpath(folder)))
    for session in sessions:
        cells = [cell for cell in session.cells if cell[0] >= since]
        if not cells or (workspace and not (session.workspace and resolved(session.workspace) == resolved(workspace))):
            continue
        by_role[_role(session, presets, started_by)] += cells
        by_workspace[session.workspace] += cells
        for cell in cells:
            by_day[cell[0]].append(cell)
            by_model[cell[1]].append(cell)
    skipped = [
        Skipped(path.decode(errors="replace"), reading.skipped)
        for path, reading in readings.items()
        # One that was last written before the period can hold nothing of it.
        if reading.skipped and date.fromtimestamp(max(reading.modified_ns, 0) / 1e9).isoformat() >= since
    ]
    return Report(
        since=since or None,
        until=today.isoformat(),
        logs=len(readings),
        skipped=len(skipped),
        totals=_row("", [cell for cells in by_role.values() for cell in cells]),
        by_role=_ranked(by_role),
        by_model=_ranked(by_model),
        by_workspace=_ranked(by_workspace),
        by_day=[_row(day, by_day[day]) for day in sorted(by_day)],
        skipped_logs=sorted(skipped, key=lambda log: log.path),
        team_names=dict(presets.team_names),
    )


def _distinct(readings: Iterable[Reading]) -> list[Session]:
    """A conversation that was copied to another folder counts once, by its longest log."""
    longest_last = sorted(readings, key=lambda reading: reading.size)
    return list({session.id: session for reading in longest_last for session in reading.sessions}.values())


def _role(session: Session, presets: Presets, started_by: Mapping[str, str]) -> str:
    if session.role:
        return session.role
    if session.preset.startswith(_ROLE_PRESET):
        return presets.roles.get(session.preset) or session.preset.removeprefix(_ROLE_PRESET).partition("--")[0]
    return started_by.get(session.id, "subagent") if session.is_child else MAIN + session.preset


def _ranked(groups: Mapping[str, list[_Cell]]) -> list[Row]:
    return sorted((_row(name, cells) for name, cells in groups.items()), key=lambda row: (-row.total_tokens, row.name))


def _row(name: str, cells: list[_Cell]) -> Row:
    row = Row(*map(sum, zip(*(cell[2] for cell in cells), strict=True)), name=name)
    sent = row.input_tokens + row.cache_read_tokens + row.cache_write_tokens
    row.total_tokens = sent + row.output_tokens
    row.cache_share = row.cache_read_tokens / sent if sent else None
    row.mean_turn_ms = row.duration_ms // row.turns if row.turns else None
    row.last_day = max((cell[0] for cell in cells), default=None)
    return row
