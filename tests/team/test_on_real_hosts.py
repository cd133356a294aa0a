"""What reaches the model when real DSH runs a generated team. One boot of each host serves every test."""

import json

import pytest

from support import mcp_server
from support.host import running_host
from support.model import CHILD_REPLY, MAIN_REPLY, Call, delegate
from support.programs import HOSTS, NEW_HOST, OLD_HOST
from support.sandbox import Sandbox
from support.waiting import wait_for

ROLES = {"search_external", "design", "implement", "search_internal_deep"}
READING = {"glob", "grep", "read"}
JOBS = {"job_output", "job_list", "job_kill"}
MAIN = {
    *ROLES, *READING, *JOBS, "read_image", "bash", "todo_write", "ask_user_question", "exit_plan_mode",
    "send_message", "list_agents", "interrupt_agent", "get_goal", "create_goal", "update_goal",
}  # fmt: skip
DEFAULT_ROLES = {
    "search_external": ("external research", {*READING, "web_search", "web_fetch"}),
    "design": ("design", {*READING, *JOBS, "read_image", "bash", "skill", "web_search", "todo_write"}),
    "implement": (
        "implementation",
        {*READING, *JOBS, "read_image", "write", "edit", "bash", "skill", "web_search", "todo_write"},
    ),
    "search_internal_deep": ("repository search", {*READING, *JOBS, "read_image", "bash", "todo_write"}),
}
AWKWARD = (
    "Keep {{ x }}, {{name}}, {{{triple}}} and !!js 1+1.\n# --- end dsh-paoding presets ---\n  画师 'a' \"b\" \\n $& 🙂"
)

CONFIG = """
workspaces:
  /srv/tuned:
    main_agent_display_name: "Team: #1 !!js"
    main_agent_extra: [skill, "mcp__docs__*", read_mcp_resource, subagent]
    main_agent_remove: [bash, "mcp__docs__era*", search_internal_deep]
    main_agent_skills: [charts]
    main_agent_skills_inline: [tone]
    main_agent_persona_extra: "Extra {{ x }} in {{cwd}} on {{provider}}."
    roles_remove: [design]
    skills: {charts: [implement, awkward]}
    roles:
      search_external:
        name: Scout
        tools: [read, "mcp__docs__look??", mcp__docs__odd.name, "mcp__dead__*", mcp__dead__ask]
      implement:
        model: deepseek-v4-pro
        provider: deepseek-official
        reasoning_effort: max
        background_mode: continuable
      thrifty: {tools: [read], reasoning_effort: low}
      awkward:
        tools: [read]
        persona: %s
      reviewer:
        start_mode: Fork
        persona: Review it on {{model}} in {{cwd}}, {{ x }} included.
        tools: [read, edit, "mcp__vault__*"]
"""
TUNED = "orchestrator-tuned"


@pytest.fixture(scope="module", params=HOSTS)
def site(request, tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("host") / "用户 home")
    box.install_dsh(request.param)
    box.write("skills/charts/SKILL.md", "---\nname: charts\ndescription: Draws charts\n---\nUse bars.\n")
    box.write("skills/tone.md", "Be brief about {{model}}.\n")
    servers = mcp_server.row("docs", "lookup", "erase", "odd.name") + mcp_server.row("vault", "open")
    box.write("cordis.patch.yml", servers + mcp_server.row("dead", command="/nonexistent/server"))
    box.save_config(CONFIG % json.dumps(AWKWARD))
    box.run("apply")
    with running_host(request.param, box.home.root) as host:
        host.open("standard")
        wait_for(lambda: {"mcp__docs__lookup", "mcp__vault__open"} <= host.turn()[0].tools, "the MCP servers")
        yield box, host


@pytest.fixture
def host(site):
    return site[1]


@pytest.fixture(params=[False, True], ids=["created-on-it", "switched-to-it"])
def switch(request):
    return request.param


def child_request(host, role, *calls):
    return next(request for request in host.turn(delegate(role), *calls) if request.by == "child")


def test_every_preset_loads_and_roles_sort_last(host):
    presets = host.presets()
    assert [preset["id"] for preset in presets.values() if preset.get("broken")] == []
    assert presets[TUNED]["name"] == "Team: #1 !!js"
    roles = [preset_id.startswith("paoding-role-") for preset_id in presets]
    assert roles == sorted(roles)
    assert any(roles) == (host.version == NEW_HOST)


def test_the_main_agent_has_its_21_tools_and_no_text_about_others(host, switch):
    host.open("orchestrator", switch=switch)
    (request,) = host.turn()
    assert request.tools == MAIN
    assert "orchestrator, running on deepseek-" in request.system
    assert "never resend it" in request.system
    assert all(f"- {role}: " in request.system for role in ROLES)
    for trace in (
        "instructions-of-",
        "mcp_resource",
        "web_fetch",
        "overwriting it",
        "present",
        "workflow",
        "codegraph",
        "charts",
    ):
        assert trace not in request.system + request.conversation


def test_each_default_role_has_its_own_tools_and_persona(host, switch):
    host.open("orchestrator", switch=switch)
    for role, (subject, tools) in DEFAULT_ROLES.items():
        request = child_request(host, role)
        assert request.tools == tools
        assert f"You are the {subject} agent." in request.system
        assert "Never retry a denied operation" in request.system
        assert "orchestrator" not in request.system and "paoding-role" not in request.system
        assert ("Draws charts" in request.conversation) == ("skill" in tools)
        assert MAIN_REPLY not in request.conversation


