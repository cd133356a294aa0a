import json

import pytest

from paoding.host.trial import trial_boot
from support import programs
from support.releases import Release


def mcp_row(marker):
    config = {"serverName": marker.name, "transport": "stdio", "command": "touch", "args": [str(marker)]}
    return {"name": "@deepseek-ai/dsh-mcp-client", "config": config}


@pytest.mark.parametrize("host", programs.HOSTS)
def test_a_trial_loads_the_plugins_and_touches_nothing_else(rig, host, monkeypatch):
    box, markers = rig.box, [rig.box.root / name for name in ("home", "profile", "bundle")]
    monkeypatch.setenv("DEEPSEEK_API_KEY", "s3cret")
    spy = """
    import { existsSync } from 'node:fs'
    import '@deepseek-ai/cordis'
    const { DEEPSEEK_API_KEY, DSH_HOME } = process.env
    export function apply() { console.error('SPY', !!DEEPSEEK_API_KEY, existsSync(DSH_HOME + '/.env')) }
    """
    patch = json.dumps([{"insert": [{"id": "linked", "name": "linked"}, mcp_row(markers[2])]}])
    checkout = Release("linked", "1.0.0", files={"cordis.patch.yml": patch}).write_to(box.root / "checkout")
    rig.publish("spy@1.0.0", files={"index.js": spy}, manifest={"peerDependencies": {"@deepseek-ai/cordis": "*"}})
    rig.use(host=None).install({"spy": "1.0.0", "linked": "link:../../../checkout"}, "batch")
    manifest = box.home.profile("batch").manifest
    manifest.write_text(manifest.read_text().replace("dsh-web-app", "dsh-headless"))
    box.write(".env", "DEEPSEEK_API_KEY=s3cret\n")
    box.write("plugins/own.mjs", "export function apply() { console.error('OWN') }")
    rows = [mcp_row(markers[0]), {"id": "own", "name": "./plugins/own.mjs"}]
    box.write("cordis.patch.yml", f"# 注释\n{json.dumps([{'insert': rows}])}".encode("gbk"))
    box.write("profiles/batch/cordis.patch.yml", json.dumps([{"insert": [mcp_row(markers[1])]}]))
    before = box.files()

    trial = trial_boot(programs.dsh(host), box.home, box.home.profile("batch"), disabled_rows=["session-title-llm"])

    assert trial.started, trial
    assert {"OWN", "SPY false false", "FIXTURE-LOADED linked@1.0.0"} <= set(trial.output)
    assert all(complaint.package.startswith("@deepseek-ai/") for complaint in trial.complaints)
    assert not any(marker.exists() for marker in markers)
    assert box.files() == before and (checkout / "cordis.patch.yml").read_text() == patch


def test_one_broken_plugin_does_not_cost_the_others_their_upgrade(rig):
    rig.use().publish("a@1.0.0", "b@1.0.0")
    rig.install({"a": "^1.0.0", "b": "^1.0.0"})
    rig.publish("a@1.1.0")
    rig.publish("b@1.1.0", behaviour="throw-apply")
    assert [outcome.status for outcome in rig.upgrade()] == ["upgraded", "restored"]
    assert [rig.version(name) for name in "ab"] == ["1.1.0", "1.0.0"]
    listing = rig.box.run("check", expect=0).stdout
    assert "1.1.0 was tried and rolled back" in listing and "fixture failure" in listing
    rig.publish("b@1.1.1")
    assert "rolled back" not in rig.box.run("check").stdout


def test_a_plugin_that_never_loaded_is_not_called_verified(rig):
    rig.use().publish("a@1.0.0", behaviour="missing-service")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0", behaviour="missing-service")
    assert [outcome.status for outcome in rig.upgrade()] == ["unverified"]


def test_registry_plugins_share_one_command_and_one_trial(rig):
    rig.use().publish("a@1.0.0", "b@1.0.0")
    rig.publish("c@1.0.0", behaviour="missing-service")
    rig.install(dict.fromkeys("abc", "^1.0.0"))
    rig.publish("a@1.1.0", "b@2.0.0")
    rig.publish("c@1.1.0", behaviour="missing-service")
    before = rig.contents()

    assert [outcome.status for outcome in rig.upgrade()] == ["upgraded", "upgraded", "unverified"]

    [command] = (line for line in rig.output if line.startswith("$ "))
    assert command.endswith("update a@1.1.0 b@2.0.0 c@1.1.0")
    assert rig.output.count("Starting DSH in a throw-away home…") == 1
    rig.box.run("undo", "--yes")
    assert rig.contents() == before
