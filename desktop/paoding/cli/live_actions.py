"""What `paoding btw` and `fresh` do."""

import argparse
import dataclasses
import sys
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.base.files import decode
from paoding.base.i18n import _
from paoding.cli.terminal import confirm, current_home, print_json
from paoding.host.home import Home
from paoding.live import conversations
from paoding.live.messages import printable
from paoding.live.model import Conversation

_MOST_CHOICES = 15


def btw(options: argparse.Namespace) -> int:
    from paoding.service.live_questions import Question, ask

    home, text = current_home(), _question(options.question)
    conversation = _choose(home, options.session, prefer_running=True) if text or options.session else None
    answer, error = "", ""
    for part in ask(home, Question(conversation, text)):
        text, answer, error = part.question or text, answer + part.answer, part.error
        if not options.json:
            print(printable(f"> {part.question}\n\n" * bool(part.question) + part.answer), end="", flush=True)
    if options.json:
        print_json({"question": text, "answer": answer, "error": error or None})
    elif answer:
        print()
    if error:
        raise PaodingError(error)
    return 0


def _question(words: list[str]) -> str:
    text = decode(sys.stdin.buffer.read(), Path("stdin")) if words == ["-"] else " ".join(words)
    return text.encode("utf-8", "replace").decode().replace("\r\n", "\n").strip()


def fresh(options: argparse.Namespace) -> int:
    from paoding.live.fresh import FreshStart, StillRunningError

    home = current_home()
    old = _choose(home, options.session, prefer_running=False)
    client = conversations.connect(home)[old.host]
    start = FreshStart(home, client, old.id, options.preset, on_step=lambda step: print(step, file=sys.stderr))
    print(_line(old), file=sys.stderr)
    try:
        done = start.run()
    except StillRunningError:
        if not confirm(_("This conversation is still working. Stop it and start fresh?"), yes=options.yes):
            return 1
        done = dataclasses.replace(start, stop_turn=True).run()
    if options.json:
        print_json({"old": old.id, "new": done.conversation.id, "archived": not done.not_archived})
    if done.not_archived:
        raise PaodingError(done.describe())
    if not options.json:
        print(f"{done.describe()}\n{_line(done.conversation)}")
    return 0


def _choose(home: Home, wanted: str, *, prefer_running: bool) -> Conversation:
    fitting = conversations.list_conversations(conversations.connect(home).values())
    if wanted:
        fitting = conversations.matching(fitting, wanted)
    elif prefer_running:
        fitting = [one for one in fitting if one.running] or fitting
    if not fitting:
        message = _('No conversation matches "{text}".') if wanted else _("DSH has no conversations yet.")
        raise PaodingError(message.format(text=wanted))
    return fitting[0] if len(fitting) == 1 else _ask_which(fitting[:_MOST_CHOICES])


def _ask_which(choices: list[Conversation]) -> Conversation:
    numbered = {str(number): one for number, one in enumerate(choices, 1)}
    for number, one in numbered.items():
        print(f"{number:>3}  {_line(one)}", file=sys.stderr)
    if sys.stdin.isatty():
        print(_("Which conversation? "), end="", file=sys.stderr, flush=True)
        if chosen := numbered.get(sys.stdin.readline().strip()):
            return chosen
    print(_("Several conversations fit. Name one with --session."), file=sys.stderr)
    raise SystemExit(2)


def _line(conversation: Conversation) -> str:
    text = _("{conversation} (working)") if conversation.running else "{conversation}"
    return printable(f"{conversation.short_id}  {text.format(conversation=conversation.label)}")
