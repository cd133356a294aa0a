"""What DSH brings along. None of it can be read from disk, so it is listed here and tested against the real hosts."""

import sys

from paoding.base.i18n import _
from paoding.host import measured
from paoding.host.generations import Generation
from paoding.inventory.model import Model, Tool
from paoding.team.model import EFFORTS

PROVIDER, DEFAULT_MODEL = "deepseek-official", "deepseek-flash"


def tools(generation: Generation, *, has_mcp_servers: bool) -> tuple[Tool, ...]:
    sizes = measured.sizes_on(generation)["full"]["schemas"]  # without the tools that this host lacks
    if has_mcp_servers and generation.roles == "presets":
        sizes = sizes | dict.fromkeys(("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"), 0)
    descriptions = {
        "read": _("Read a text file"),
        "read_image": _("Look at an image file"),
        "write": _("Create or replace a file"),
        "edit": _("Change part of a file"),
        "glob": _("Find files by name"),
        "grep": _("Search inside files"),
        "bash": _("Run a shell command"),
        "job_output": _("Read the output of a background job"),
        "job_list": _("List background jobs"),
        "job_kill": _("Stop a background job"),
        "web_search": _("Search the web"),
        "web_fetch": _("Read a web page"),
        "skill": _("Load a skill"),
        "todo_write": _("Keep a to-do list"),
        "ask_user_question": _("Ask you a question"),
        "exit_plan_mode": _("Submit a plan for approval"),
        "get_goal": _("Read the current goal"),
        "create_goal": _("Set a long-running goal"),
        "update_goal": _("Change or finish the goal"),
        "present": _("Show you finished files"),
        "send_message": _("Send a message to another agent"),
        "list_agents": _("List the running agents"),
        "interrupt_agent": _("Interrupt another agent"),
        "subagent": _("Start a general-purpose agent"),
        "subagent_fork": _("Start an agent that knows the conversation"),
        "workflow": _("Run a script that directs many agents"),
        "ralph": _("Repeat a task with fresh agents until it is done"),
        "working_directory": _("Read or change the working directory"),
        "schedule_create": _("Schedule a task"),
        "schedule_list": _("List scheduled tasks"),
        "schedule_update": _("Change a scheduled task"),
        "schedule_delete": _("Delete a scheduled task"),
        "list_mcp_resources": _("List the resources of an MCP server"),
        "list_mcp_resource_templates": _("List the resource templates of an MCP server"),
        "read_mcp_resource": _("Read a resource of an MCP server"),
    }
    renamed = {"bash": "pwsh"} if sys.platform == "win32" else {}
    return tuple(
        Tool(renamed.get(name, name), text, sizes[name]) for name, text in descriptions.items() if name in sizes
    )


def models(generation: Generation) -> tuple[Model, ...]:
    earlier = ("deepseek-v4-flash", "deepseek-v4-flash-vision-exp") if generation.roles == "inline" else ()
    return tuple(Model(name, efforts=EFFORTS) for name in (DEFAULT_MODEL, "deepseek-v4-pro", *earlier))
