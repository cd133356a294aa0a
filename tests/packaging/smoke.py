"""`smoke.py [--frozen] [--keep FOLDER] PROGRAM`: an installed copy does its jobs for a scratch user.

It needs only the standard library, and no DSH, Node or display, so it runs on Linux, macOS and Windows alike.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[0] = str(TESTS)
from support.waiting import wait_for

# Stands in for any program that the app starts, and records what it inherits.
RECORDER = "import json, os, sys; json.dump(dict(os.environ), open(sys.argv[1], 'w'))"
MCP_SERVER = f"{RECORDER}; sys.path.insert(0, sys.argv[2]); import mcp_server; mcp_server.serve('docs', ['find'])"


class User:
    def __init__(self, root, program):
        self.root, self.program, self.home = root, program, root / "张 三" / ".dsh"
        self.config, self.patch = self.home / "dsh-paoding.config.yml", self.home / "cordis.patch.yml"
        self.env = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT") if name in os.environ}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"), str(root))
        # Windows names its folders through the shell, whatever the variables above say.
        self.env |= {f"WIN_PD_OVERRIDE_{name}": str(root) for name in ("APPDATA", "LOCAL_APPDATA")}
        self.env |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:9")
        self.env |= {"DSH_HOME": str(self.home), "LANG": "C.UTF-8", "PYTHONIOENCODING": "utf-8", "TERM": "dumb"}
        self.env |= {"PATH": str(root / "bin"), "QT_QPA_PLATFORM": "offscreen", "LD_LIBRARY_PATH": str(root / "lib")}
        self.home.mkdir(parents=True)
        (root / "bin").mkdir()
        (root / ".npmrc").write_text("registry=http://127.0.0.1:9/\n")

    def run(self, *arguments, codes=(0,)):
        command = [self.program, *arguments]
        result = subprocess.run(command, env=self.env, cwd=self.root, capture_output=True, timeout=300)
        assert result.returncode in codes, (command, result.stdout + result.stderr)
        return result.stdout.decode("utf-8", "replace")

    def recording_program(self, name, then=""):
        command = f'"{sys.executable}" -c "{RECORDER}" "{self.root / name}.json"'
        path = self.root / "bin" / (f"{name}.cmd" if os.name == "nt" else name)
        path.write_text(f"{'@echo off' if os.name == 'nt' else '#!/bin/sh'}\n{command}\n{then}\n")
        path.chmod(0o755)

    def inherited_by(self, name):
        return json.loads((self.root / f"{name}.json").read_bytes())

    def presets(self):
        for _attempt in range(100):
            try:
                return self.patch.read_text("utf-8")
            except PermissionError:  # Windows, while the file is being replaced
                time.sleep(0.02)
        raise AssertionError(f"{self.patch} stays locked")


def main_job(user):
    """Apply, follow a save, and leave the user's file as it was found."""
    user.recording_program("dsh", "echo 0.2.1-rc.2")
    server = {"serverName": "docs", "transport": "stdio", "command": sys.executable}
    server["args"] = ["-c", MCP_SERVER, str(user.root / "mcp.json"), str(TESTS / "support")]
    row = {"id": "mcp-docs", "name": "@deepseek-ai/dsh-mcp-client", "config": server}
    own = f"- insert:\r\n    - {json.dumps(row)}\r\n".encode()
    user.patch.write_bytes(own)
    user.run("apply")
    assert "preset-orchestrator" in user.presets() and list(user.home.glob("paoding-desktop/*.mjs"))
    with subprocess.Popen([user.program, "watch"], env=user.env, cwd=user.root, stdout=subprocess.DEVNULL) as watch:
        try:
            for name in ("第一", "第二"):
                user.config.write_text(f"main_agent_display_name: {name}\n", "utf-16")
                wait_for(lambda name=name: name in user.presets(), "the save to be applied", 120)
            user.run("quit")
            assert watch.wait(60) == 0
        finally:
            watch.kill()
    user.run("uninstall", "--yes")
    assert user.patch.read_bytes() == own


def side_jobs(user):
    """Those that start another copy of the app, or load a library with compiled code."""
    assert "mcp__docs__find" in user.run("inventory", "--json"), user.run("inventory")
    assert json.loads(user.run("usage", "--json"))["totals"]["turns"] == 0
    subprocess.run([user.program, "--engine-guard"], env=user.env, stdin=subprocess.DEVNULL, check=True, timeout=300)
    user.recording_program("pnpm")
    assert "plugins" in json.loads(user.run("check", "--json", codes=(0, 1)))  # it has nothing to ask


def frozen_jobs(user, keep):
    inherited = [user.inherited_by(name) for name in ("dsh", "pnpm", "mcp")]
    windowed = user.program.with_name("paoding-tray.exe")
    pictures = user.root / "pages"
    pictures.mkdir()
    command = [windowed if windowed.exists() else user.program, "--self-check", pictures]
    code = subprocess.run(command, env=user.env, cwd=user.root, timeout=600).returncode
    result = json.loads((pictures / "self-check.json").read_bytes())
    assert code == 0 and len(result["pages"]) >= 8, "\n".join(result["failures"])
    if keep:
        shutil.copytree(pictures, keep, dirs_exist_ok=True)
    bundle = user.program.parent.parent if sys.platform == "darwin" else user.program.parent
    assert list(bundle.rglob("licences/LGPL-3.0.txt"))
    for env in (result["environment"], *inherited):
        assert_nothing_leaked(env, bundle, user)


def assert_nothing_leaked(env, bundle, user):
    leaked = {name: value for name, value in env.items() if str(bundle) in value or name.startswith("_PYI")}
    assert not leaked, leaked
    assert sys.platform != "linux" or env["LD_LIBRARY_PATH"] == user.env["LD_LIBRARY_PATH"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda name: Path(shutil.which(name) or name).resolve())
    parser.add_argument("--frozen", action="store_true", help="also show every page, and look for leaked paths")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to put the pictures of the pages")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="paoding-smoke-", ignore_cleanup_errors=True) as scratch:
        someone = User(Path(scratch).resolve(), options.program)
        main_job(someone)
        side_jobs(someone)
        if options.frozen:
            frozen_jobs(someone, options.keep)
    print("The smoke check passed.")
