"""`paoding usage`: what the agents cost."""

import argparse
import os
import sys
import unicodedata

from paoding.base.i18n import _
from paoding.cli.terminal import Commands, add_command, current_home, print_json

_MAX_DAYS, _SKIPPED_LISTED = 36500, 10


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "usage", _usage, _("show tokens, delegations, failures and time"), json=True)
    period = parser.add_mutually_exclusive_group()
    period.add_argument("--days", type=_days, metavar="N", help=_("the last N days, today included (default: 30)"))
    period.add_argument("--all", action="store_true", help=_("all that DSH has recorded"))
    parser.add_argument("--workspace", type=os.path.expanduser, metavar="DIR", help=_("only this workspace"))
    parser.add_argument("--by", choices=("role", "model", "workspace", "day"), help=_("print only this table"))


def _days(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MAX_DAYS):
        raise argparse.ArgumentTypeError(_("Give a whole number from 1 to {n}.").format(n=_MAX_DAYS))
    return int(text)


def _usage(options: argparse.Namespace) -> int:
    from paoding.service import usage_wording as wording
    from paoding.service.usage import usage_report

    report = usage_report(current_home(), None if options.all else options.days or 30, options.workspace)
    if options.json:
        print_json(report)
        return 0
    if report.by_day:
        print(_("Usage from {first} to {last}").format(first=report.since or report.by_day[0].name, last=report.until))
        columns = wording.columns()
        table = [[], ["", *(column.title for column in columns)]]
        table.append([_("Total"), *(column.show(report.totals) for column in columns)])
        for grouping, title in wording.groupings().items():
            if options.by in (None, grouping):
                table += [[], [title, *(column.title for column in columns)]]
                for name, row in wording.named_rows(report, grouping):
                    table.append([f"  {_printable(name)}", *(column.show(row) for column in columns)])
        _print_table(table)
    else:
        print(wording.nothing_used())
    for line in wording.skipped_lines(report, _SKIPPED_LISTED):
        print(_printable(line), file=sys.stderr)
    return 0


def _print_table(table: list[list[str]]) -> None:
    """An empty row is an empty line."""
    widths = [max(map(_width, column)) for column in zip(*filter(None, table), strict=True)]
    for row in table:
        padded = [(text, " " * (width - _width(text))) for text, width in zip(row, widths, strict=False)]
        print("  ".join(gap + text if index else text + gap for index, (text, gap) in enumerate(padded)))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _printable(text: str) -> str:
    """A folder's name may hold a terminal's control codes."""
    return "".join("?" if unicodedata.category(letter) == "Cc" else letter for letter in text)
