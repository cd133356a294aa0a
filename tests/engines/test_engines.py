"""Options, streams and endings, with small scripts for engines. The real ones are in real_engines.py."""

import json
import subprocess
import sys
import threading

import pytest

from engines.endings import OWNER, at_work_in
from paoding.engines import claude, codex
from paoding.engines.claude_settings import settings_for
from paoding.engines.codex_rules import rule_options
from paoding.engines.detect import find_engine
from paoding.engines.model import ENGINES, Permission
from paoding.engines.run import run_turn
from paoding.engines.turn import RefusedError, Turn
from support.waiting import wait_for

READ, WRITE, FULL = Permission
SESSION = "01234567-89ab-cdef-0123-456789abcdef"
BEGUN = [
    {"type": "system", "subtype": "init", "session_id": SESSION},
    {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": "half way"}}},
]
STUBBORN = "trap '' TERM; (setsid env -i /bin/sleep 300 &); mkdir .git .codex; touch .codex/kept .bashrc started"


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def script(box, *lines, engine="claude"):
    text = "\n".join(f"echo '{json.dumps(line)}'" if isinstance(line, dict) else line for line in lines)
    box.write(box.bin / engine, f"#!/bin/sh\n{text}\n").chmod(0o755)


def run(work, **changes):
    given = {"engine": "claude", "prompt": "task", "cwd": work, "permission": READ, "model": None, "resume": None}
    return run_turn(**given | {"on_progress": lambda _: None, "cancel": threading.Event()} | changes)


def test_only_engines_are_found(box):
    script(box)
    assert (find_engine("claude"), find_engine("sh")) == (box.bin / "claude", None)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"engine": "sh"}, "codex, claude, codebuddy"),
        ({"permission": "yolo"}, "yolo"),
        ({"prompt": " "}, "prompt"),
        ({"prompt": "x" * 1_000_001}, "1,000,000"),
        ({"model": "--dangerously-skip-permissions"}, "model name"),
        ({"model": "a&b"}, "model name"),
        ({"resume": "--last"}, "not a conversation"),
        ({"cwd": "/no/such/folder"}, "not a folder"),
    ],
)
def test_bad_arguments_start_nothing(box, work, changes, cause):
    script(box, "touch started")
    result = run(work, **changes)
    assert (result.state, list(work.iterdir())) == ("failed", [])
    assert cause in result.error


@pytest.mark.parametrize("level", Permission)
@pytest.mark.parametrize("engine", ENGINES)
def test_no_option_skips_checks_or_carries_the_prompt(work, engine, level):
    turn = Turn(engine, "the-prompt", work, level, "a-model", SESSION)
    launch = codex.launch(turn, work, ["mine"]) if engine == "codex" else claude.launch(turn, work)
    options = " ".join(launch.arguments).replace(str(work), "")
    assert not any(word in options for word in ("dangerously", "bypass", "the-prompt"))
    assert "--model=a-model" in launch.arguments
    assert "the-prompt" in launch.input[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_confined_turn_keeps_the_account_and_the_limits_only(box, work, encoding):
    mine = {"env": {"A": "1"}, "hooks": {}, "permissions": {"allow": ["Bash"], "deny": ["Read(.env)"]}}
    box.write(box.root / ".claude/settings.json", json.dumps(mine).encode(encoding))
    box.write(work / ".claude/settings.json", json.dumps({"env": {"B": "2"}, "permissions": {"ask": ["Grep"]}}))
    expected = {"env": {"A": "1"}, "permissions": {"deny": ["Read(.env)", "Grep"]}, "disableAllHooks": True}
    assert settings_for(Turn("claude", "task", work, READ)) == expected


def test_unreadable_settings_are_refused_by_name(box, work):
    script(box, "touch started")
    path = box.write(box.root / ".claude/settings.json", "{")
    assert str(path) in run(work).error
    assert not (work / "started").exists()


def test_codex_rules_never_widen_and_limits_are_never_dropped(box, work):
    turn, path = Turn("codex", "task", work, READ), box.root / ".codex/rules/default.rules"
    grant, limit = 'prefix_rule(pattern=["a"])\n', 'prefix_rule(pattern=["b"], decision="forbidden")\n'
    box.write(path, grant)
    assert rule_options(turn) == ["--ignore-rules"]
    box.write(path, limit)
    assert rule_options(turn) == []
    box.write(path, grant + limit)
    with pytest.raises(RefusedError, match="codex cannot be held to read-only"):
        rule_options(turn)


def test_an_old_codebuddy_is_not_trusted_with_a_level(box, work):
    script(box, "echo 2.33.0", engine="codebuddy")
    assert "codebuddy cannot be held to read-only" in run(work, engine="codebuddy").error


@pytest.mark.parametrize("level", Permission)
def test_codebuddy_is_told_yes_only_inside_the_workspace(work, level):
    (work / "link").symlink_to(work.parent)
    turn = Turn("codebuddy", "task", work, level)
    files = [f"{work}/new/a", f"{work}-2/a", f"{work}/link/a", f"{work}/link/../a", f"{work}/.Git/config", "~/a", ""]
    for file in files:
        asked = {"subtype": "can_use_tool", "tool_name": "Write", "input": {"file_path": file}}
        claude.read(turn, {"type": "control_request", "request_id": "1", "request": asked})
    verdicts = [json.loads(reply)["response"]["response"]["allowed"] for reply in turn.replies]
    assert verdicts == [level is WRITE] + [False] * 6


def test_a_crash_keeps_the_partial_output_and_hides_secrets(box, work):
    script(box, "echo not json; echo 7", *BEGUN, "echo 'broke with api_key=hunter2' >&2; exit 3")
    result = run(work)
    assert (result.state, result.output, result.resume) == ("failed", "half way", SESSION)
    assert "exit code 3" in result.error
    assert result.error.endswith("broke with api_key=***")


def test_leaving_quietly_is_no_success(box, work):
    script(box, *BEGUN)
    assert run(work).state == "failed"


def test_a_fresh_conversation_is_not_passed_off_as_the_resumed_one(box, work):
    script(box, *BEGUN, {"type": "result", "subtype": "success", "result": "done"})
    assert run(work, resume=SESSION).output == "done"
    assert "no longer has" in run(work, resume=SESSION.replace("0", "f")).error


def test_cancel_ends_an_engine_that_neither_reads_nor_obeys(box, work):
    script(box, STUBBORN, *BEGUN, "sleep 300")
    cancel = threading.Event()
    result = run(work, prompt="x" * 900_000, cancel=cancel, on_progress=lambda seen: seen.words and cancel.set())
    assert (result.state, result.output, result.resume) == ("cancelled", "half way", SESSION)
    assert not at_work_in(work)
    assert {path.name for path in work.iterdir()} == {".codex", ".bashrc", "started"}


def test_killing_the_app_ends_the_tree_and_deletes_the_settings(box, work, monkeypatch):
    script(box, STUBBORN, "sleep 300")
    (scratch := box.root / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with subprocess.Popen([sys.executable, "-c", OWNER, "claude", work, READ]) as owner:
        try:
            wait_for((work / "started").exists)
            assert at_work_in(work)
            assert list(scratch.iterdir())
        finally:
            owner.kill()
    wait_for(lambda: not at_work_in(work) and not list(scratch.iterdir()))
