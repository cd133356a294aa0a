"""One home through upgrades, downgrades, retirement and uninstall, with real hosts booted on it."""

import subprocess

import pytest

from support import programs
from support.host import RpcError, running_host
from support.model import Call, delegate
from support.programs import HOSTS, NEW_HOST, OLD_HOST
from support.waiting import wait_for

USERS_PATCH = b"# mine\r\n[]\r\n"


def assert_team_works(host, preset=None):
    assert host.open(preset) == (preset or "orchestrator")
    main, *others = host.turn(delegate("implement"))
    assert "write" not in main.tools
    assert "write" in next(request for request in others if request.by == "child").tools


def test_upgrade_and_downgrade_carry_every_preset_and_the_default(box):
    box.save_config("workspaces: {/srv/shop: {roles_remove: [design]}}\n")
    box.write("cordis.patch.yml", USERS_PATCH)
    box.install_dsh(OLD_HOST)
    box.run("make-default")
    assert box.home.patch.read_bytes() == USERS_PATCH
    for version in (NEW_HOST, OLD_HOST):
        box.install_dsh(version)
        assert "Made the presets for DSH" in box.run("apply").stdout
        with running_host(version, box.home.root) as host:
            assert_team_works(host)
            assert_team_works(host, "orchestrator-shop")
    assert box.home.patch.read_bytes() == USERS_PATCH


def test_output_made_with_no_dsh_installed_serves_both_hosts(box):
    """The old host here stands for a downgrade that happened while nothing was watching."""
    box.save_config("roles: {design: {start_mode: fork}}\n")
    assert "No DSH was found" in box.run("apply").stderr
    for version in HOSTS:
        with running_host(version, box.home.root) as host:
            assert_team_works(host, "orchestrator")
            assert not [line for line in host.log if "paoding" in line or "orchestrator" in line]


def test_rows_for_another_generation_and_profiles_without_presets_still_boot(box):
    box.claim_dsh_version("0.2.0")
    box.run("apply")
    with running_host(NEW_HOST, box.home.root) as host:
        assert host.open() == "standard"
    sdk = [programs.dsh(NEW_HOST), "--profile", "sdk"]
    booted = subprocess.run(sdk, env=box.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert booted.returncode == 0
    assert "preset" not in booted.stderr


def test_desktop_and_the_command_line_each_get_rows_for_their_own_host(box, monkeypatch):
    from paoding.service.operations import perform
    from paoding.service.report import Request

    box.install_dsh(NEW_HOST)
    bundled = box.claim_dsh_version("0.2.0", box.root / "Desktop.app" / "dsh")
    monkeypatch.setattr("paoding.host.programs.desktop_launcher_places", lambda: [bundled])
    assert [host.version for host in perform(box.home, Request()).report.hosts] == ["0.2.1-rc.2", "0.2.0"]
    desktops_rows = box.home.patch.read_text().partition("paoding-desktop-preset-orchestrator")[2]
    assert "[[paoding-role:implement]]" in desktops_rows and "agentPreset" not in desktops_rows
    with running_host(NEW_HOST, box.home.root) as host:
        assert_team_works(host, "orchestrator")


@pytest.mark.parametrize("version", HOSTS)
def test_what_left_the_config_resumes_until_it_is_pruned(box, version):
    box.install_dsh(version)
    critic = "roles: {critic: {tools: [read], start_mode: fork, background_mode: continuable}}"
    box.save_config(f"{critic}\nworkspaces: {{/srv/shop: {{roles: {{implement: {{name: Builder}}}}}}}}\n")
    box.run("apply")
    with running_host(version, box.home.root, workspace=box.root / "work") as host:
        assert_team_works(host, "orchestrator-shop")
        on_workspace = host.model.main_session
        host.open("orchestrator")
        child = next(request for request in host.turn(delegate("critic")) if request.by == "child").session
        with_fork = host.model.main_session

    box.save_config("profile: web\n")
    assert "Retired" in box.run("apply").stdout
    with running_host(version, box.home.root, workspace=box.root / "work") as host:
        assert "Retired" in host.presets()["orchestrator-shop"]["name"]
        host.model.main_session = on_workspace
        assert "Builder" in next(r for r in host.turn(delegate("implement")) if r.by == "child").system

        host.model.main_session = with_fork
        shell = Call("bash", {"command": "touch escaped", "description": "x"}, "child")
        requests = host.turn(Call("send_message", {"agent_id": child, "message": "go on"}), shell)
        assert next(request for request in requests if request.by == "child").tools == set()
        assert shell.failed and not (host.workspace / "escaped").exists()

        box.run("prune", "--yes")
        wait_for(lambda: "orchestrator-shop" not in host.presets(), "the host to reload")
        with pytest.raises(RpcError):
            host.open("orchestrator-shop")


@pytest.mark.parametrize("version", HOSTS)
def test_after_uninstall_dsh_starts_conversations_although_the_team_was_its_default(box, version):
    box.install_dsh(version)
    box.save_config("profile: web\n")
    box.write("cordis.patch.yml", USERS_PATCH)
    before = box.files()
    box.run("make-default")
    assert box.json("status")["is_default"]
    box.run("uninstall", "--yes")
    assert box.files() == before
    with running_host(version, box.home.root) as host:
        assert host.open() == "standard"
        assert "write" in host.turn()[0].tools


def test_settings_that_dsh_saves_between_our_markers_survive(box):
    box.install_dsh(NEW_HOST)
    box.save_config("patch_layer: profile\n")
    box.run("make-default")
    patch = box.home.profile("web").patch
    with running_host(NEW_HOST, box.home.root) as host:
        assert_team_works(host)
        choice = {"sessionId": host.model.main_session, "provider": "deepseek-official", "model": "deepseek-v4-pro"}
        host.rpc("session/selectModel", request=choice)
        wait_for(lambda: "agent-default-model" in patch.read_text(), "DSH to save the setting")
    assert box.json("apply")["files"] == []  # it reformatted our rows, which is no damage
    box.save_config("patch_layer: profile\nroles_remove: [design]\n")
    box.run("apply")
    box.run("uninstall", "--yes")
    assert "orchestrator" not in patch.read_text()
    with running_host(NEW_HOST, box.home.root) as host:
        assert host.open() == "standard"
        assert host.turn()[0].model == "deepseek-v4-pro"
