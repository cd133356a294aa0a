"""Side questions, fresh starts and the link, on both real hosts."""

import json
import logging
import os
import subprocess
import threading
import uuid

import pytest

from paoding.base.errors import PaodingError
from paoding.live.btw import Exchange, SideQuestions
from paoding.live.client import Cancel, CancelledError, HostClient, HostError
from paoding.live.fresh import FreshStart
from paoding.live.messages import transcript
from paoding.live.model import Conversation
from paoding.service import live_host
from support.live_model import SIDE_REPLY, SUMMARY, TOO_LONG
from support.live_rig import served
from support.model import MAIN_REPLY, Call
from support.sandbox import PAODING
from support.waiting import wait_for


def unique(word):
    return f"{word}-{uuid.uuid4().hex}"


def ask(rig, session, question="why?", memory=None):
    exchange = Exchange(Conversation(session), question)
    assert "".join((memory or SideQuestions(rig.home)).ask(rig.client, exchange)) == exchange.answer
    return exchange


def fits(limit, reply):
    return lambda request: TOO_LONG if len(request.conversation) > limit else reply


def test_btw_during_a_running_tool_reaches_no_file_and_no_agent(rig, service, caplog):
    caplog.set_level(logging.DEBUG)
    question, answer, control, shown = unique("question"), unique("answer"), unique("control"), []
    rig.model.replies["btw"], service.live.present = answer, shown.append
    with rig.tool_running(control) as session:
        kind, text = rig.type(session, f"/btw {question}")
        wait_for(lambda: shown[0].done)
        assert (kind, shown[0].answer, shown[0].error) == ("success", answer, "")
        assert rig.context(session).session.running
        assert rig.box.run("btw", question, "again").stdout == f"{answer}\n"
    request = rig.model.of("btw")[0]
    assert not request.tools
    assert control in request.conversation
    assert "wait at the gate" in request.conversation
    assert request.system == rig.model.of("turn")[0].system
    rig.talk("and then", session)
    assert MAIN_REPLY in transcript(rig.context(session).messages)
    heard = json.dumps([turn.body for turn in rig.model.of("turn")]) + text + caplog.text + "".join(rig.host.log)
    assert any(path.suffix == ".zstd" for path in rig.files_holding(control))
    for secret in (question, answer):
        assert secret not in heard + repr(service.notices)
        assert rig.files_holding(secret) == []
    call = json.loads((rig.home.state_dir / "calls.jsonl").read_text().splitlines()[-1])
    assert (call["kind"], call["model"], call["workspace"]) == ("btw", request.model, str(rig.host.workspace))
    assert call["tokens"]["outputTokens"] == 1
    assert "btw" in rig.box.run("usage", "--json").stdout


def test_btw_works_before_any_turn_and_a_bare_one_shows_the_last(rig, service):
    session, shown = rig.create(), []
    assert rig.type(session, "/btw")[0] == "error"
    assert "paoding btw" in rig.type(session, "/btw first")[1]  # with no popup, as under `watch`
    assert rig.box.run("btw").stdout == f"> first\n\n{SIDE_REPLY}\n"
    service.live.present = shown.append
    assert rig.type(session, "/btw  ")[0] == "success"
    assert [(one.question, one.answer) for one in shown] == [("first", SIDE_REPLY)]
    assert len(rig.model.requests) == 1


def test_the_last_twenty_inform_follow_ups_in_their_own_conversation(rig):
    session, memory = rig.create(), SideQuestions(rig.home)
    for number in range(22):
        ask(rig, session, f"q{number}?", memory)
    heard = rig.model.requests[-1].conversation
    assert [number for number in range(22) if f"q{number}?" in heard] == list(range(1, 22))
    ask(rig, rig.create(), "elsewhere", memory)
    assert "q21?" not in rig.model.requests[-1].conversation


def test_the_terminal_gets_the_answer_as_it_streams(rig, service):
    session, gate = rig.talk(), threading.Event()
    rig.model.replies["btw"] = ["early ", "part\n", gate, "late\x1b[2J <tool", "_call>rm"]
    argv = [PAODING, "btw", "--session", session, "why?"]
    with subprocess.Popen(argv, env=rig.box.env, stdout=subprocess.PIPE, text=True) as command:
        assert command.stdout.read(10) == "early part"
        assert not service.live.features.side_questions.last().done
        gate.set()
        assert command.stdout.read() == "\nlate[2J\n"
    assert command.returncode == 0


def test_with_nothing_watching_dsh_says_so_and_the_commands_still_work(rig):
    title, secret = unique("title")[:20], unique("question")
    session = rig.talk(title)
    rig.talk()
    for line in (f"/btw {secret}", "/fresh"):
        kind, text = rig.type(session, line)
        assert (kind, text[:30]) == ("error", "Paoding Desktop is not running")
    assert "--session" in rig.box.run("btw", secret, expect=2).stderr
    assert rig.box.json("btw", "--session", title.upper(), secret)["answer"] == SIDE_REPLY
    assert rig.files_holding(secret) == []
    done = rig.box.json("fresh", "--session", session.removeprefix("session-")[:8])
    assert done["archived"]
    assert rig.listed() & {session, done["new"]} == {done["new"]}


