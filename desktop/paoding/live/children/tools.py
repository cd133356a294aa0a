"""The five tools. A conversation sees and controls only its own rounds."""

import time

from msgspec.structs import replace

from paoding.base.errors import PaodingError
from paoding.base.settings import load_settings
from paoding.engines.model import Permission
from paoding.host.home import Home
from paoding.live.children import arguments, reports
from paoding.live.children.crew import Crew
from paoding.live.children.model import DSH, Child, Round, children_of, find_child
from paoding.live.children.orders import Planner
from paoding.live.link import Call, Handler

_SHOWN_FINISHED = 5
_LATER = "It will report in a message when it ends: do not poll."
_REUSED = "This round has already succeeded, so nothing was run. Pass rerun to run it again. Its report:"


class Tools:
    def __init__(self, home: Home, crew: Crew) -> None:
        self._home, self._crew = home, crew
        self.handlers: dict[str, Handler] = {
            "swarm_run": self._swarm_run,
            "swarm_status": self._swarm_status,
            "swarm_control": self._swarm_control,
            "subagent_routed": self._routed,
            "subagent_control": self._routed_control,
        }

    def _swarm_run(self, call: Call) -> str:
        run, planner = arguments.read(call.input, arguments.SwarmRun), self._planner(call, "swarm_tools")
        if call.conversation.parent:
            raise PaodingError("A sub-agent cannot start a swarm.")
        asked, wait = time.time(), call.cancel if run.wait else None
        round_, is_new = self._crew.run(
            planner.swarm_key(run), lambda: planner.swarm(run), call.client, wait=wait, rerun=run.rerun
        )
        if not round_.is_over:
            opening = "The swarm has started." if is_new else "The same swarm is already running."
            return f"{opening} {_LATER}\n{reports.status(round_)}"
        if is_new:
            return reports.report(round_)
        was_over = max(child.ended for child in round_.children) < asked
        return f"{_REUSED if was_over else 'The same swarm was already running. Its report:'}\n{reports.report(round_)}"

    def _swarm_status(self, call: Call) -> str:
        return self._status(call, "swarm", arguments.read(call.input, arguments.SwarmStatus).id)

    def _swarm_control(self, call: Call) -> str:
        asked, rounds = arguments.read(call.input, arguments.SwarmControl), self._own(call, "swarm")
        if asked.action == "clear":
            return f"Finished rounds cleared: {self._crew.clear(rounds)}."
        if asked.action == "cancel_unit":
            round_, child = _find(rounds, asked.id)
            return self._cancel([round_], [child])
        running = [one for one in rounds if not one.is_over]
        return self._cancel(running, children_of(running), only_queued=asked.action == "cancel_queued")

    def _routed(self, call: Call) -> str:
        asked, planner = arguments.read(call.input, arguments.Routed), self._planner(call, "routed_tools")
        children = children_of(self._crew.rounds())
        deepest = next((child.order.deepest for child in children if child.session == call.conversation.id), None)
        round_ = planner.routed(asked, deepest)
        # A sub-agent ends with its turn, and would not be there for a later report.
        in_background = asked.run_in_background and not call.conversation.parent
        self._crew.run(round_.key, lambda: round_, call.client, wait=None if in_background else call.cancel)
        if in_background:
            return f"Started sub-agent {round_.children[0].id}. {_LATER}"
        if round_.state == "failed":
            raise PaodingError(reports.report(round_))
        return reports.report(round_)

    def _routed_control(self, call: Call) -> str:
        asked = arguments.read(call.input, arguments.RoutedControl)
        if asked.action == "status":
            return self._status(call, "routed", asked.id)
        round_, child = _find(self._own(call, "routed"), asked.id)
        if asked.action == "stop":
            return self._cancel([round_], [child])
        self._crew.resume(self._continued(call, round_, child, asked.prompt), call.client)
        return f"Sub-agent {child.id} continues. {_LATER}"

    def _continued(self, call: Call, round_: Round, child: Child, prompt: str) -> Round:
        planner, levels = self._planner(call, "routed_tools"), list(Permission)
        if not prompt:
            raise PaodingError("continue needs a prompt.")
        if not child.order.continuable:
            raise PaodingError("This child was not started with continuable. Start a new one.")
        if child.is_over and not child.session:
            raise PaodingError("This child never began, so it cannot be continued. Start a new one.")
        if call.conversation.parent:
            raise PaodingError("A sub-agent cannot continue a child. Start a new one.")
        if child.order.engine != DSH:
            planner.require_engine(child.order.engine)
        elif levels.index(Permission(round_.caller.sandbox)) > levels.index(Permission(planner.caller.sandbox)):
            raise PaodingError("This child has wider permissions than you now have. Start a new one.")
        again = Child(child.title, replace(child.order, prompt=prompt), id=child.id, session=child.session)
        return Round(round_.key, "routed", round_.goal, call.conversation, round_.caller, [again])

    def _planner(self, call: Call, switch: str) -> Planner:
        settings = load_settings()
        if not getattr(settings, switch):
            raise PaodingError("The user has switched this tool off.")
        return Planner(self._home, settings, call)

    def _own(self, call: Call, kind: str) -> list[Round]:
        return [one for one in self._crew.rounds() if (one.conversation.id, one.kind) == (call.conversation.id, kind)]

    def _status(self, call: Call, kind: str, child_id: str) -> str:
        rounds = self._own(call, kind)
        if child_id:
            return reports.whole(_find(rounds, child_id)[1])
        shown = [one for one in rounds[:-_SHOWN_FINISHED] if not one.is_over] + rounds[-_SHOWN_FINISHED:]
        return "\n\n".join(map(reports.status, shown)) or "There are none in this conversation."

    def _cancel(self, rounds: list[Round], children: list[Child], *, only_queued: bool = False) -> str:
        unfinished = [child for child in children if not child.is_over]
        stopped = self._crew.cancel(children, by_caller=True, only_queued=only_queued)
        count = sum(child.state == "cancelled" for child in unfinished)
        outcome = f"Cancelled: {count}." + ("" if stopped else " The rest were asked to stop and have not yet.")
        return "\n\n".join((outcome, *(reports.report(one) if one.is_over else reports.status(one) for one in rounds)))


def _find(rounds: list[Round], child_id: str) -> tuple[Round, Child]:
    if found := find_child(rounds, child_id.strip("[]")):
        return found
    latest = children_of(rounds)[-arguments.MOST_SLICES :]
    known = ", ".join(f"{child.id} ({child.title})" for child in latest) or "none"
    raise PaodingError(f'There is no child with the id "{child_id}". The ids are: {known}.')
