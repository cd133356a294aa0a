"""`paoding`: exit 0 when done, 1 when failed, 2 on bad usage."""

import io
import sys
from collections.abc import Sequence

from paoding.base.errors import PaodingError, describe_os_error, problem_lines
from paoding.base.i18n import _


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows code page cannot show every name
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _dispatch(sys.argv[1:] if argv is None else argv)
    except PaodingError as error:
        lines = problem_lines(error.problems, ())
    except BrokenPipeError:
        return 1
    except OSError as error:
        lines = problem_lines([describe_os_error(error)], ())
    except KeyboardInterrupt:
        lines = [_("Interrupted.")]
    print("\n".join(lines), file=sys.stderr)
    return 1


def _dispatch(arguments: Sequence[str]) -> int:
    if not arguments:  # the icon should not wait for a parser that has nothing to parse
        from paoding.cli.tray import start_tray

        return start_tray()
    if list(arguments) == ["--engine-guard"]:  # a frozen build has no other way to start that module
        from paoding.engines import guard

        guard.main()
        return 0
    from paoding.cli.parser import build_parser

    options = build_parser().parse_args(arguments)
    return int(options.run(options))
