"""What the doctor can tell, and mend, with no DSH to start."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctor.homes import faults, users_files, web_profile
from inventory.servers import row
from paoding.base import places, yamlwrite
from paoding.base.errors import PaodingError
from paoding.doctor import diagnose as diagnosing
from paoding.doctor import repair, surgery
from paoding.doctor.diagnose import diagnose
from paoding.doctor.export import export
from paoding.doctor.model import Fix
from paoding.generate.block import END, Block
from paoding.generate.draft import Draft
from paoding.host.patchfile import PatchFile
from paoding.service.operations import perform
from paoding.service.report import Request

KEPT = "- id: kept\n  config: {a: 1}\n"


@pytest.fixture(autouse=True)
def without_asking_pnpm(monkeypatch, request):
    if "pnpm" not in request.node.name:
        quick = [check for check in diagnosing.checks() if check[0] != "programs"]
        monkeypatch.setattr(diagnosing, "checks", lambda: quick)


def mend(box):
    found = diagnose(box.home)
    return found, repair.repair(box.home, found, found.fixes)


def ids(path):
    return [part["id"].text for part, _whole in surgery.parts(PatchFile.of(path, path.read_bytes()))]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("", []),
        ("# only a comment", []),
        ("# stock\n[]\n" + KEPT, ["kept"]),
        ("\ufeff" + KEPT + "- id: tab\n\tconfig: 1\n", ["kept"]),
        ("- id: 'open\n" + KEPT + "- id: [open\n", ["kept"]),
        (KEPT + "- insert:\n    - id: a\n    - id: b\n     name: x\n    - id: c\n", ["kept", "a", "c"]),
        ("- insert:\n    - id: @scoped\n" + KEPT, ["kept"]),
        ("- id: twice\n  config: 1\n  config: 2\n" + KEPT, ["kept"]),
        (KEPT + "stray words\n", ["kept"]),
        (KEPT + "- just text\n", ["kept"]),
        ("id: not-a-list\nname: x\n", []),
        ("- id: a\n  config: &c {x: 1}\n- id: b\n  config: *c\n- id: {\n", ["a", "b"]),
        ("- id: a\n  config: &c {x: 1}\n- id: 'open\n- id: b\n  config: *c\n", ["a", "b"]),
    ],
)
def test_a_broken_patch_loses_only_the_entry_at_fault_and_no_text(box, text, left, newline):
    path = box.write("cordis.patch.yml", text.replace("\n", newline))
    before = users_files(box)
    found, done = mend(box)
    assert found.count("error") and done.outcome == "unverified"
    assert ids(path) == left
    assert path.read_bytes().replace(surgery.OFF.encode(), b"").startswith(before["cordis.patch.yml"])
    repair.undo(box.home)
    assert users_files(box) == before


def test_files_that_windows_tools_saved_are_made_readable(box):
    profile = web_profile(box, KEPT.encode("utf-16"))
    manifest = profile.manifest.read_text()
    box.write(profile.manifest, "\ufeff" + manifest.replace('-app"', '-app",'))
    assert mend(box)[1].outcome == "unverified"
    assert (profile.patch.read_text(), profile.manifest.read_text()) == (KEPT, manifest)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace(END, ""),
        lambda text: text.replace("plugins:", "plugins: [", 1),
        lambda text: text.replace("You are the", "You were the"),
        lambda text: KEPT,
    ],
)
def test_damaged_presets_are_made_again(box, damage):
    box.write("cordis.patch.yml", KEPT)
    perform(box.home, Request())
    assert not diagnose(box.home).fixes
    good = ids(box.home.patch)
    box.write("cordis.patch.yml", damage(box.home.patch.read_text()))
    found, done = mend(box)
    assert found.fixes and not done.after.fixes and not done.after.count("error")
    assert ids(box.home.patch) == good and surgery.OFF not in box.home.patch.read_text()


@settings(max_examples=40)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=4), st.sampled_from([yamlwrite.block, json.dumps]), st.data())
def test_switching_one_entry_off_leaves_the_others(box, sizes, write, data):
    def part(name):
        return {"id": name, "config": {"text": "- id: x\n# y", "list": [{"id": name}]}}

    entries = [{"insert": [part(f"r{i}{j}") for j in range(n)]} if n else part(f"e{i}") for i, n in enumerate(sizes)]
    path, draft = box.write("cordis.patch.yml", write(entries)), Draft()
    chosen = data.draw(st.sampled_from(ids(path)))
    surgery.switch_off(draft, Block(draft.patch(path), ()), part(chosen))
    left = [one.plain() for one, _whole in surgery.parts(draft.patch(path))]
    assert left == [part(name) for name in ids(path) if name != chosen]


def test_what_the_config_names_but_dsh_lacks_is_reported_by_line(box):
    web_profile(box, yamlwrite.block([{"insert": [row("srv", box.root / "log", env={"TOOLS": "search"})]}]))
    box.save_config(
        "main_agent_extra: [mcp__srv__search, 'mcp__srv__*', bash]\n"
        "main_agent_skills: [absent]\n"
        "roles:\n  implement:\n"
        "    tools: [read, wirte, mcp__srv__serch]\n"
        "    model: deepseek-v4-por\n"
        "  design:\n    provider: acme\n    model: any\n"
    )
    warnings = faults(diagnose(box.home).as_json(), "warning")
    said = {name: [(finding["line"], finding["message"]) for finding in found] for name, found in warnings.items()}
    assert said["tools"] == [
        (5, 'The MCP server has no tool "mcp__srv__serch". Did you mean "mcp__srv__search"?'),
    ]
    assert [line for found in said.values() for line, message in found if "wirte" in message] == [5]
    assert sorted(line for line, _message in said["models"]) == [6, 8]
    assert (2, 'The skill "absent" was not found.') in said["config"]


def test_a_broken_config_is_named_and_left_to_its_author(box):
    perform(box.home, Request())
    box.save_config("roles:\n  implement: [\n")
    found = diagnose(box.home)
    assert faults(found.as_json())["config"][0]["line"] == 2 and not found.fixes


def test_the_npm_plugin_and_an_mcp_row_that_dsh_would_refuse_are_switched_off(box):
    bad = {"id": "m", "name": "@deepseek-ai/dsh-mcp-client", "config": {"serverName": "m", "transport": "sse"}}
    web_profile(box, yamlwrite.block([{"insert": [bad]}]), **{"dsh-paoding": "ok"})
    found, done = mend(box)
    assert "mcp" in faults(found.as_json()) and "second-writer" in faults(found.as_json(), "warning")
    assert set(faults(done.after.as_json(), "warning")) == {"dsh"} and not done.after.count("error")


@pytest.mark.parametrize("preset", ["ptc", "orchestrator", "mine"])
def test_a_default_preset_that_exists_is_left_alone(box, preset):
    web_profile(box, f"- {{id: agent-preset-registry, config: {{default: standard, selectedDefault: {preset}}}}}\n")
    box.write("cordis.patch.yml", "- insert: [{id: x, name: '@deepseek-ai/dsh-agent-preset', config: {id: mine}}]\n")
    perform(box.home, Request())
    assert not diagnose(box.home).fixes


def test_an_edit_made_meanwhile_is_never_overwritten(box):
    box.write("cordis.patch.yml", "")
    found = diagnose(box.home)
    box.write("cordis.patch.yml", "# newer\n")
    with pytest.raises(PaodingError, match="changed since"):
        repair.repair(box.home, found, found.fixes)
    mend(box)
    box.write("cordis.patch.yml", KEPT)
    with pytest.raises(PaodingError, match="changed since"):
        repair.undo(box.home)
    assert box.home.patch.read_text() == KEPT


def test_a_fix_that_makes_things_worse_is_taken_back(box):
    box.write("cordis.patch.yml", KEPT)
    harmful = Fix("harm", lambda draft: draft.write(box.home.patch, b"["))
    assert repair.repair(box.home, diagnose(box.home), [harmful]).outcome == "taken-back"
    assert box.home.patch.read_text() == KEPT


def test_fixing_needs_a_yes(box):
    box.write("cordis.patch.yml", "")
    assert "--yes" in box.run("doctor", "--fix", expect=2).stderr
    assert box.files() == {"cordis.patch.yml": b""}
    assert "no fixes" in box.run("doctor", "--undo", expect=1).stderr


def test_a_node_or_pnpm_that_does_not_run_is_a_warning(box):
    for name in ("node", "pnpm"):
        box.write(box.bin / name, f"#!/bin/sh\necho 'Error: {name} is broken' >&2; exit 3\n").chmod(0o755)
        box.run("settings", f"{name}_path", str(box.bin / name))
    said = " ".join(finding["message"] for finding in faults(diagnose(box.home).as_json(), "warning")["programs"])
    assert "node is broken" in said and "pnpm" in said


def test_the_export_shows_the_structure_and_no_secret(box, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "SECRET-from-the-shell")
    web_profile(box, "- id: broken\n  config: {apiKey: 'SECRET-unparsed\n  SECRET-as-a-key: 1\n")
    rows = [
        row("dead", box.root / "log", "dead", env={"API_KEY": "SECRET-echoed", "name": "SECRET-in-env"}),
        row("off", "SECRET-argument", url="https://u:SECRET@localhost/SECRET", odd="SECRET-odd") | {"disabled": True},
    ]
    box.write("cordis.patch.yml", "# SECRET in a comment\n" + yamlwrite.block([{"insert": rows}]))
    box.write(".credentials.yaml", "key: SECRET-stored\n")
    box.save_config("roles:\n  implement:\n    persona: a SECRET plan\n    model: deepseek-v4-pro\n")
    box.write(places.log_file(), "sent SECRET-from-the-shell to http://127.0.0.1:1/?token=SECRET\n")
    target, found = box.root / "out.txt", diagnose(box.home)
    export(box.home, found, target)
    text = target.read_text()
    assert "SECRET" not in text and str(box.root) not in text
    assert all(kept in text for kept in ("serverName: dead", "deepseek-v4-pro", "was refused", "does not parse"))
    export(box.home, found, target)
    with pytest.raises(PaodingError, match="something else"):
        export(box.home, found, box.home.config)
