"""Swarms and routed sub-agents, called by the model on both real hosts."""

import contextlib
import re
import subprocess
import threading
from unittest import mock

import pytest

from paoding.base.errors import PaodingError
from paoding.base.settings import update_settings
from paoding.live.children import model
from paoding.live.client import Cancel
from paoding.live.link import Call as ToolCall
from paoding.live.model import Conversation
from paoding.service import preferences
from paoding.team.tools import LINK_TOOLS, SWARM_TOOLS
from support.live_rig import served, watching
from support.live_swarm import numbered, slices
from support.model import Call, delegate
from support.programs import NEW_HOST
from support.waiting import wait_for

REFUSED = (400, "scripted-refusal")
OTHER_MODEL = "deepseek-v4-pro"


class BrokenStream(threading.Event):
    def wait(self, _timeout=None):
        raise BrokenPipeError


def children(service):
    return service.live.children.everyone()


def states(service):
    return [child.state for child in children(service)]


def talking(service, count):
    wait_for(lambda: sum(bool(child.output) and not child.is_over for child in children(service)) == count, "output")


def write(path, text="text"):
    return Call("write", {"file_path": path, "content": text})


def id_in(call):
    return re.search(r"\b[0-9a-f]{6}\b", call.result)[0]


def direct(service, stage, session, tool, **args):
    """As the link would hand it over, for calls that must overlap."""
    call = ToolCall(stage.rig.client, args, Conversation(session, preset="standard"), Cancel())
    return service.live.features.handlers["tool", tool](call)


def test_eight_run_at_once_and_twenty_pass_through_the_queue(stage, service):
    stage.hold_all, session = True, stage.open()
    call = stage.begin(session, "swarm_run", goal="the goal", tasks=numbered(20))
    talking(service, 8)
    assert states(service) == ["running"] * 8 + ["queued"] * 12
    assert len(stage.live_children()) == stage.child_count() == 8
    assert service.live.state.running_children == 20
    stage.gate.set()
    stage.finish(session, call)
    assert "20 of 20" in call.result and all(f"done-s{number}" in call.result for number in range(20))
    assert stage.child_count() == 20
    assert all("the goal" in one.conversation and not one.tools & {*LINK_TOOLS, "subagent"} for one in stage.asked())
    wait_for(lambda: service.titles() == ["The swarm has ended: 20 of 20 done"])
    assert service.live.state.running_children == 0


def test_a_round_that_is_wholly_queued_is_counted_and_can_be_rerun(stage, service):
    stage.hold_all, session = True, stage.open()
    for goal, count in (("first", 8), ("second", 2)):
        stage.call(session, "swarm_run", goal=goal, tasks=numbered(count), wait=False)
        talking(service, 8)
    wait_for(lambda: service.live.state.running_children == 10, timeout=10)
    again = stage.call(session, "swarm_run", goal="second", tasks=numbered(2), wait=False, rerun=True)
    assert "has started" in again.result and states(service) == ["running"] * 8 + ["queued"] * 2


def test_slices_wait_for_a_place_that_the_hosts_own_child_holds(stage, service):
    stage.hold_all, session = True, stage.open()
    stage.call(session, "subagent", description="native", prompt="job:native", run_in_background=True)
    stage.call(session, "swarm_run", goal="g", tasks=numbered(8), wait=False)
    talking(service, 7 if stage.rig.host.version == NEW_HOST else 8)
    stage.gate.set()
    wait_for(lambda: "8 of 8" in stage.heard(session))


def test_the_guard_joins_reuses_and_lets_through(stage):
    session, same = stage.open(), {"goal": "g", "tasks": slices("a", "b")}
    with served(stage.rig.home) as service:
        stage.hold_all, reports = True, []
        ask = lambda: reports.append(direct(service, stage, session, "swarm_run", **same))  # noqa: E731
        threads = [threading.Thread(target=ask) for _ in range(3)]
        for thread in threads:
            thread.start()
        talking(service, 2)
        assert "already running" in stage.call(session, "swarm_run", **same, wait=False).result
        stage.gate.set()
        for thread in threads:
            thread.join(60)
        assert ["done-a" in report for report in reports] == [True] * 3
        assert stage.child_count() == 2
    with served(stage.rig.home):  # a restart
        update_settings(swarm_concurrency=1)
        again = stage.call(session, "swarm_run", goal=" g\n", tasks=slices("b", "a")).result
        assert "already succeeded" in again and "done-b" in again and stage.child_count() == 2
        for count, (caller, args) in enumerate(
            [
                (session, same | {"rerun": True}),
                (session, same | {"goal": "another"}),
                (session, same | {"tasks": slices("a", "c")}),
                (stage.open(), same),
            ],
            start=2,
        ):
            stage.call(caller, "swarm_run", **args)
            assert stage.child_count() == 2 * count
        assert "cleared: 3" in stage.call(session, "swarm_control", action="clear").result
        stage.call(session, "swarm_run", **same)
        assert stage.child_count() == 12


