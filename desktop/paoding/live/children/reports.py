"""Rounds and children, as the model reads them."""

from paoding.base.bundled import preset_data
from paoding.live.children.model import Child, Round

_REPORT_CHARACTERS = 40_000  # shared by a round's slices
_MOST_FILES = 20


def headline(round_: Round) -> str:
    if round_.kind == "routed":
        return f"Sub-agent {round_.children[0].id} {round_.state}"
    # "Cancelled" would say that the whole of it was.
    state = "ended" if round_.state == "cancelled" and not round_.stopped else round_.state
    others = (f", {count} {ending}" for ending in ("failed", "cancelled") if (count := round_.count(ending)))
    return f"Swarm {state}: {round_.count('completed')} of {len(round_.slices)} slices completed{''.join(others)}"


def report(round_: Round) -> str:
    if round_.kind == "routed":
        return whole(round_.children[0])
    room = _REPORT_CHARACTERS // len(round_.children)
    parts = (whole(child, None if child.is_reviewer else room) for child in round_.children)
    return "\n\n".join((f"{headline(round_)}.", *_overlaps(round_), *parts))


def status(round_: Round) -> str:
    lines = [f"{headline(round_)}. Goal: {round_.goal[:200]}"] if round_.kind == "swarm" else []
    for child in round_.children:
        lines += [_line(child), *(f"  {text}" for text in (child.error, *_files(child), child.last_words) if text)]
    return "\n".join((*lines, *_overlaps(round_)))


def whole(child: Child, room: int | None = None) -> str:
    output = child.output
    if room and len(output) > room:
        output = f"{output[:room]}… (cut: swarm_status with this id has it all)"
    if output and child.state != "completed":
        output = f"Partial output:\n{output}"
    return "\n".join(filter(None, (_line(child), child.error, *_files(child), output)))


def review_prompt(round_: Round) -> str:
    room = 2 * _REPORT_CHARACTERS // len(round_.slices)
    parts = [f"Task: {child.task[:room]}\n{whole(child, room)}" for child in round_.slices]
    template: str = preset_data("swarm.yml")["review"]
    return template.format(goal=round_.goal, reports="\n\n".join((*_overlaps(round_), *parts)))


def _line(child: Child) -> str:
    facts = [child.state, child.model, f"{child.steps} step" + "s" * (child.steps != 1), f"{child.elapsed} s"]
    if child.tool:
        facts.append(f"now in {child.tool} {child.target[:200]}".strip())
    if child.is_silent:
        facts.append("silent for over two minutes, perhaps stuck")
    return f"[{child.id}] {child.title}: {', '.join(filter(None, facts))}"


def _files(child: Child) -> list[str]:
    more = len(child.written[_MOST_FILES:])
    return [f"Wrote: {', '.join(child.written[:_MOST_FILES])}" + f" and {more} more" * bool(more)] * bool(child.written)


def _overlaps(round_: Round) -> list[str]:
    return [
        f"Warning: {path} was written by more than one slice: {', '.join(child.title for child in writers)}."
        for path, writers in round_.overlaps().items()
    ]
