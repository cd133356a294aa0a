"""A call's arguments and the settings -> the round to run. What cannot work is refused here, before anything starts."""

import hashlib
from functools import cached_property

import msgspec
from msgspec.structs import replace

from paoding.base.bundled import preset_data
from paoding.base.errors import PaodingError
from paoding.base.settings import Settings
from paoding.engines.detect import find_engine
from paoding.engines.model import ENGINES
from paoding.generate.roster import Member, TeamPreset, read_roster
from paoding.host.home import Home
from paoding.live.catalog import read_presets, read_providers, resolve_preset
from paoding.live.children.arguments import Routed, SwarmRun
from paoding.live.children.model import DSH, Caller, Child, Order, Round, new_id
from paoding.live.client import HostError
from paoding.live.link import Call
from paoding.team.tools import LINK_TOOLS, SWARM_LABEL, SWARM_TOOLS

_DELEGATING = (*LINK_TOOLS, "subagent", "subagent_fork", "list_subagent_models", "workflow", "ralph")
_WRITING = ("write", "edit", "str_replace_editor")


class Planner:
    def __init__(self, home: Home, settings: Settings, call: Call) -> None:
        self._home, self._settings = home, settings
        self._client, self._conversation = call.client, call.conversation

    @cached_property
    def caller(self) -> Caller:
        try:
            return msgspec.convert(self._client.op("caller", sessionId=self._conversation.id), Caller)
        except HostError as error:
            if "unknown operation" in str(error):
                raise PaodingError("DSH is running an older bridge. Ask the user to restart DSH.") from error
            raise

    def swarm_key(self, run: SwarmRun) -> str:
        slices = sorted(map(msgspec.structs.astuple, run.tasks))
        return hashlib.sha256(msgspec.json.encode((self._conversation.id, run.goal, slices))).hexdigest()[:24]

    def swarm(self, run: SwarmRun) -> Round:
        settings, member = self._settings, self._slice_role()
        by_position = [name.strip() for name in settings.swarm_models.split(",")]
        children = []
        for number, task in enumerate(run.tasks):
            facts = {"count": len(run.tasks), "goal": run.goal, "title": task.title, "prompt": task.prompt}
            order = Order(preset_data("swarm.yml")["slice"].format(**facts), SWARM_LABEL + task.title, deny=_DELEGATING)
            model = task.model or by_position[number % len(by_position)]
            order = self._as_role(replace(order, fork=settings.swarm_start == "fork"), member, model)
            children.append(Child(task.title, order, task=task.prompt))
        if settings.swarm_reviewer:
            order = Order("", SWARM_LABEL + "Review", deny=(*_DELEGATING, *_WRITING))
            children.append(Child("Review", self._as_role(order, member, settings.swarm_reviewer_model), True))
        key = self.swarm_key(run)
        return Round(key, "swarm", run.goal, self._conversation, self.caller, children, settings.swarm_concurrency)

    def routed(self, asked: Routed, deepest: int | None) -> Round:
        """`deepest` is the limit that the caller is under, if it is itself a routed child."""
        depth = self.caller.depth + 1
        limit = min(self.caller.depth + asked.max_depth, deepest or depth + asked.max_depth)
        if depth > limit:
            raise PaodingError("max_depth has been reached. Do this work yourself.")
        engine = asked.engine.lower() or DSH
        order = Order(asked.prompt, asked.description, engine=engine, continuable=asked.continuable, deepest=limit)
        order = self._on_dsh(order, asked, is_last=depth == limit) if engine == DSH else self._on_engine(order, asked)
        child = Child(asked.description, order)
        return Round(child.id + new_id(), "routed", asked.description, self._conversation, self.caller, [child])

    def require_engine(self, engine: str) -> None:
        if engine not in ENGINES:
            raise PaodingError(f'There is no engine "{engine}". The engines are: {", ".join((DSH, *ENGINES))}.')
        if not getattr(self._settings, f"engine_{engine}"):
            raise PaodingError(f"The engine {engine} is off. Only the user can switch it on, in Paoding Desktop.")
        if find_engine(engine) is None:
            raise PaodingError(f"The engine {engine} is not installed.")

    def _on_engine(self, order: Order, asked: Routed) -> Order:
        self.require_engine(order.engine)
        if unfit := [name for name in ("preset", "provider", "fork") if getattr(asked, name)]:
            raise PaodingError(f"The engine {order.engine} cannot be combined with {' or '.join(unfit)}.")
        return replace(order, route={"model": asked.model} if asked.model else {})

    def _on_dsh(self, order: Order, asked: Routed, *, is_last: bool) -> Order:
        own = self._conversation.preset
        preset = resolve_preset(asked.preset, read_presets(self._client)) if asked.preset else own
        is_other = preset != own
        if is_other and asked.fork:
            raise PaodingError("This DSH cannot combine fork with another preset. Leave one of them out.")
        if is_other and asked.continuable and not self.caller.mounts_presets:
            raise PaodingError("This DSH cannot combine continuable with another preset. Leave one of them out.")
        team = self._team(preset)
        roles = tuple(member.role for member in team.members) if team else ()
        return replace(
            order,
            preset=preset if is_other else "",
            fork=asked.fork,
            route=self._route(asked.model, asked.provider),
            deny=(*_DELEGATING, *roles) if is_last else SWARM_TOOLS,
        )

    def _team(self, preset: str) -> TeamPreset | None:
        return next((team for team in read_roster(self._home).teams if team.id == preset), None)

    def _slice_role(self) -> Member | None:
        team, wanted = self._team(self._conversation.preset), self._settings.swarm_role
        if team is None:
            return None
        if member := next((member for member in team.members if member.role.lower() == wanted.lower()), None):
            return member
        roles = ", ".join(member.role for member in team.members) or "none"
        raise PaodingError(
            f'Slices run as the role "{wanted}", which this team lacks. Its roles are: {roles}. '
            "Ask the user to change swarm_role in Paoding Desktop."
        )

    def _as_role(self, order: Order, member: Member | None, model: str) -> Order:
        if member is None:
            return replace(order, route=self._route(model))
        if model or order.fork:  # a fork keeps the caller's model, as a forking role does
            route = self._route(model)
        else:
            chosen = {"provider": member.provider, "model": member.model, "reasoningEffort": member.effort}
            route = self._route("") | {key: value for key, value in chosen.items() if value}
        order = replace(order, route=route)
        if not self.caller.mounts_presets:
            return replace(order, persona=f"[[paoding-role:{member.role}]]{member.persona}")
        if member.preset and not order.fork:
            return replace(order, preset=member.preset)
        return replace(order, role={"allow": member.tools, "persona": member.persona})

    @cached_property
    def _models(self) -> list[tuple[str, str]]:
        return [(provider.id, model.id) for provider in read_providers(self._client) for model in provider.models]

    def _route(self, model: str, provider: str = "") -> dict[str, str]:
        own = self.caller.provider, self.caller.model
        fitting = [own]
        if model or provider:
            wanted, known = (model or own[1]).casefold(), list(dict.fromkeys((*self._models, own)))
            fitting = [
                pair
                for pair in known
                if wanted in (pair[1].casefold(), "/".join(pair).casefold())
                and provider.casefold() in ("", pair[0].casefold())
            ]
            if not fitting:
                named = "/".join(filter(None, (provider, model or own[1])))
                raise PaodingError(f'There is no model "{named}". The models are: {", ".join(map("/".join, known))}.')
        best = next((pair for pair in fitting if pair[0] == own[0]), fitting[0])
        return {"provider": best[0], "model": best[1]}
