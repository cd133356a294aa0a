"""What `paoding board` does."""

import argparse
import sys

from paoding.base.i18n import _
from paoding.cli.terminal import current_home, print_json
from paoding.live.children.model import Child, Round
from paoding.live.messages import printable
from paoding.service import children_remote as remote
from paoding.service import children_wording as wording

_FIELDS = ("id", "title", "state", "model", "tool", "target", "steps", "last_words", "elapsed", "error", "written")


def board(options: argparse.Namespace) -> int:
    home, action = current_home(), options.action
    fits = {"cancel": options.id or options.all, "transcript": options.id}.get(action, not (options.id or options.all))
    if not fits:
        print(_("cancel takes an ID or --all, transcript takes an ID, and the others take neither."), file=sys.stderr)
        return 2
    if action == "transcript":
        from paoding.service.children_transcript import as_text, transcript

        text = as_text(transcript(home, remote.find(remote.rounds(home), options.id)[1]))
        (print_json if options.json else print)({"transcript": text} if options.json else printable(text))
        return 0
    rounds = remote.rounds(home, remote.Command(action, options.id))
    if options.id:
        rounds = [remote.find(rounds, options.id)[0]]
    if options.json:
        print_json({"rounds": [_as_data(one) for one in rounds]})
    else:
        print(printable("\n\n".join(map(_as_text, rounds))) or _("There are no sub-agents."))
    return 0


def _as_data(round_: Round) -> dict[str, object]:
    def row(child: Child) -> dict[str, object]:
        return {name: getattr(child, name) for name in _FIELDS} | {"silent": child.is_silent}

    return {
        "kind": round_.kind,
        "goal": round_.goal,
        "state": round_.state,
        "conversation": round_.conversation.id,
        "children": list(map(row, round_.children)),
        "overlaps": {path: [child.id for child in writers] for path, writers in round_.overlaps().items()},
    }


def _as_text(round_: Round) -> str:
    lines, flags = [f"{wording.one_line(round_.goal)} · {wording.progress(round_)}"], wording.flags(round_)
    for child in round_.children:
        steps = _("Steps: {n}").format(n=child.steps)
        facts = (wording.title(child), child.model, steps, wording.elapsed(child), wording.activity(round_, child))
        lines.append(f"  {child.id}  {wording.state(child):10} {' · '.join(filter(None, facts))}")
        notes = (*(f"⚠ {flag}" for flag in flags[child.id]), wording.one_line(child.error), child.last_words)
        lines += [f"{'':10}{note}" for note in notes if note]
    return "\n".join(lines)
