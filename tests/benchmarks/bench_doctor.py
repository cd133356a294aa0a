"""The inventory and the doctor."""

from measuring import COMMAND, TRAY, command_ms, elapsed_ms, host_start_ms, medians, rows, scratch_user
from real_tray import trays

from doctor.homes import web_profile
from inventory.servers import row
from paoding.base import yamlwrite
from support import programs

SIZES = "50 tools, 20 skills, 3 workspaces, 4 plugins"


def furnish(box, scale, **broken):
    tools = " ".join(f"tool{number}" for number in range(50))
    servers = [row(f"s{number}", box.root / "log", env={"TOOLS": tools}) for number in range(scale)]
    plugins = {f"p{number}": "ok" for number in range(4 * scale)} | broken
    web_profile(box, yamlwrite.block([{"insert": servers}]), **plugins)
    for number in range(20 * scale):
        box.write(f"skills/k{number}/SKILL.md", f"---\nname: k{number}\ndescription: Skill {number}\n---\nBody\n")
    teams = {str(box.root / f"w{number}"): {"main_agent_extra": ["mcp__s0__*"]} for number in range(3 * scale)}
    box.save_config(yamlwrite.block({"workspaces": teams}))
    box.run("apply")


def examine(tray, errors):
    doctor = tray.services.doctor
    taken = tray.ms(lambda: tray.open("doctor"), lambda: doctor.state.diagnosis and not doctor.state.activity)
    assert doctor.state.diagnosis.count("error") == errors
    return taken


def in_the_window(tray):
    examined, desk = examine(tray, 0), tray.open("team").desk
    tray.until(lambda: not desk.inventory.loading)
    began = tray.ms(lambda: desk.rescan(force=True), lambda: desk.inventory.loading)
    return {"tray_doctor": examined, "tray_scan": began + tray.ms(lambda: None, lambda: not desk.inventory.loading)}


def at_size(scale):
    def find_the_culprit():
        assert f'plugin "{culprit}"' in box.run("doctor", expect=1).stdout

    with scratch_user() as box:
        box.install_dsh(programs.NEW_HOST)
        furnish(box, scale)
        last_server, culprit = f"mcp__s{scale - 1}__tool49", f"p{4 * scale * 2 // 3}"
        figures = {
            "scan": command_ms(box, "inventory", "--rescan", says=last_server, runs=3),
            "cached": command_ms(box, "inventory", says=last_server),
            "boot": host_start_ms(box),
            "doctor": command_ms(box, "doctor", says='Profile "web" starts.', runs=3),
        }
        with trays(box) as run:
            figures |= medians(run(in_the_window) for _run in range(3))
            furnish(box, scale, **{culprit: "throw-later"})
            figures |= {"tray_culprit": run(examine, 1), "culprit": elapsed_ms(find_the_culprit)}
        furnish(box, scale, **{culprit: "exit"})
        return figures | {"halving": elapsed_ms(find_the_culprit)}


def measure():
    boot = ("Starting DSH", "boot")
    return rows(
        at_size(1),
        at_size(10),
        ("The doctor, on a sound home", TRAY, "tray_doctor", *boot),
        ("`doctor`, on a sound home", COMMAND, "doctor", *boot),
        ("Finding a plugin that crashes DSH after its start", TRAY, "tray_culprit", *boot),
        ("The same with `doctor`", COMMAND, "culprit", *boot),
        ("The same when it leaves no trace, by halving", COMMAND, "halving", *boot),
        ("Asking every MCP server for its tools", TRAY, "tray_scan", *boot),
        ("`inventory --rescan`", COMMAND, "scan", *boot),
        ("`inventory`", COMMAND, "cached", *boot),
    )
