"""Bytes that reach the model from real hosts: the default team beside stock DSH, in the same boot."""

from measuring import IN_DSH, rows, scratch_user

from support import mcp_server
from support.host import running_host
from support.model import Call, delegate, json_bytes
from support.programs import HOSTS
from support.waiting import wait_for

SIZES = "10 MCP tools"
ROLES = ("search_external", "design", "implement", "search_internal_deep")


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
    return sum(map(json_bytes, sent))


def on_host(host, mcp_tools):
    def child(helper):
        return next(request for request in host.turn(delegate(helper)) if request.by == "child")

    host.open("standard")
    wait_for(lambda: sum(tool.startswith("mcp__") for tool in host.turn()[0].tools) == mcp_tools)
    host.open("standard")
    stock, stock_child = host.turn()[0], child("subagent")
    host.open("orchestrator")
    main = host.turn()[0]
    figures = {role: child(role).overhead for role in ROLES} | {
        "schemas": main.schema_bytes,
        "stock_schemas": stock.schema_bytes,
        "main": main.overhead,
        "stock": stock.overhead,
        "stock_child": stock_child.overhead,
        "task": whole_task(host, "orchestrator", ROLES[:3]),
        "stock_task": whole_task(host, "standard", ["subagent"] * 3),
    }
    return {f"{name}_bytes": size for name, size in figures.items()}


def at_size(version, mcp_tools):
    with scratch_user() as box:
        box.install_dsh(version)
        if mcp_tools:  # the team gives them to the role that needs them; stock DSH gives them to everyone
            box.write("cordis.patch.yml", mcp_server.row("docs", *(f"search_{n}" for n in range(mcp_tools))))
            box.save_config("roles: {search_external: {tools: [web_search, web_fetch, glob, grep, read, 'mcp__*']}}")
        box.run("apply")
        with running_host(version, box.home.root) as host:
            return on_host(host, mcp_tools)


def measure():
    for version in HOSTS:
        stock = f"Stock DSH {version}"
        yield from rows(
            at_size(version, 0),
            {},
            (
                "The main agent's tool schemas, with no MCP server",
                IN_DSH,
                "schemas_bytes",
                stock,
                "stock_schemas_bytes",
            ),
            ("The same with its prompt", IN_DSH, "main_bytes", stock, "stock_bytes"),
        )
        yield from rows(
            at_size(version, 10),
            at_size(version, 100),
            ("The main agent", IN_DSH, "main_bytes", stock, "stock_bytes"),
            *((f"`{role}`", IN_DSH, f"{role}_bytes", stock, "stock_child_bytes") for role in ROLES),
            ("A whole task", IN_DSH, "task_bytes", stock, "stock_task_bytes"),
        )
