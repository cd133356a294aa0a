"""The figures against what the scripted model reported to real DSH. One run of each host serves every test."""

from collections import Counter
from types import SimpleNamespace
from unittest import mock

import pytest

from support.host import running_host
from support.model import Call, delegate
from support.programs import HOSTS, OLD_HOST
from support.sandbox import Sandbox
from support.usage_model import REFUSE, MeteredModel

CONFIG = """
roles:
  implement: {model: deepseek-v4-pro, provider: deepseek-official, background_mode: continuable}
  search_external: {name: Scout}
  reviewer: {start_mode: fork, tools: [read], persona: Review it.}
"""


def act(host):
    """Returns who each conversation was."""
    who = {}

    def child(role, call=None):
        session = next(request.session for request in host.turn(call or delegate(role)) if request.by == "child")
        who[session] = role
        return session

    host.open("orchestrator", switch=True)
    main = host.model.main_session
    host.turn(Call("read", {"file_path": "no-such-file"}))
    host.model.alongside = [delegate("design")]  # in one step, with one description
    for request in host.turn(delegate("reviewer")):
        if request.by == "child":
            who[request.session] = "reviewer" if request.tools == {"read"} else "design"
    host.turn(Call("send_message", {"agent_id": child("implement"), "message": "one more thing"}))
    in_background = {"run_in_background": True} if host.version == OLD_HOST else {}
    child("search_external", Call("search_external", {"description": "look", "prompt": "look", **in_background}))
    host.turn(Call("search_internal_deep", {"description": "doomed", "prompt": REFUSE}))
    compacted = host.rpc("commands/execute", agentId=main, line="/compact", submittedAttachments=[])
    assert compacted["result"]["kind"] == "success"
    for _generation in range(2):  # a user's fork, then a fork of that
        who[host.model.main_session] = "main:orchestrator"
        host.model.main_session = host.rpc("session/fork", request={"sessionId": host.model.main_session})["sessionId"]
        host.turn()
    who[host.model.main_session] = "main:orchestrator"
    host.open("standard")
    who[host.model.main_session] = "main:standard"
    child("subagent")
    return who


@pytest.fixture(scope="module", params=HOSTS)
def run(request, tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("usage") / "用户 home")
    box.install_dsh(request.param)
    box.save_config(CONFIG)
    box.run("apply")
    workspace = box.root / "项目 one"
    with (
        mock.patch("support.host.ScriptedModel", MeteredModel),
        running_host(request.param, box.home.root, workspace=workspace) as host,
    ):
        who = act(host)
    before = box.files()
    report = box.json("usage")
    assert box.files() == before
    return SimpleNamespace(box=box, who=who, bills=host.model.bills, report=report, workspace=workspace)


def billed(bills):
    return tuple(sum(getattr(bill, kind) for bill in bills) for kind in ("input", "cache_read", "output"))


def tokens(row):
    return row["input_tokens"], row["cache_read_tokens"], row["output_tokens"]


def by_role(run, field):
    return +Counter({row["name"]: row[field] for row in run.report["by_role"]})


def test_the_totals_are_what_the_model_reported(run):
    totals, (fresh, cached, output) = run.report["totals"], billed(run.bills)
    assert tokens(totals) == (fresh, cached, output)
    assert totals["total_tokens"] == fresh + cached + output
    assert totals["cache_share"] == cached / (fresh + cached)
    assert totals["requests"] == len(run.bills) + 1  # the refused one has no bill
    assert (run.report["logs"], run.report["skipped"]) == (len(run.who) + 1, 0)


def test_each_role_has_its_own_tokens(run):
    expected = {role: billed([b for b in run.bills if run.who[b.session] == role]) for role in run.who.values()}
    assert {row["name"]: tokens(row) for row in run.report["by_role"]} == expected | {"search_internal_deep": (0, 0, 0)}


def test_each_model_workspace_and_day_has_its_own_tokens(run):
    expected = {bill.model: billed([b for b in run.bills if b.model == bill.model]) for bill in run.bills}
    assert len(expected) == 2
    assert {row["name"]: tokens(row) for row in run.report["by_model"]} == expected
    assert [(row["name"], tokens(row)) for row in run.report["by_workspace"]] == [
        (str(run.workspace), billed(run.bills))
    ]
    assert tuple(map(sum, zip(*map(tokens, run.report["by_day"]), strict=True))) == billed(run.bills)


def test_a_continued_child_is_one_delegation_and_a_users_fork_is_none(run):
    children = ("design", "reviewer", "implement", "search_external", "search_internal_deep", "subagent")
    assert by_role(run, "delegations") == dict.fromkeys(children, 1)
    assert [by_role(run, "turns")[role] for role in ("implement", "reviewer")] == [2, 1]
    assert by_role(run, "duration_ms").keys() >= {*children, "main:orchestrator"}


def test_failures_stay_with_the_agent_that_had_them(run):
    assert by_role(run, "failed_turns") == by_role(run, "failed_requests") == {"search_internal_deep": 1}
    # On the older host the delegation waits for its child, and so fails with it.
    is_old = any(run.box.home.root.glob("sessions/*/*/session.v3.*"))
    assert by_role(run, "failed_tools") == {"main:orchestrator": 1 + is_old}


def test_a_second_reading_gives_the_same(run):
    again = run.box.json("usage")
    assert [again[part] for part in ("totals", "by_role")] == [run.report[part] for part in ("totals", "by_role")]
