"""What every command shares: printing results and asking before a change."""

import argparse
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeAlias

from paoding.base.errors import Problem, problem_lines
from paoding.base.i18n import _

if TYPE_CHECKING:
    from paoding.host.home import Home

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[argparse.Namespace], int],
    summary: str,
    *,
    json: bool = False,
    yes: bool = False,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    if json:
        parser.add_argument("--json", action="store_true", help=_("print the result as JSON"))
    if yes:
        parser.add_argument("--yes", "-y", action="store_true", help=_("do not ask first"))
    return parser


def current_home() -> "Home":
    from paoding.base.settings import load_settings
    from paoding.host.home import Home

    return Home.locate(load_settings())


def print_json(value: object) -> None:
    import json

    import msgspec

    print(json.dumps(msgspec.to_builtins(value), indent=2))


def print_problems(errors: Iterable[Problem] = (), warnings: Iterable[Problem] = ()) -> None:
    for line in problem_lines(errors, warnings):
        print(line, file=sys.stderr)


def confirm(question: str, *, yes: bool) -> bool:
    """With nobody to ask, a missing --yes is bad usage."""
    if yes:
        return True
    if not sys.stdin.isatty():
        print(question, file=sys.stderr)
        print(_("Nothing was changed. Add --yes to go ahead without a terminal."), file=sys.stderr)
        raise SystemExit(2)
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes", "ｙ", "是")
    except EOFError:
        return False
