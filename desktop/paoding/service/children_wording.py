"""Rounds and children, as the user reads them."""

import os
from pathlib import Path

from paoding.base.i18n import _
from paoding.live.children.model import Child, Round


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text[: 2 * limit].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def state(one: Child | Round) -> str:
    return {
        "queued": _("Queued"),
        "running": _("Running"),
        "completed": _("Done"),
        "failed": _("Failed"),
        "cancelled": _("Cancelled"),
    }[one.state]


def title(child: Child) -> str:
    return _("Review") if child.is_reviewer else one_line(child.title)


def activity(round_: Round, child: Child) -> str:
    if child.state == "running" and not child.tool:
        return _("Thinking…")
    return one_line(f"{child.tool} {_within(round_, child.target)}")


def elapsed(child: Child) -> str:
    return "{}:{:02}".format(*divmod(child.elapsed, 60)) if child.started else ""


def progress(round_: Round) -> str:
    failed = round_.count("failed")
    text = _("{done} of {total} done, {failed} failed") if failed else _("{done} of {total} done")
    return text.format(done=round_.count("completed"), total=len(round_.slices), failed=failed)


def ending(round_: Round) -> str:
    if round_.kind == "routed":
        return _("A sub-agent has failed") if round_.state == "failed" else _("A sub-agent has finished")
    return _("The swarm has ended: {progress}").format(progress=progress(round_))


def overlaps(round_: Round) -> list[str]:
    return [_overlap(round_, path, writers) for path, writers in round_.overlaps().items()]


def flags(round_: Round) -> dict[str, list[str]]:
    """What deserves a look, by child id."""
    found = {child.id: [_("Silent for over two minutes.")] * child.is_silent for child in round_.children}
    for path, writers in round_.overlaps().items():
        for child in writers:
            found[child.id].append(_overlap(round_, path, writers))
    return found


def _overlap(round_: Round, path: str, writers: list[Child]) -> str:
    message = _("{file} was written by several slices: {slices}.")
    return message.format(file=_within(round_, path), slices=", ".join(map(title, writers)))


def _within(round_: Round, path: str) -> str:
    return path.removeprefix(f"{Path(round_.caller.cwd)}{os.sep}")
