"""Taking over from dsh-paoding, and living beside it."""

import json
import re

import pytest

from paoding.generate.block import BEGIN, END
from support.team import applied, composition, messages, preset_rows

PLUGINS_COMPOSITION = """\
- id: orchestrator-restrict
  name: ./restrict.mjs
  config:
    allow: [read, bash, mcp__codegraph__codegraph_explore]
- id: delegation
  name: cordis:group
  group: true
  config:
    - id: delegation-search-external
      name: '@deepseek-ai/dsh-tool-subagent'
      config:
        toolName: search_external
        toolFilter:
          allow: [web_search, ask_user_question, mcp__docs__lookup]
"""
USERS_ENTRY = "- id: web\n  disabled: true\n\n"


def leave_plugins_output(box, *presets):
    rows = ""
    for preset in presets:
        box.write(f".agent-presets/{preset}/agent.cordis.yml", PLUGINS_COMPOSITION)
        box.write(f".agent-presets/{preset}/restrict.mjs", "export {}")
        rows += f"- insert:\n    - id: preset-{preset}\n      name: '@deepseek-ai/dsh-agent-preset'\n"
        rows += f"      config:\n        id: {preset}\n        plugins:\n"
        rows += "".join(f"          {line}\n" for line in PLUGINS_COMPOSITION.splitlines())
    box.write("cordis.patch.yml", f"{USERS_ENTRY}{BEGIN}\n{rows}{END}\n")


def install_plugin(box, version="0.3.9"):
    box.write("profiles/web/package.json", json.dumps({"dsh": {"profile": {"bundles": ["dsh-paoding"]}}}))
    box.write("profiles/web/node_modules/dsh-paoding/package.json", json.dumps({"version": version}))


def what_the_plugin_would_do_at_start(box, expected_marker):
    """Its start-up rules, for a plugin and host that call for `expected_marker`."""
    marker = box.home.presets_dir / "orchestrator/.generator-version"
    if not marker.exists() or marker.read_text().split() != expected_marker:
        return ["regenerate"]
    patch = box.home.patch.read_text() if box.home.patch.exists() else ""
    if expected_marker[1] == "directory":
        return ["regenerate"] if BEGIN in patch else []
    rows = set(re.findall(r"^ {4}- id: preset-(\S+)\n(?:.*\n)*? {8}id: \1$", patch, re.MULTILINE))
    assert len(rows) == patch.count("    - id: preset-")
    folders = {folder.name for folder in box.home.presets_dir.iterdir()}
    return [*(f"add {row}" for row in folders - rows), *(f"remove {row}" for row in rows - folders)]


def test_its_block_is_backed_up_and_adopted_and_lost_tools_are_named(box):
    leave_plugins_output(box, "orchestrator", "orchestrator-shop", "orchestrator-gone")
    before = box.files()
    report = applied(box, "workspaces: {/srv/shop: {main_agent_extra: ['mcp__codegraph__*']}}")
    (backup,) = (box.home.own_dir / "backups").iterdir()
    assert {path: (backup / path).read_bytes() for path in before} == before
    assert box.home.patch.read_text().startswith(USERS_ENTRY + BEGIN)
    assert "restrict" not in box.home.patch.read_text() + " ".join(p for p in box.files() if "backups" not in p)
    assert [preset.id for preset in report.retired] == ["orchestrator-gone"]
    assert composition(box, "orchestrator-gone")["paoding-team"]["main"]["allow"] == ["read"]

    notes = messages(applied(box).warnings)  # they outlast the run that found them
    assert notes.count("the main agent also had mcp__codegraph__codegraph_explore") == 1
    assert '"search_external" also had mcp__docs__lookup. To keep them, write roles.search_external.tools: [' in notes
    assert "also had" not in messages(applied(box, "profile: web").warnings)


def test_uninstall_before_any_apply_leaves_the_plugins_output_alone(box):
    leave_plugins_output(box, "orchestrator")
    before = box.files()
    assert "nothing of ours" in box.run("uninstall", "--yes").stdout
    assert box.files() == before


def test_its_block_after_a_stock_empty_list_is_mended(box):
    leave_plugins_output(box, "orchestrator")
    box.home.patch.write_text(box.home.patch.read_text().replace(USERS_ENTRY, "[]\n"))
    applied(box)
    assert "orchestrator" in preset_rows(box.home.patch)


@pytest.mark.parametrize(
    ("host", "marker"),
    [
        ("0.1.5-rc.1", ["directory", "worker-thread", "inline"]),
        ("0.1.6", ["directory", "ptc", "inline"]),
        ("0.2.0", ["declarative", "ptc", "inline"]),
        ("0.2.1-rc.2", ["declarative", "ptc", "agent-preset"]),
    ],
)
def test_our_output_survives_its_start_up_rules(box, host, marker):
    box.claim_dsh_version(host)
    for version in ("0.3.9", "0.4.10"):
        install_plugin(box, version)
        assert what_the_plugin_would_do_at_start(box, [version, *marker]) == ["regenerate"]
        applied(box, "roles: {design: {start_mode: fork}}\nworkspaces: {/srv/shop: {}}")
        assert what_the_plugin_would_do_at_start(box, [version, *marker]) == []


def test_switching_it_off_is_undone_by_uninstall(box):
    install_plugin(box)
    box.write("profiles/web/cordis.patch.yml", "[]\n")
    box.save_config("profile: web")
    before = box.files()
    assert "disable-plugin" in box.run("apply").stdout
    box.run("disable-plugin")
    assert box.json("status")["npm_plugin_profiles"] == []
    patch = box.home.profile("web").patch
    sound = patch.read_text()
    patch.write_text(sound + "- id: 'unclosed\n")
    assert box.json("status", expect=1)["npm_plugin_profiles"] == []
    patch.write_text(sound)
    box.run("uninstall", "--yes")
    assert box.files() == before