def test_a_failing_slice_is_reported_with_its_cause_and_files_and_may_run_again(stage, service):
    session, same = stage.open(), {"goal": "g", "tasks": slices("good", "bad")}
    stage.scripts["bad"] = [write("half.txt"), REFUSED]
    report = stage.call(session, "swarm_run", **same).result
    assert all(text in report for text in ("Swarm failed: 1 of 2", "scripted-refusal", "half.txt", "done-good"))
    wait_for(lambda: service.titles() == ["The swarm has ended: 1 of 2 done, 1 failed"])
    assert "2 of 2" in stage.call(session, "swarm_run", **same).result


def test_a_transcript_says_who_spoke_and_shows_arguments_unescaped(stage, service):
    stage.scripts["a"] = [Call("read", {"file_path": "商店.txt"}), stage.held("a")]
    stage.call(stage.open(), "subagent_routed", prompt="job:a", description="d")
    talking(service, 1)
    text = stage.rig.box.run("board", "transcript", children(service)[0].id).stdout
    assert re.findall(r"(?m)^\[(.+)]$", text) == ["Prompt", "Tool call: read", "Tool result", "Sub-agent"]
    assert '{"file_path": "商店.txt"}' in text and text.split()[-1] == "partial-a"


def test_each_cancel_action_and_a_run_after_it(stage, service):
    update_settings(swarm_concurrency=3, swarm_reviewer=True)
    stage.hold_all, session, same = True, stage.open(), {"goal": "g", "tasks": numbered(5)}
    stage.call(session, "swarm_run", **same, wait=False)
    talking(service, 3)
    assert "partial-s1" in stage.call(session, "swarm_status").result
    assert "none" in stage.call(stage.open(), "swarm_status").result
    assert stage.call(stage.open(), "swarm_control", action="cancel_unit", id=children(service)[0].id).failed

    stage.call(session, "swarm_control", action="cancel_queued")
    assert states(service) == ["running"] * 3 + ["cancelled"] * 3
    stage.call(session, "swarm_control", action="cancel_unit", id=children(service)[1].id)
    assert states(service)[:3] == ["running", "cancelled", "running"] and len(stage.live_children()) == 2
    assert "cleared: 0" in stage.call(session, "swarm_control", action="clear").result
    assert "Partial output:\npartial-s2" in stage.call(session, "swarm_control", action="cancel_all").result
    assert not stage.live_children() and stage.child_count() == 3

    stage.gate.set()
    assert "5 of 5" in stage.call(session, "swarm_run", **same).result


def test_cancelling_the_last_straggler_still_brings_the_report(stage, service):
    stage.scripts["slow"], session = [stage.held("slow")], stage.open()
    stage.call(session, "swarm_run", goal="g", tasks=slices("quick", "slow"), wait=False)
    wait_for(lambda: states(service) == ["completed", "running"])
    service.live.children.cancel(children(service)[1:])
    wait_for(lambda: "done-quick" in stage.heard(session))
    assert "Swarm ended: 1 of 2 slices completed, 1 cancelled." in stage.heard(session)


def test_rerun_takes_the_place_of_a_running_round(stage, service):
    stage.scripts["a"], session = [stage.held("a")], stage.open()
    stage.call(session, "swarm_run", goal="g", tasks=slices("a"), wait=False)
    talking(service, 1)
    (first,) = children(service)
    assert "1 of 1" in stage.call(session, "swarm_run", goal="g", tasks=slices("a"), rerun=True).result
    assert first.state == "cancelled" and states(service) == ["completed"]


