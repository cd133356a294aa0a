"""The bridge, the board, side questions and fresh starts. The modules that do the work are imported late."""

import argparse

from paoding.base.i18n import _
from paoding.cli.terminal import Commands, add_command


def add_commands(commands: Commands) -> None:
    summary = _("install or remove the plugin that links a running DSH to this app, or show its state")
    bridge = add_command(commands, "bridge", _bridge, summary, json=True)
    bridge.add_argument("action", nargs="?", choices=("install", "remove", "status"), default="status")
    bridge.add_argument("--profile", default="", metavar="P", help=_("only this profile"))
    bridge.add_argument("--tools", action="store_true", help=_("with install, switch on swarms and routed sub-agents"))

    board = add_command(commands, "board", _board, _("show or cancel swarms and routed sub-agents"), json=True)
    board.add_argument("action", nargs="?", choices=("show", "transcript", "cancel", "clear"), default="show")
    which = board.add_mutually_exclusive_group()
    which.add_argument("id", nargs="?", default="", metavar="ID", help=_("a child's id, as `show` lists it"))
    which.add_argument("--all", action="store_true", help=_("with cancel, every child"))

    btw = add_command(commands, "btw", _btw, _("ask about a conversation without interrupting it"), json=True)
    btw.add_argument("question", nargs="*", help=_("with none, show the last answer; with -, read it from stdin"))

    summary = _("continue a conversation in a new one, from a summary, and archive it")
    fresh = add_command(commands, "fresh", _fresh, summary, json=True)
    fresh.add_argument("preset", nargs="?", default="", help=_("the new conversation's preset, if not the same"))
    fresh.add_argument("--yes", "-y", action="store_true", help=_("stop a running turn without asking"))
    for parser in (btw, fresh):
        described = _("the conversation: its id, or part of its title or of its folder's name")
        parser.add_argument("--session", default="", metavar="S", help=described)


def _bridge(options: argparse.Namespace) -> int:
    from paoding.cli import live_bridge

    return live_bridge.bridge(options)


def _board(options: argparse.Namespace) -> int:
    from paoding.cli import live_board

    return live_board.board(options)


def _btw(options: argparse.Namespace) -> int:
    from paoding.cli import live_actions

    return live_actions.btw(options)


def _fresh(options: argparse.Namespace) -> int:
    from paoding.cli import live_actions

    return live_actions.fresh(options)