def test_a_failure_that_quotes_the_question_stays_out_of_dsh(rig, service):
    session, secret = rig.talk(), unique("question")
    rig.model.replies["btw"] = (400, f"cannot process {secret}")
    kind, text = rig.type(session, f"/btw {secret}")
    assert kind == "error"
    assert secret not in text
    assert "cannot process" in service.live.features.side_questions.last().error


def test_odd_answers_and_an_overlong_history(rig):
    session = rig.talk("filler " * 5000 + "the-last-words")
    rig.model.replies["btw"] = "<tool_call>ls</tool_call>"
    assert "cannot do" in ask(rig, session).answer
    rig.model.replies["btw"] = fits(12_000, SIDE_REPLY)
    assert ask(rig, session).answer == SIDE_REPLY
    assert "the-last-words" in rig.model.requests[-1].conversation
    rig.model.replies["btw"] = TOO_LONG
    assert "too long" in ask(rig, session).error
    assert ask(rig, "session-unknown").error


def test_fresh_keeps_folder_model_permission_and_preset_and_waits(rig, service):
    old = rig.create()
    default = rig.host.rpc("session/modelCatalog")["default"]
    route = {"provider": default["provider"], "model": "deepseek-v4-pro", "reasoningEffort": "low"}
    rig.client.op("select", sessionId=old, route=route)
    rig.type(old, "/permission read-only")
    rig.talk("first " * 2000, old)
    rig.talk("second", old)
    before, rig.model.requests = rig.listed(), []
    assert rig.type(old, "/fresh")[0] == "success"
    assert [request.by for request in rig.model.requests] == ["compact", "summary"]
    assert "scripted-checkpoint" in rig.model.of("summary")[0].conversation
    (new,) = rig.listed() - before
    assert old in rig.archived()
    session = rig.context(new).session
    assert (session.cwd, session.permission, session.preset) == (str(rig.host.workspace), "read-only", "standard")
    rig.talk("go on", new)
    (turn,) = rig.model.of("turn")
    assert (turn.model, turn.effort, SUMMARY in turn.conversation) == ("deepseek-v4-pro", "low", True)
    assert "first first" not in turn.conversation
    assert rig.host.rpc("session/modelCatalog")["default"] == default


@pytest.mark.parametrize(("preset", "planning"), [("", True), ("minimal", False)])
def test_fresh_stays_in_plan_mode_where_the_preset_has_one(rig, preset, planning):
    old = rig.create()
    rig.type(old, "/plan")
    rig.talk("think first", old)
    new = FreshStart(rig.home, rig.client, old, preset).run().conversation
    assert rig.context(new.id).planning == planning


def test_fresh_on_a_named_preset_and_from_one_that_cannot_compact(rig, service):
    old = rig.talk(preset="minimal")
    kind, text = rig.type(old, "/fresh nonsense")
    assert kind == "error"
    assert all(preset in text for preset in rig.host.presets())
    assert len(rig.model.requests) == 1
    assert FreshStart(rig.home, rig.client, old, " Code").run().conversation.preset == "ptc"
    assert "archived" in rig.type(old, "/fresh")[1]
    assert "empty" in rig.type(rig.create(), "/fresh")[1]


def test_a_history_too_long_is_summarised_in_parts_that_miss_nothing(rig):
    facts = [f"fact{number:04}" for number in range(4000)]
    old = rig.talk(" ".join(facts))
    rig.model.replies |= {"compact": TOO_LONG, "summary": fits(9000, SUMMARY)}
    assert not FreshStart(rig.home, rig.client, old).run().not_archived
    parts = [request.conversation for request in rig.model.of("summary") if len(request.conversation) <= 9000]
    read = "".join(part.split("Part of the conversation:\n")[1].rsplit("\n\nWrite", 1)[0] for part in parts)
    assert len(parts) > 3
    assert " ".join(facts) in read
    assert all(SUMMARY in part for part in parts[1:])


class Failing(HostClient):
    """The real host, with one step refused, or accepted and not done."""

    def __init__(self, client, step, silently=False):
        super().__init__(client.key, client.address)
        self.step, self.silently = step, silently

    def _passes(self, name):
        fails = name.split()[0] == self.step
        if fails and not self.silently:
            raise HostError("scripted failure")
        return not fails

    def rpc(self, method, **args):
        return super().rpc(method, **args) if self._passes(args.get("line", method)) else None

    def op(self, name, **args):
        return super().op(name, **args) if self._passes(name) else None


