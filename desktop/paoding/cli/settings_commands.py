"""The app's own settings."""

import argparse
import sys

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.cli.terminal import Commands, add_command, print_json


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "settings", settings, _("show or change the app's settings"), json=True)
    parser.add_argument("key", nargs="?", metavar="KEY")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("value", nargs="?", metavar="VALUE")
    choice.add_argument("--reset", action="store_true", help=_("put KEY back to its default"))


def settings(options: argparse.Namespace) -> int:
    from paoding.service import preferences

    key = (options.key or "").lower().replace("-", "_")
    if options.reset and not key:
        print(_("Name the setting to reset."), file=sys.stderr)
        return 2
    if options.value is not None or options.reset:
        preferences.change(key, options.value)
    values = preferences.current()
    if key and key not in values:
        raise PaodingError(preferences.no_such_setting(key))
    values = {name: value for name, value in values.items() if key in ("", name)}
    used = {name: found for name, found in preferences.in_use().items() if name in values}
    if options.json:
        print_json({"settings": values, "in_use": {name: found.path for name, found in used.items()}})
        return 0
    for name, value in values.items():
        shown = ("on" if value else "off") if isinstance(value, bool) else value
        print(f"{name:22}{used.get(name, shown)}")
    return 0
