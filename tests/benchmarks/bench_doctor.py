"""The inventory and the doctor, on a small home and a large one."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from doctor.homes import web_profile
from inventory.servers import row
from paoding.base import yamlwrite
from support import programs
from support.host import running_host
from support.sandbox import PAODING, Sandbox


def seconds(box, *arguments):
    began = time.perf_counter()
    result = subprocess.run([PAODING, *arguments], env=box.env, capture_output=True, text=True, check=False)
    return time.perf_counter() - began, result.stdout


def make_home(root, servers, skills, workspaces, **plugins):
    box = Sandbox(root)
    box.install_dsh(programs.NEW_HOST)
    tools = " ".join(f"tool{number}" for number in range(50))
    rows = [row(f"s{number}", root / "log", env={"TOOLS": tools}) for number in range(servers)]
    web_profile(box, yamlwrite.block([{"insert": rows}]), **plugins)
    for number in range(skills):
        box.write(f"skills/k{number}/SKILL.md", f"---\nname: k{number}\ndescription: Skill {number}\n---\nBody\n")
    teams = {str(root / f"w{number}"): {"main_agent_extra": ["mcp__s0__*"]} for number in range(workspaces)}
    box.save_config(yamlwrite.block({"workspaces": teams}))
    box.run("apply")
    return box


def measure() -> list[tuple[str, str, str]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, size in {
            "50 tools, 5 skills, 1 workspace": (1, 5, 1),
            "500 tools, 200 skills, 30 workspaces": (10, 200, 30),
        }.items():
            box = make_home(Path(folder, str(size[0])), *size)
            (cold, printed), (warm, _printed) = seconds(box, "inventory", "--json"), seconds(box, "inventory", "--json")
            assert sum(len(group["tools"]) for group in json.loads(printed)["groups"][1:]) == size[0] * 50
            rows.append((f"Inventory from the cache: {name}", f"{warm:.2f} s", f"{cold:.2f} s asking every server"))
            began = time.perf_counter()
            with running_host(programs.NEW_HOST, box.home.root):
                boot = time.perf_counter() - began
            taken, printed = seconds(box, "doctor", "--json")
            assert json.loads(printed)["ok"]
            rows.append((f"Doctor on a sound home: {name}", f"{taken:.1f} s", f"{boot:.1f} s to start DSH once"))
        plugins = {f"p{number}": "throw-later" if number == 11 else "ok" for number in range(16)}
        taken, printed = seconds(make_home(Path(folder, "crash"), 1, 0, 1, **plugins), "doctor")
        assert 'plugin "p11"' in printed
        rows.append(("Doctor finds the one of 16 plugins that crashes DSH", f"{taken:.1f} s", "target: under 60 s"))
    return rows