def test_cancelling_the_turn_stops_only_foreground_children(stage, service):
    stage.hold_all, session = True, stage.open()
    stage.call(session, "swarm_run", goal="back", tasks=slices("swarmed"), wait=False)
    stage.call(session, "subagent_routed", prompt="job:routed", description="back")
    for tool, args in (
        ("swarm_run", {"goal": "front", "tasks": slices("a")}),
        ("subagent_routed", {"prompt": "job:b", "description": "front", "run_in_background": False}),
    ):
        stage.begin(session, tool, **args)
        talking(service, 3)
        stage.rig.host.rpc("session/cancel", request={"sessionId": session})
        wait_for(lambda: states(service)[-1] == "cancelled")
        stage.rig.settle(session)
    assert states(service) == ["running", "running", "cancelled", "cancelled"]
    stage.gate.set()
    wait_for(lambda: all(stage.heard(session).count(text) == 1 for text in ("done-swarmed", "done-routed")))


@pytest.mark.parametrize("start", ["spawn", "fork"])
def test_our_team_writes_as_implement_and_reviews_without_writing(stage, service, start):
    update_settings(swarm_start=start, swarm_reviewer=True, swarm_models=f"{OTHER_MODEL}, ", swarm_concurrency=1)
    session, folder = stage.open("orchestrator"), stage.rig.host.workspace
    stage.rig.talk("earlier-words", session)
    shared, own, reviewed = (f"{start}-{name}.txt" for name in ("shared", "own", "reviewed"))
    nested, forbidden = Call("swarm_run", {"goal": "x", "tasks": slices("x")}), write(reviewed)
    reread = Call("read", {"file_path": shared})
    stage.scripts = {
        "a": [write(shared), write(own), nested],
        "b": [reread, write(str(folder / shared), "second")],
        "review": [forbidden],
    }
    report = stage.call(session, "swarm_run", goal="g", tasks=slices("a", "b")).result
    assert (folder / own).exists() and (folder / shared).read_text() == "second"
    assert f"{shared} was written by more than one slice: a, b" in report and "done-review" in report
    assert nested.failed and forbidden.failed and not (folder / reviewed).exists()
    first, second, review = (stage.asked(job)[0] for job in ("a", "b", "review"))
    assert "implementation agent" in first.system and "paoding-role" not in first.system
    assert {"write", "edit"} <= first.tools and not first.tools & {*LINK_TOOLS, "implement"}
    assert ("earlier-words" in first.conversation) == (start == "fork")
    assert (first.model, second.model) == (OTHER_MODEL, "deepseek-flash")
    assert "read" in review.tools and not review.tools & {"write", "edit"} and "write tool" not in review.system
    assert "done-a" in review.conversation and "earlier-words" not in review.conversation


def test_the_tools_join_the_main_agent_unless_removed_and_reach_no_role(stage, service):
    call = stage.call(stage.open("orchestrator"), "greedy", **delegate("greedy").args)
    assert set(LINK_TOOLS) <= stage.rig.model.requests[0].tools and not call.failed
    assert not wait_for(stage.asked)[0].tools & set(LINK_TOOLS)
    assert stage.call(stage.open("orchestrator-plain"), "swarm_run", goal="g", tasks=slices("a")).failed
    update_settings(swarm_role="nobody")
    assert "implement" in stage.call(stage.open("orchestrator"), "swarm_run", goal="g", tasks=slices("a")).result
    assert not children(service)


def test_no_child_of_a_read_only_caller_can_write(stage, service):
    session, folder = stage.open("orchestrator"), stage.rig.host.workspace
    stage.rig.type(session, "/permission read-only")
    shell = Call("bash", {"command": "touch denied-c.txt"})
    stage.scripts = {"a": [write("denied-a.txt")], "b": [write("denied-b.txt")], "c": [shell]}
    attempts = [script[0] for script in stage.scripts.values()]
    stage.call(session, "swarm_run", goal="g", tasks=slices("a"))
    for job, preset in (("b", "standard"), ("c", "minimal")):
        stage.call(
            session, "subagent_routed", prompt=f"job:{job}", description="d", preset=preset, run_in_background=False
        )
    assert all(re.search("read-only|sandbox|denied", call.result, re.I) for call in attempts), attempts
    assert not list(folder.glob("denied-*")) and not any(child.written for child in children(service))


def test_send_message_cannot_revive_a_child_that_has_wider_permission(stage, service):
    session = stage.open("orchestrator")
    stage.rig.type(session, "/permission danger-full-access")
    stage.call(session, "subagent_routed", prompt="job:a", description="d", continuable=True, run_in_background=False)
    (child,) = children(service)
    wait_for(lambda: not stage.live_children())
    stage.rig.settle(session)
    stage.rig.type(session, "/permission read-only")
    answer = stage.call(session, "send_message", agent_id=child.session, message="write something")
    assert "This child has ended" in answer.result


