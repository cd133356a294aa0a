"""Which output each host version gets, and how the version is learned."""

import pytest

from support.programs import NEW_HOST
from support.team import applied, by_id, composition, messages, preset_rows


@pytest.mark.parametrize(
    ("version", "shape", "workflow"),
    [
        ("0.1.5-rc.1", "directories", "worker-thread"),
        ("0.1.6-alpha.1.20260916.1", "directories", "ptc"),
        ("0.1.7-rc.1", "inline", "ptc"),
        ("v0.2.0", "inline", "ptc"),
        ("0.2.1-alpha.9", "inline", "ptc"),
        ("0.2.1-rc.1", "inline", "ptc"),
        ("0.2.1-rc.10", "presets", "ptc"),
        ("0.2.2-alpha.1", "presets", "ptc"),
    ],
)
def test_each_version_gets_its_shape(box, version, shape, workflow):
    box.claim_dsh_version(version)
    report = applied(box, "main_agent_extra: [workflow]")
    assert ("does not know DSH" in messages(report.warnings)) == version.startswith("0.2.2")
    assert box.home.patch.exists() == (shape != "directories")
    rows = composition(box) if shape == "directories" else by_id(preset_rows(box.home.patch)["orchestrator"]["plugins"])
    assert [row for row in by_id(rows["delegation"]) if row.startswith("workflow-")] == [f"workflow-{workflow}"]
    keys = rows["delegation-design"].keys() - {"provider", "toolName"}
    assert keys == ({"agentPreset"} if shape == "presets" else {"persona", "backgroundMode"})


def test_presets_derive_from_the_hosts_own_standard_and_dsh_is_asked_once(box, monkeypatch):
    box.install_dsh(NEW_HOST)
    applied(box)
    assert not box.home.profiles_dir.exists()  # the dump ran in a throw-away home
    planning = by_id(preset_rows(box.home.patch)["orchestrator"]["plugins"])["planning"]
    assert planning != composition(box)["planning"]  # the directory has our own base rows
    monkeypatch.setattr("subprocess.Popen", None)
    assert applied(box, "roles_remove: [design]").files


def test_a_dsh_that_stops_answering_is_reported_and_keeps_its_presets(box):
    box.claim_dsh_version("0.2.0")
    applied(box)
    box.claim_dsh_version("segmentation fault")
    report = applied(box)
    assert "version is unknown" in messages(report.warnings)
    assert (report.hosts[0].version, report.files) == ("0.2.0", ())


def test_an_upgrade_behind_a_wrapper_script_is_noticed(box):
    real = box.claim_dsh_version("0.2.0", box.root / "opt" / "the dsh")
    box.write(box.bin / "dsh", f'#!/bin/sh\nexec "{real}" "$@"\n').chmod(0o755)
    applied(box)
    box.claim_dsh_version("0.1.6", real)
    assert applied(box).hosts[0].version == "0.1.6"


def test_a_new_host_gets_the_last_good_team_even_while_the_config_is_broken(box):
    box.claim_dsh_version("0.1.5")
    applied(box, "workspaces: {/srv/a: {}}")
    box.save_config("roles: [")
    box.claim_dsh_version("0.2.1")
    box.run("apply", expect=1)
    assert "orchestrator-a" in preset_rows(box.home.patch)
