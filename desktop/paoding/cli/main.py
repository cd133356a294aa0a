"""`paoding`: exit 0 when done, 1 when failed, 2 on bad usage."""

import argparse
import io
import sys
from collections.abc import Sequence

from paoding import __version__
from paoding.base.errors import PaodingError, describe_os_error
from paoding.base.i18n import _
from paoding.cli import (
    config_commands,
    doctor_commands,
    live_commands,
    plugin_commands,
    run_commands,
    team_commands,
    usage_commands,
)
from paoding.cli.terminal import print_problems


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows code page cannot show every name
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args(argv)
    try:
        return int(options.run(options))
    except PaodingError as error:
        print_problems(errors=error.problems)
    except BrokenPipeError:
        pass
    except OSError as error:
        print_problems(errors=[describe_os_error(error)])
    except KeyboardInterrupt:
        print(_("Interrupted."), file=sys.stderr)
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="paoding",
        description=_(
            "Keeps DeepSeek Harness's agent team in step with your config. With no command, starts the tray."
        ),
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(run=run_commands.tray)
    commands = parser.add_subparsers(title=_("commands"), metavar="COMMAND")
    for module in (
        run_commands,
        team_commands,
        config_commands,
        plugin_commands,
        doctor_commands,
        usage_commands,
        live_commands,
    ):
        module.add_commands(commands)
    return parser