def test_bad_arguments_start_nothing_and_say_what_is_valid(stage, service):
    session, routed = stage.open(), {"prompt": "p", "description": "d"}
    for tool, args, said in (
        ("swarm_run", {"goal": "g", "tasks": []}, "tasks"),
        ("swarm_run", {"goal": "g", "tasks": numbered(65)}, "64"),
        ("swarm_run", {"goal": " ", "tasks": numbered(1)}, "goal"),
        ("swarm_run", {"goal": "g", "tasks": [{"title": "t"}]}, "prompt"),
        ("swarm_run", {"goal": "g", "tasks": [*numbered(1), {"title": "t", "prompt": "p", "model": "x"}]}, OTHER_MODEL),
        ("swarm_control", {"action": "explode"}, "action"),
        ("swarm_control", {"action": "cancel_unit"}, "no child"),
        ("subagent_routed", routed | {"preset": "x"}, "orchestrator"),
        ("subagent_routed", routed | {"model": "x"}, OTHER_MODEL),
        ("subagent_routed", routed | {"provider": "x"}, "deepseek-official/"),
        ("subagent_routed", routed | {"max_depth": 0}, "max_depth"),
        ("subagent_routed", routed | {"background": False}, "background"),
        ("subagent_routed", routed | {"preset": "minimal", "fork": True}, "fork with another preset"),
        ("subagent_routed", routed | {"engine": "x"}, "codebuddy"),
        ("subagent_routed", routed | {"engine": "codex"}, "is off"),
    ):
        with pytest.raises(PaodingError, match=said):
            direct(service, stage, session, tool, **args)
    assert stage.call(session, "swarm_run", goal=3).failed
    assert not children(service)


def test_a_routed_child_has_another_presets_composition_and_model(stage, service):
    session, default = stage.open("minimal"), stage.rig.host.rpc("session/modelCatalog")["default"]
    args = {"prompt": "job:a", "description": "d", "run_in_background": False}
    assert "done-a" in stage.call(session, "subagent_routed", **args, preset="Orchestrator", model=OTHER_MODEL).result
    (request,) = stage.asked()
    assert request.model == OTHER_MODEL and f"orchestrator, running on {OTHER_MODEL}" in request.system
    assert {"implement", "subagent_routed"} <= request.tools and not request.tools & {"write", *SWARM_TOOLS}
    assert stage.rig.host.rpc("session/modelCatalog")["default"] == default
    assert "done-a" in stage.rig.box.json("board", "transcript", children(service)[0].id)["transcript"]

    stage.call(session, "subagent_routed", **args | {"prompt": "job:b"}, fork=True)
    assert "go-" in stage.asked("b")[0].conversation
    stage.scripts["c"] = [["half said", BrokenStream()]]
    failed = stage.call(session, "subagent_routed", **args | {"prompt": "job:c"}, preset="standard")
    assert failed.failed and "stream ended" in failed.result and "Partial output:\nhalf said" in failed.result


def test_max_depth_bounds_the_descendants(stage, service):
    deeper = [Call("subagent_routed", {"prompt": f"job:{job}", "description": "d", "max_depth": 9}) for job in "bc"]
    stage.scripts = {"a": deeper[:1], "b": deeper[1:]}
    stage.call(stage.open(), "subagent_routed", prompt="job:a", description="d", max_depth=2, run_in_background=False)
    assert "done-b" in deeper[0].result and deeper[1].failed and not stage.asked("c")


