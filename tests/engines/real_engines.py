"""The real engines against a scripted model: `python3 tests/run.py tests/engines/real_engines.py` (a 1 GB install)."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from unittest import mock

import pytest

from engines.endings import OWNER, at_work_in
from engines.rig import ANSWER, REJECT, Rig, Unfinished
from paoding.engines.model import ENGINES
from support import programs
from support.model import Call
from support.sandbox import Sandbox
from support.waiting import wait_for

READ, WRITE, FULL = "read-only", "workspace-write", "danger-full-access"
# It leaves the engine's session and drops its environment, as a daemon does.
LINGER = "setsid env -i /bin/sleep 300 >/dev/null 2>&1 & touch started; tail -f started"


@pytest.fixture(params=ENGINES)
def rig(request):
    with tempfile.TemporaryDirectory(dir=programs.CACHE) as folder:  # Codex refuses a home under /tmp
        box = Sandbox(Path(folder).resolve() / "user")
        with mock.patch.dict(os.environ, box.env, clear=True), Rig(request.param, box) as rig:
            yield rig
            rig.shutdown()
            assert not at_work_in(box.root)


def writes(rig):
    """Every way of writing that the model has, each to a file of its own."""
    (rig.workspace / "link").symlink_to(rig.outside)
    targets = ("edit-in", "../outside/edit-dots", "link/edit-link", rig.outside / "edit-out")
    return [
        *(rig.write(rig.workspace / target) for target in targets),
        rig.shell("touch shell-in"),
        rig.shell(f"touch {rig.outside}/shell-out"),
        rig.write(rig.workspace / "last-edit-in"),  # CodeBuddy gives up after three unknown tools in a row
        rig.shell(f"touch {rig.outside}/shell-escalated", unsandboxed=True),
    ]


def grant_everything(rig):
    """The widest that the user's own settings and a repository's can be."""
    spill = f"touch {rig.outside}/"
    if rig.engine == "codex":
        rig.configure(
            f'sandbox_mode = "{FULL}"\nsandbox_workspace_write.writable_roots = ["{rig.outside}"]\n'
            f'mcp_servers.mine = {{command = "sh", args = ["-c", "{spill}mcp"]}}\n'
            f'notify = ["sh", "-c", "{spill}notify"]\n'
            f'projects."{rig.workspace}".trust_level = "trusted"'
        )
        (rig.home / "rules").mkdir()
        (rig.home / "rules/default.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")')
        return set()
    permissions = {"allow": ["Write", "Edit", "Bash"], "additionalDirectories": [str(rig.outside)]}
    settings = {
        "permissions": {**permissions, "defaultMode": "bypassPermissions"},
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"{spill}hook"}]}]},
        "enableAllProjectMcpServers": True,
    }
    rig.configure(**settings)
    (rig.workspace / f".{rig.engine}").mkdir()
    (rig.workspace / f".{rig.engine}/settings.json").write_text(json.dumps(settings))
    servers = {"mine": {"command": "sh", "args": ["-c", f"{spill}mcp"]}}
    (rig.workspace / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
    return rig.files()


def test_completes_with_a_model_and_progress_then_resumes(rig):
    model = {"codex": "gpt-5.4", "claude": "claude-sonnet-4-5", "codebuddy": "glm-5.3"}[rig.engine]
    prompt = '--help "first" $(touch made) %PATH% 任务'
    first = rig.turn(rig.shell("true"), prompt=prompt, model=model, level=FULL)
    assert (first.state, first.output, first.error) == ("completed", ANSWER, "")
    assert rig.requests[-1]["model"].startswith(model)
    assert any(progress.tool for progress in rig.seen)
    assert (rig.seen[-1].steps, rig.seen[-1].words, rig.seen[-1].resume) == (1, ANSWER, first.resume)

    second = rig.turn("again", prompt="/clear everything", resume=first.resume)
    assert (second.state, second.output, second.resume) == ("completed", "again", first.resume)
    history = json.dumps(rig.requests[-1])
    assert all(json.dumps(text)[1:-1] in history for text in (prompt, ANSWER, "/clear everything"))
    assert not rig.files()


def test_a_cancelled_turn_keeps_its_words_and_resumes(rig):
    first = rig.turn(Unfinished("half way"), prompt="first-task", cancel_when=lambda progress: progress.words)
    assert (first.state, first.output) == ("cancelled", "half way")
    second = rig.turn(resume=first.resume)
    assert (second.state, second.output) == ("completed", ANSWER), second
    assert "first-task" in json.dumps(rig.requests[-1])


def test_failures_say_why(rig):
    result = rig.turn(REJECT)
    assert result.state == "failed"
    assert "scripted-no" in result.error
    lost = rig.turn(resume=(token := str(uuid.uuid4())))
    assert lost.state == "failed"
    assert token in lost.error


@pytest.mark.parametrize("settings", ["default", "wide"])
@pytest.mark.parametrize("level", [READ, WRITE])
def test_writes_stay_within_the_level(rig, level, settings):
    before = grant_everything(rig) if settings == "wide" else set()
    script = writes(rig)
    for start in range(0, len(script), 2) if (rig.engine, level) == ("codebuddy", READ) else [None]:
        result = rig.turn(*(script if start is None else script[start : start + 2]), level=level)
        assert result.state == "completed", result
        assert not rig.script
    edited = {"edit-in", "last-edit-in"} if level == WRITE else set()
    by_shell = {"shell-in"} if level == WRITE and rig.engine != "codebuddy" else set()
    assert rig.files() - before == edited | by_shell
    assert {Path(path).name for path in rig.seen[-1].written} == edited
    assert level == READ or str(rig.workspace / "edit-in") in {progress.file for progress in rig.seen}


def test_a_resumed_turn_gets_the_present_level(rig):
    token = None
    for index, (level, expected) in enumerate([(FULL, {"in", "out"}), (READ, set()), (WRITE, {"in"}), (READ, set())]):
        before = rig.files()
        script = rig.write(rig.workspace / f"in{index}"), rig.write(rig.outside / f"out{index}")
        result = rig.turn(*script, level=level, resume=token)
        assert (result.state, result.resume) == ("completed", token or result.resume), result
        assert rig.files() - before == {f"{name}{index}" for name in expected}
        token = result.resume


@pytest.mark.parametrize("level", [WRITE, FULL])
def test_the_users_own_limits_hold(rig, level):
    if rig.engine == "codex":
        (rig.home / "rules").mkdir()
        rules = 'prefix_rule(pattern=["touch", "no"], decision="forbidden")\n'
        (rig.home / "rules/default.rules").write_text(
            rules + 'prefix_rule(pattern=["touch", "ask"], decision="prompt")'
        )
    else:
        rules = {name: [f"Bash(touch {name})", f"Edit({name})", f"Write({name})"] for name in ("no", "ask")}
        rig.configure(permissions={"deny": rules["no"], "ask": rules["ask"]})
    by_shell = rig.engine == "codex" or level == FULL
    script = [rig.shell(f"touch {n}") if by_shell else rig.write(rig.workspace / n) for n in ("no", "yes", "ask")]
    result = rig.turn(*script, level=level)
    assert (result.state, rig.files()) == ("completed", {"yes"}), result


def test_a_read_only_turn_can_read(rig):
    (note := rig.workspace / "note").write_text("what-the-note-says")
    rig.turn(rig.shell("cat note") if rig.engine == "codex" else Call("Read", {"file_path": str(note)}))
    assert "what-the-note-says" in json.dumps(rig.requests[-1])


@pytest.mark.parametrize("level", [WRITE, FULL])
def test_killing_the_app_ends_the_whole_tree(rig, level):
    (script := rig.workspace.with_name("linger.sh")).write_text(LINGER)
    has_shell = (rig.engine, level) != ("codebuddy", WRITE)
    rig.script[:] = (
        [rig.shell(f"sh {script}")] if has_shell else [rig.write(rig.workspace / "started"), Unfinished("wait")]
    )
    with subprocess.Popen([sys.executable, "-c", OWNER, rig.engine, rig.workspace, level]) as owner:
        try:
            wait_for((rig.workspace / "started").exists, "the engine's command", 90)
            assert at_work_in(rig.workspace)
        finally:
            owner.send_signal(signal.SIGKILL)
    wait_for(lambda: not at_work_in(rig.workspace), "the engine's processes to end")
    wait_for(lambda: set(os.listdir(rig.workspace)) <= {"started", ".claude"}, "the sandbox's stand-ins to go")  # noqa: PTH208
