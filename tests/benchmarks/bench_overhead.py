"""Bytes that reach the model from real hosts: the default team beside stock DSH, in the same boot."""

from measuring import scratch_user

from support import mcp_server
from support.host import running_host
from support.model import Call, delegate, json_bytes
from support.programs import HOSTS
from support.waiting import wait_for

ROLES = ("search_external", "design", "implement", "search_internal_deep")


def beside(ours, stock):
    return f"{ours:,} ({ours / stock:.0%})", f"{stock:,}"


def whole_task(host, preset, helpers):
    """The main agent looks around, then three children each use a tool. Every request, whole."""
    host.open(preset)

    def search(by):
        return Call("grep", {"pattern": "TODO"}, by)

    requests = host.turn(Call("glob", {"pattern": "*"}), search("main"))
    for helper in helpers:
        requests += host.turn(delegate(helper), search("child"))
    # A child's notice may or may not share a request with the main agent's next step, so the count varies a little.
    sent = ({key: request.body.get(key) for key in ("system", "tools", "messages")} for request in requests)
    return sum(map(json_bytes, sent)), len(requests)


def measure():
    rows = []
    for version in HOSTS:
        for count in (0, 40):
            with scratch_user() as box:
                box.install_dsh(version)
                if count:  # the team gives them to the role that needs them; stock DSH gives them to everyone
                    box.write("cordis.patch.yml", mcp_server.row("docs", *(f"search_{n}" for n in range(count))))
                    box.save_config(
                        "roles: {search_external: {tools: [web_search, web_fetch, glob, grep, read, 'mcp__*']}}"
                    )
                box.run("apply")
                with running_host(version, box.home.root) as host:
                    rows += on_host(host, f"{version}, {count} MCP tools", count)
    return rows


def on_host(host, case, mcp_tools):
    def child(helper):
        return next(request for request in host.turn(delegate(helper)) if request.by == "child")

    host.open("standard")
    wait_for(lambda: sum(tool.startswith("mcp__") for tool in host.turn()[0].tools) == mcp_tools)
    host.open("standard")
    stock, stock_child = host.turn()[0], child("subagent")
    host.open("orchestrator")
    main = host.turn()[0]
    rows = [
        (f"{case}: main agent, tool schemas", *beside(main.schema_bytes, stock.schema_bytes)),
        (f"{case}: main agent, schemas and prompt", *beside(main.overhead, stock.overhead)),
        *((f"{case}: `{role}`", *beside(child(role).overhead, stock_child.overhead)) for role in ROLES),
    ]
    ours, our_requests = whole_task(host, "orchestrator", ROLES[:3])
    theirs, their_requests = whole_task(host, "standard", ["subagent"] * 3)
    share, baseline = beside(ours, theirs)
    return [*rows, (f"{case}: whole task", f"{share} in {our_requests} requests", f"{baseline} in {their_requests}")]