def test_a_hidden_write_is_refused_and_a_given_one_runs(host, switch):
    host.open("orchestrator", switch=switch)
    name = f"switch-{switch}.txt"
    by_main, by_design, by_implement = (
        Call("write", {"file_path": name, "content": "x"}, by) for by in ("main", "child", "child")
    )
    host.turn(by_main)
    host.turn(delegate("design"), by_design)
    assert by_main.failed and by_design.failed
    assert not (host.workspace / name).exists()
    host.turn(delegate("implement"), by_implement)
    assert (host.workspace / name).read_text() == "x"


def test_switching_away_gives_every_tool_back(host):
    host.open("orchestrator")
    host.rpc("agentPresets/select", agentId=host.model.main_session, agentPreset="standard")
    assert {"write", "mcp__vault__open"} <= host.turn()[0].tools


def test_main_agent_keys(host, site, switch):
    host.open(TUNED, switch=switch)
    (request,) = host.turn()
    mcp_tools = {tool for tool in request.tools if tool.startswith("mcp__")}
    resources = {"read_mcp_resource"} if host.version == NEW_HOST else set()
    added = {"skill", "subagent", "thrifty", "awkward", "reviewer", *resources}
    assert (
        request.tools - mcp_tools - {"list_subagent_models"}
        == MAIN - {"bash", "design", "search_internal_deep"} | added
    )
    assert {tool[:14] for tool in mcp_tools} == {"mcp__docs__loo", "mcp__docs__odd"}
    assert f"- charts: Draws charts ({site[0].home.root}/skills/charts/SKILL.md)" in request.system
    assert "Be brief about {{model}}." in request.system
    assert f"Extra {{{{ x }}}} in {host.workspace} on deepseek-official." in request.system
    assert "- design" not in request.system and "search_internal_deep" not in request.system


def test_an_mcp_server_that_was_not_given_is_out_of_reach(host):
    host.open(TUNED)
    given, removed, other = (Call(f"mcp__{name}", {}) for name in ("docs__lookup", "docs__erase", "vault__open"))
    own_note, other_note = (
        Call("read_mcp_resource", {"server": name, "uri": "note://1"}) for name in ("docs", "vault")
    )
    request = host.turn(given, removed, other, own_note, other_note)[0]
    assert "docs ran lookup" in given.result
    assert removed.failed and other.failed and other_note.failed
    assert "vault" not in request.system
    if host.version == NEW_HOST:  # the older host has neither instructions nor resources
        assert "instructions-of-docs" in request.system
        assert "resource-of-docs" in own_note.result


def test_a_role_starts_although_its_mcp_server_is_dead(host, switch):
    host.open(TUNED, switch=switch)
    request = child_request(host, "search_external")
    assert {tool[:19] for tool in request.tools} == {"read", "mcp__docs__lookup", "mcp__docs__odd_name"}
    assert "You are the Scout agent." in request.system
    labels = [event["data"]["label"] for event in host.events() if event.get("type") == "subagent/catalog"]
    assert labels == ["Scout · scripted task"]


def test_model_provider_and_effort(host, switch):
    host.open(TUNED, switch=switch)
    (main,) = host.turn()
    pinned, thrifty = child_request(host, "implement"), child_request(host, "thrifty")
    assert (pinned.model, pinned.effort) == ("deepseek-v4-pro", "max")
    assert (thrifty.model, thrifty.effort) == (main.model, "low")
    assert main.model != pinned.model
    assert "Available skills: charts." in pinned.system


def test_a_continuable_child_resumes_with_its_history_and_its_limits(host):
    host.open(TUNED)
    first = child_request(host, "implement")
    assert "send_message" not in first.conversation
    requests = host.turn(Call("send_message", {"agent_id": first.session, "message": "one more thing"}))
    resumed = next(request for request in requests if request.by == "child")
    assert CHILD_REPLY in resumed.conversation and "one more thing" in resumed.conversation
    assert resumed.tools == first.tools


def test_one_shot_is_the_default_where_the_host_has_it(host):
    host.open("orchestrator")
    call = delegate("design")
    host.turn(call)
    assert (CHILD_REPLY in call.result) == (host.version == OLD_HOST)


def test_a_persona_reaches_the_model_as_written(host, site, switch):
    host.open(TUNED, switch=switch)
    request = child_request(host, "awkward")
    assert AWKWARD in request.system
    assert f"{site[0].home.root}/skills/charts/SKILL.md" in request.system  # it has read, but no skill tool


def test_a_fork_inherits_the_turns_and_keeps_its_own_persona_and_tools(host, switch):
    host.open(TUNED, switch=switch)
    (main,) = host.turn()
    write = Call("write", {"file_path": "fork.txt", "content": "x"}, "child")
    request = child_request(host, "reviewer", write)
    assert MAIN_REPLY in request.conversation
    assert request.tools == {"read", "edit", "mcp__vault__open"}
    assert f"Review it on {main.model} in {host.workspace}, {{{{ x }}}} included." in request.system
    assert "send_message" not in request.conversation
    assert write.failed and not (host.workspace / "fork.txt").exists()


def test_a_child_with_no_role_gets_no_more_than_the_main_agent(host):
    host.open(TUNED)
    (main,) = host.turn()
    assert {"read"} <= child_request(host, "subagent").tools <= main.tools


def test_plan_mode_brings_its_rules(host):
    host.open("orchestrator")
    assert "plan mode" not in host.turn()[0].system.lower()
    host.rpc("commands/execute", agentId=host.model.main_session, line="/plan", submittedAttachments=[])
    assert "exit_plan_mode" in host.turn()[0].system


def test_a_save_reaches_the_running_host(host, site):
    box = site[0]
    box.save_config(box.home.config.read_text() + "  /srv/late: {main_agent_extra: [write]}\n")
    box.run("apply")
    wait_for(lambda: "orchestrator-late" in host.presets(), "the host to reload")
    host.open("orchestrator-late")
    assert host.turn()[0].tools == {*MAIN, "write"}