def test_a_routed_child_is_read_stopped_and_continued_after_a_restart(stage):
    session, is_new = stage.open(), stage.rig.host.version == NEW_HOST
    args = {"description": "d", "continuable": True, "model": OTHER_MODEL}
    with served(stage.rig.home) as service:
        stage.scripts["a"] = [stage.held("a")]
        started = stage.call(session, "subagent_routed", prompt="job:a", preset="orchestrator", **args)
        if not is_new:
            assert started.failed and "continuable with another preset" in started.result
            started = stage.call(session, "subagent_routed", prompt="job:a", **args)
        talking(service, 1)
        child = {"id": id_in(started)}
        assert "partial-a" in stage.call(session, "subagent_control", action="status", **child).result
        assert stage.call(session, "subagent_control", action="continue", prompt="job:x", **child).failed
        assert "Cancelled: 1" in stage.call(session, "subagent_control", action="stop", **child).result
    with served(stage.rig.home) as service:
        stage.call(session, "subagent_control", action="continue", prompt="job:b", **child)
        wait_for(lambda: "done-b" in stage.heard(session) and states(service) == ["completed"])
        (first,), (second,) = stage.asked("a"), stage.asked("b")
        assert (second.session, second.model, second.system) == (first.session, OTHER_MODEL, first.system)
        assert children(service)[0].output == "done-b"
        stage.rig.type(session, "/permission read-only")
        assert "wider" in stage.call(session, "subagent_control", action="continue", prompt="job:c", **child).result
        assert stage.heard(session).count("done-b") == 1


def test_the_command_line_shows_flags_and_cancels(stage, service):
    stage.hold_all, session, box = True, stage.open(), stage.rig.box
    stage.call(session, "swarm_run", goal="g", tasks=slices("a", "b"), wait=False)
    talking(service, 2)
    with mock.patch.object(model, "SILENCE_SECONDS", 0):
        assert "silent" in stage.call(session, "swarm_status").result
    assert "would stop them" in box.run("settings", "swarm_tools", "off", expect=1).stderr
    assert "partial-b" in box.run("board", "cancel", children(service)[0].id).stdout
    assert states(service) == ["cancelled", "running"]
    assert box.json("board", "cancel", "--all")["rounds"][0]["state"] == "cancelled"
    assert not stage.live_children() and not service.notices


def test_killing_the_tray_stops_every_child_and_the_round_may_run_again(stage):
    stage.hold_all, session, same = True, stage.open(), {"goal": "g", "tasks": numbered(3)}
    with watching(stage.rig.box) as process:
        wait_for(lambda: not stage.call(session, "swarm_status").failed, "the link")
        stage.call(session, "subagent_routed", prompt="job:r", description="left behind", continuable=True)
        call = stage.begin(session, "swarm_run", **same)
        wait_for(lambda: stage.child_count() == 4)
        process.kill()
        wait_for(lambda: not stage.live_children(), "the children to stop")
    assert "may already have changed files" in stage.finish(session, call).result
    assert "not running" in stage.call(session, "swarm_status").result
    stage.gate.set()
    with served(stage.rig.home):
        assert "3 of 3" in stage.call(session, "swarm_run", **same).result
    assert "no report will come: left behind" in stage.heard(session)


def test_children_stop_when_the_app_has_died_though_no_socket_was_seen_to_close(stage):
    stage.hold_all, session, client = True, stage.open(), stage.rig.client
    wait_for(lambda: "not running" in stage.rig.type(session, "/btw")[1], "the last link to close")
    with subprocess.Popen(["sleep", "600"]) as app, contextlib.ExitStack() as still_open:
        still_open.callback(app.kill)
        link = client._items("paoding.link", {"events": [], "signals": [], "pid": app.pid}, Cancel())
        child = client.stream("child", Cancel(), parentId=session, key="k", label="l", prompt="job:a", deny=[])
        for stream in (link, child):
            next(still_open.enter_context(contextlib.closing(stream)))
        wait_for(stage.asked)
        assert stage.live_children()
        app.kill()
        app.wait()
        wait_for(lambda: not stage.live_children(), "the child to stop", timeout=15)
        assert "not running" in stage.rig.type(session, "/btw")[1]


def test_the_switches_reach_the_running_host(stage, service):
    def offered():
        return {tool["name"] for tool in stage.rig.client.op("tools")} & set(LINK_TOOLS)

    def change(key, value):
        before = service.live.state.hosts[0].key
        preferences.change(key, value)
        wait_for(lambda: [host for host in service.live.state.hosts if host.key != before], "a new link")

    task = delegate("subagent").args
    assert not stage.call(stage.open(), "subagent", **task).failed
    wait_for(lambda: not stage.live_children())
    change("routed_only", "on")
    for tool in ("subagent", "subagent_fork"):
        assert "subagent_routed" in stage.call(stage.open(), tool, **task).result
    assert not stage.call(stage.open("orchestrator"), "implement", **task).failed
    change("swarm_tools", "off")
    assert offered() == {"subagent_routed", "subagent_control"}
