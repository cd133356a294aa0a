"""The usage report in words, the same in the window and in the terminal."""

from collections.abc import Callable
from dataclasses import dataclass

from paoding.base.i18n import _, capped, labelled, ngettext
from paoding.generate.roster import GLOBAL_ID
from paoding.usage.limits import EXPANSION_LIMIT, LIMIT_MB
from paoding.usage.model import LIVE, MAIN, Reason, Report, Row

NONE = "–"


@dataclass(frozen=True)
class Column:
    title: str
    field: str
    show: Callable[[Row], str]
    meaning: str


def columns() -> list[Column]:
    def counted(title: str, field: str, meaning: str) -> Column:
        return Column(title, field, lambda row: f"{getattr(row, field):,}", meaning)

    return [
        Column(
            _("Tokens"), "total_tokens", lambda row: compact(row.total_tokens), _("Input, cached input and output.")
        ),
        Column(_("Cached"), "cache_share", _cached, _("The share of the input that the provider read from its cache.")),
        counted(_("Requests"), "requests", _("Calls to the model, compactions and failed calls included.")),
        counted(_("Delegations"), "delegations", _("Sub-agents started. Continuing one does not count again.")),
        counted(_("Failures"), "failed_turns", _("Turns that ended in an error or a crash.")),
        Column(_("Time"), "duration_ms", _time, _("Time spent in turns, summed over all agents, waiting included.")),
    ]


def groupings() -> dict[str, str]:
    return {"role": _("Role"), "model": _("Model"), "workspace": _("Workspace"), "day": _("Day")}


def named_rows(report: Report, grouping: str) -> list[tuple[str, Row]]:
    rows: list[Row] = getattr(report, f"by_{grouping}")
    return [(_agent(row.name, report) if grouping == "role" else row.name or _("Unknown"), row) for row in rows]


def _agent(name: str, report: Report) -> str:
    if name.startswith(MAIN):
        preset = name.removeprefix(MAIN)
        if preset == GLOBAL_ID:
            return _("Main agent")
        return _("Main agent ({preset})").format(preset=report.team_names.get(preset) or preset or _("Unknown"))
    others = {
        f"{LIVE}btw": _("Side questions (btw)"),
        f"{LIVE}fresh": _("Summaries (fresh)"),
        "subagent": _("Sub-agent with no role"),
        "subagent_fork": _("Forked sub-agent with no role"),
    }
    return others.get(name, name.removeprefix(LIVE))


def details(row: Row) -> list[tuple[str, str]]:
    """The exact figures behind a row."""
    return [
        (_("Input"), f"{row.input_tokens + row.cache_write_tokens:,}"),
        (_("Cached input"), f"{row.cache_read_tokens:,}"),
        (_("Output"), f"{row.output_tokens:,}"),
        (_("Turns"), f"{row.turns:,}"),
        (_("Average turn"), NONE if row.mean_turn_ms is None else duration(row.mean_turn_ms)),
        (_("Failed requests"), f"{row.failed_requests:,}"),
        (_("Failed tool calls"), f"{row.failed_tools:,}"),
        (_("Last used"), row.last_day or NONE),
    ]


def compact(number: float) -> str:
    """Three significant digits: 950, 12.3K, 1.2M."""
    for unit in ("", "K", "M"):
        if number < 999.5:
            return f"{number:.3g}{unit}"
        number /= 1000
    return f"{number:.3g}B" if number < 999.5 else f"{number:,.0f}B"


def duration(ms: int) -> str:
    if ms < 59_950:
        return _("{seconds} s").format(seconds=f"{ms / 1000:.1f}")
    if (minutes := round(ms / 60_000, 1)) < 60:
        return _("{minutes} min").format(minutes=minutes)
    return _("{hours} h").format(hours=f"{ms / 3_600_000:,.1f}")


def _time(row: Row) -> str:
    return duration(row.duration_ms) if row.turns else NONE


def _cached(row: Row) -> str:
    return NONE if row.cache_share is None else f"{row.cache_share:.0%}"


def nothing_used() -> str:
    return _("DSH has recorded no conversation in this period.")


def skipped_lines(report: Report, limit: int) -> list[str]:
    """A headline, then a line for each log."""
    if not (count := report.skipped):
        return []
    headline = ngettext(
        "{n} log was skipped, so the figures may be too low.",
        "{n} logs were skipped, so the figures may be too low.",
        count,
    )
    return [
        headline.format(n=count),
        *capped([labelled(log.path, _why(log.reason)) for log in report.skipped_logs], limit),
    ]


def _why(reason: Reason) -> str:
    too_large = _("It is over the limit: one event of {mb} MB, or {mb} MB unpacked at {times} times its size.")
    return {
        "torn": _("It is cut short. Only its complete records are counted."),
        "damaged": _("It is damaged."),
        "unknown": _("Its format is not one that this version of the app knows."),
        "too_large": too_large.format(mb=LIMIT_MB, times=EXPANSION_LIMIT),
        "unreadable": _("It cannot be opened. Check its permissions."),
    }[reason]
