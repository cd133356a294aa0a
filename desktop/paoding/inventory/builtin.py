"""What DSH brings along. None of it can be read from disk, so it is listed here and tested against the real hosts."""

import sys

from paoding.base.i18n import _
from paoding.host.generations import Generation
from paoding.inventory.model import Model, Tool
from paoding.team.model import EFFORTS

PROVIDER, DEFAULT_MODEL = "deepseek-official", "deepseek-flash"


def tools(generation: Generation, *, has_mcp_servers: bool) -> tuple[Tool, ...]:
    # The schema's bytes on hosts with inline roles, then on hosts with role presets. None: that host lacks the tool.
    resources = 0 if has_mcp_servers else None
    table: list[tuple[str, int | None, int | None, str]] = [
        ("read", 469, 440, _("Read a text file")),
        ("read_image", 791, 391, _("Look at an image file")),
        ("write", 806, 858, _("Create or replace a file")),
        ("edit", 1103, 1155, _("Change part of a file")),
        ("glob", 957, 752, _("Find files by name")),
        ("grep", 796, 704, _("Search inside files")),
        ("pwsh" if sys.platform == "win32" else "bash", 3295, 2290, _("Run a shell command")),
        ("job_output", 863, 617, _("Read the output of a background job")),
        ("job_list", 199, 170, _("List background jobs")),
        ("job_kill", 488, 372, _("Stop a background job")),
        ("web_search", 432, 327, _("Search the web")),
        ("web_fetch", 273, 244, _("Read a web page")),
        ("skill", 407, 334, _("Load a skill")),
        ("todo_write", 1381, 860, _("Keep a to-do list")),
        ("ask_user_question", 1365, 1251, _("Ask you a question")),
        ("exit_plan_mode", 582, 476, _("Submit a plan for approval")),
        ("get_goal", 350, 172, _("Read the current goal")),
        ("create_goal", 728, 579, _("Set a long-running goal")),
        ("update_goal", 1172, 986, _("Change or finish the goal")),
        ("present", 917, 779, _("Show you finished files")),
        ("send_message", 786, 529, _("Send a message to another agent")),
        ("list_agents", 1386, 663, _("List the running agents")),
        ("interrupt_agent", 741, 516, _("Interrupt another agent")),
        ("subagent", 1491, 1167, _("Start a general-purpose agent")),
        ("subagent_fork", 1524, 1274, _("Start an agent that knows the conversation")),
        ("workflow", 4045, 3407, _("Run a script that directs many agents")),
        ("ralph", 857, None, _("Repeat a task with fresh agents until it is done")),
        ("working_directory", None, 362, _("Read or change the working directory")),
        ("schedule_create", None, 3145, _("Schedule a task")),
        ("schedule_list", None, 139, _("List scheduled tasks")),
        ("schedule_update", None, 2405, _("Change a scheduled task")),
        ("schedule_delete", None, 297, _("Delete a scheduled task")),
        ("list_mcp_resources", None, resources, _("List the resources of an MCP server")),
        ("list_mcp_resource_templates", None, resources, _("List the resource templates of an MCP server")),
        ("read_mcp_resource", None, resources, _("Read a resource of an MCP server")),
    ]
    sized = ((name, text, old if generation.roles == "inline" else new) for name, old, new, text in table)
    return tuple(Tool(name, text, size) for name, text, size in sized if size is not None)


def models(generation: Generation) -> tuple[Model, ...]:
    earlier = ("deepseek-v4-flash", "deepseek-v4-flash-vision-exp") if generation.roles == "inline" else ()
    return tuple(Model(name, efforts=EFFORTS) for name in (DEFAULT_MODEL, "deepseek-v4-pro", *earlier))