@pytest.mark.parametrize(
    "step",
    [
        *("summary:error", "summary:empty", "summary:markup", "summary:never fits", "session/create", "select"),
        *("/permission", "/permission:silently", "script", "session/prompt", "session/prompt:silently", "settle"),
    ],
)
def test_when_a_step_of_fresh_fails_nothing_is_lost(rig, step):
    old, (name, _, how) = rig.create(), step.partition(":")
    rig.type(old, "/permission read-only")
    rig.talk("precious", old)
    replies = {"error": (400, "refused"), "empty": " ", "markup": "<tool_call>x", "never fits": TOO_LONG}
    rig.model.replies |= {"summary": replies.get(how, SUMMARY), "compact": (400, "refused")}
    before = rig.listed()
    with pytest.raises(PaodingError, match="nothing was archived"):
        FreshStart(rig.home, Failing(rig.client, name, how == "silently"), old).run()
    assert rig.listed() == before
    rig.talk("still there?", old)
    assert "precious" in rig.model.of("turn")[-1].conversation


@pytest.mark.parametrize("step", ["/compact", "session/rename", "move", "archive"])
def test_steps_that_fresh_can_do_without(rig, step):
    old = rig.talk()
    fresh = FreshStart(rig.home, Failing(rig.client, step), old).run()
    assert fresh.conversation.id in rig.listed()
    assert (old in rig.listed()) == ("not archived" in fresh.describe()) == (step == "archive")


def test_what_happens_during_the_summary_is_not_lost(rig):
    old, refusals = rig.talk(), []

    def meanwhile(_request):
        with pytest.raises(PaodingError) as second:
            FreshStart(rig.home, rig.client, old).run()
        refusals.append(str(second.value))
        rig.talk("one more thing", old)
        return SUMMARY

    rig.model.replies["summary"] = meanwhile
    assert "not in the summary" in FreshStart(rig.home, rig.client, old).run().not_archived
    assert old in rig.listed()
    assert "already under way" in refusals[0]


def test_cancelling_fresh_ends_the_wait_for_the_model(rig):
    old, cancel, gate = rig.talk(), Cancel(), threading.Event()
    rig.model.replies["summary"] = lambda _request: cancel.set() or [gate]
    before = rig.listed()
    with pytest.raises(CancelledError):
        FreshStart(rig.home, rig.client, old, cancel=cancel).run()
    gate.set()
    assert rig.listed() == before


def test_a_running_turn_is_stopped_only_on_request(rig, service):
    with rig.tool_running() as old:
        assert "still working" in rig.type(old, "/fresh")[1]
        rig.box.run("fresh", "--session", old, expect=2)
        rig.box.run("fresh", "nonsense", "--session", old, "--yes", expect=1)
        assert rig.context(old).session.running
        rig.box.run("fresh", "--session", old, "--yes")
        assert not rig.context(old).session.running
    assert old in rig.archived()


def test_running_conversations_are_listed_and_only_a_long_turn_notifies(rig, service, monkeypatch):
    def running():
        return [(one.id, one.title) for one in service.live.state.hosts[0].running]

    monkeypatch.setattr(live_host, "LONG_TURN_SECONDS", 3600)
    with rig.tool_running("short one") as session:
        wait_for(lambda: running() == [(session, "short one")])
    wait_for(lambda: not running())
    assert service.notices == []
    monkeypatch.setattr(live_host, "LONG_TURN_SECONDS", 0)
    rig.talk("long one")
    wait_for(lambda: service.notices)
    assert [(notice.title, notice.body) for notice in service.notices] == [("DSH has finished", "long one · workspace")]


def test_an_approval_is_announced_and_left_unanswered(rig, service, monkeypatch):
    monkeypatch.setattr(live_host, "APPROVAL_GRACE_SECONDS", 0.05)
    wider = {"sandbox_permissions": "danger-full-access", "justification": "needed"}
    rig.model.call_once(Call("bash", {"command": "touch approved", "description": "touch", **wider}))
    session = rig.create()
    rig.send(session, "do it")
    wait_for(lambda: "DSH is waiting for your approval" in service.titles())
    assert service.live.state.hosts[0].awaiting_approval == {session}
    assert rig.context(session).session.running
    rig.host.rpc("session/cancel", request={"sessionId": session})
    wait_for(lambda: not service.live.state.hosts[0].awaiting_approval)
    assert not (rig.host.workspace / "approved").exists()


def test_live_models_are_passed_on_and_no_proxy_is_used(rig, service, monkeypatch):
    _tools, providers = wait_for(lambda: service.catalogs)[-1]
    assert "low" in next(model for model in providers[0].models if model.id == "deepseek-v4-pro").efforts
    monkeypatch.setitem(rig.box.env, "NO_PROXY", "")
    assert [host["pid"] for host in rig.box.json("bridge")["hosts"]] == [rig.client.address.pid]


def test_a_link_that_the_host_wrongly_thinks_open_gives_way_but_a_living_ones_does_not(rig):
    def link_as(pid):
        messages = rig.client._items("paoding.link", {"events": [], "signals": [], "pid": pid}, Cancel())
        assert next(messages)["kind"] == "hello"
        return messages

    with subprocess.Popen(["sleep", "60"]) as other_app:
        wait_for(lambda: "not running" in rig.type(rig.create(), "/btw")[1], "the last link to close")
        held = link_as(other_app.pid)
        with pytest.raises(HostError, match="another Paoding Desktop"):
            link_as(os.getpid())
        other_app.kill()
    with served(rig.home) as service:
        assert len(service.live.state.hosts) == 1
    held.close()
