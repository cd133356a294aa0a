"""Upgrades that should work, over both routes, both hosts and each pnpm."""

import json
import subprocess

import pytest

from paoding.base.settings import load_settings, update_settings
from paoding.plugins import rollback, snapshots
from paoding.plugins.pnpm import find_pnpm
from support import node_tools, programs
from support.programs import NEW_HOST, OLD_HOST
from support.releases import Release


def statuses(outcomes):
    return {outcome.finding.name: outcome.status if outcome.is_installed else str(outcome) for outcome in outcomes}


@pytest.mark.parametrize(("host", "pnpm"), [(NEW_HOST, "11"), (OLD_HOST, "10")])
def test_the_command_upgrades_verifies_regenerates_and_undoes(rig, host, pnpm):
    rig.use(pnpm, host).publish("a@0.1.0", "off@1.0.0")
    subprocess.run([programs.dsh(host), "plugin", "--profile", "web", "add", "a", "off"], check=True)
    manifest = rig.home.profile("web").manifest
    manifest.write_text(manifest.read_text().replace(',\n        "off"', ""))
    rig.publish("a@0.2.0")
    before = rig.contents()

    printed = rig.box.run("upgrade", "a", "--yes").stdout

    assert printed.index("plugin --profile web update a@0.2.0") < printed.index("Taking a snapshot")
    assert "upgraded from 0.1.0 to 0.2.0, and DSH starts" in printed and "Restart DSH" in printed
    assert "token=" not in printed
    assert (rig.version("a"), rig.manifest()["dependencies"]["a"]) == ("0.2.0", "^0.2.0")
    assert "off" not in rig.manifest()["dsh"]["profile"]["bundles"]
    assert rig.home.patch.exists() or any(rig.home.presets_dir.iterdir())

    patch = rig.box.write("profiles/web/cordis.patch.yml", "# mine\n[]\n")
    rig.registry.stop()
    rig.box.run("undo", "--yes")
    assert patch.read_text() == "# mine\n[]\n"
    assert rig.contents() | {patch.name: None} == before | {patch.name: None}
    assert "no upgrade to undo" in rig.box.run("undo", "--yes", expect=1).stderr


@pytest.mark.parametrize(
    ("host", "pnpm", "profile"),
    [(NEW_HOST, "10", "DESKTOP"), (NEW_HOST, "11.7", "desktop"), (NEW_HOST, "12", "web"), (OLD_HOST, "12", "web")],
)
def test_specs_that_a_plain_update_leaves_alone(rig, no_trial, host, pnpm, profile):
    rig.use(pnpm, host).publish("caret@0.1.0", "pin@1.0.0", "pre@0.2.0-rc.1", "young@1.0.0")
    repository = rig.commit(Release("cloned", "1.0.0"))
    specs = {"caret": "^0.1.0", "pin": "1.0.0", "pre": "0.2.0-rc.1", "young": "^1.0.0", "cloned": repository}
    rig.install(specs, profile, disabled=["pin"])
    rig.publish("caret@0.2.0", "pin@1.0.1", "pre@0.2.0-rc.2")
    rig.publish("young@1.1.0", age=3600)
    rig.commit(Release("cloned", "1.0.1"))
    before, bundles = rig.contents(profile), rig.manifest(profile)["dsh"]

    assert statuses(rig.upgrade(allow_young=True)) == dict.fromkeys(specs, "upgraded")

    assert [rig.version(name, profile) for name in specs] == ["0.2.0", "1.0.1", "0.2.0-rc.2", "1.1.0", "1.0.1"]
    assert (rig.manifest(profile)["dsh"], rig.manifest(profile)["dependencies"]["cloned"]) == (bundles, repository)
    assert {rig.check()[name].state for name in specs} == {"current"}
    [snapshot] = snapshots.all_snapshots(rig.home)
    rollback.undo(rig.home, snapshot)
    assert rig.contents(profile) == before


@pytest.mark.parametrize(("pnpm", "profile"), [("12", "web"), ("11", "desktop")])
def test_other_sources_upgrade_in_place(rig, no_trial, pnpm, profile):
    def release(version):
        rig.registry.files["/url.tgz"] = Release("remote", version).tarball()
        rig.box.write(rig.box.root / "packed.tgz", Release("packed", version).tarball())
        for path in (rig.box.root / "folder").glob("*"):
            path.unlink()  # pnpm may have hard-linked them
        Release("folder", version).write_to(rig.box.root / "folder")
        rig.publish(f"real@{version}")
        return [rig.commit(Release(name, version), f"v{version}") for name in ("tagged", "ranged")]

    rig.use(pnpm)
    tagged, ranged = release("1.0.0")
    specs = {"remote": f"{rig.registry.url}url.tgz", "alias": "npm:real@^1.0.0"}
    specs |= {"packed": f"file:{rig.box.root}/packed.tgz", "folder": f"file:{rig.box.root}/folder"}
    specs |= {"tagged": f"{tagged}#v1.0.0", "ranged": f"{ranged}#semver:^1.0.0"}
    rig.publish(*(f"{name}@9.0.0" for name in specs))  # strangers under the same names
    rig.install(specs, profile)
    bundles = rig.manifest(profile)["dsh"]
    assert {name: one.state for name, one in rig.check().items() if one.profile and one.state != "current"} == {
        "remote": "fixed"
    }
    release("1.1.0")

    assert statuses(rig.upgrade()) == dict.fromkeys(specs, "upgraded")
    assert {rig.version(name, profile) for name in specs} == {"1.1.0"}
    assert rig.manifest(profile)["dsh"] == bundles


def test_a_young_release_needs_its_own_confirmation(rig):
    rig.use().publish("a@1.0.0")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0", age=3600)
    before = rig.contents()
    assert "--allow-young" in rig.box.run("upgrade", "--all", "--yes", expect=1).stderr
    rig.box.run("upgrade", "--all", "--allow-young", expect=2)
    rig.box.run("upgrade", expect=2)
    rig.box.run("upgrade", "a", "--profile", "wbe", "--yes", expect=1)
    assert rig.contents() == before and [profile.name for profile in rig.home.profiles()] == ["web"]


def test_young_releases_in_a_row_do_not_jam_the_pnpm_that_desktop_bundles(rig, no_trial):
    rig.use("11.7").publish("a@1.0.0")
    rig.install({"a": "^1.0.0"}, "desktop")
    for version in ("1.1.0", "1.2.0", "1.3.0"):
        rig.publish(f"a@{version}", age=60)
        assert statuses(rig.upgrade(allow_young=True)) == {"a": "upgraded"}


def test_the_pnpm_and_store_that_built_the_profile_are_found_on_a_bare_path(rig, no_trial, monkeypatch):
    rig.use("10").publish("a@1.0.0")
    with monkeypatch.context() as terminal:
        terminal.setenv("XDG_DATA_HOME", str(rig.box.root / "数据 folder"))
        rig.install({"a": "^1.0.0"})
    rig.use("12").publish("a@1.1.0")
    update_settings(pnpm_path=str(rig.box.bin / "pnpm"))
    [refusal] = rig.upgrade()
    assert refusal.status == "refused" and "pnpm@10." in refusal.reason

    update_settings(pnpm_path="")
    usual = rig.box.root / ".nvm/versions/node/v24 中/bin"
    usual.mkdir(parents=True)
    (usual / "pnpm").symlink_to(node_tools.pnpm("10"))
    (rig.box.bin / "node").rename(usual / "node")
    assert statuses(rig.upgrade()) == {"a": "upgraded"}


def test_corepack_serves_where_there_is_no_pnpm(rig, no_trial):
    rig.use("10").publish("a@1.0.0")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0")
    (rig.box.bin / "pnpm").unlink()
    (rig.box.bin / "corepack").symlink_to(node_tools.corepack())
    version, cache = node_tools.PNPM["10"], rig.box.root / ".cache/node/corepack"
    rig.box.write(cache / "lastKnownGood.json", json.dumps({"pnpm": version}))
    record = {"locator": {"name": "pnpm", "reference": version}, "bin": {"pnpm": "./bin/pnpm.cjs"}, "hash": "sha512.0"}
    folder = rig.box.write(cache / f"v1/pnpm/{version}/.corepack", json.dumps(record)).parent
    (folder / "bin").symlink_to(node_tools.pnpm("10").resolve().parent)

    assert statuses(rig.upgrade()) == {"a": "upgraded"}
    assert "packageManager" not in rig.manifest()


def test_a_node_too_old_for_pnpm_is_passed_over(rig):
    rig.use("11", host=None).publish("a@1.1.0")
    rig.lay_out({"a": "1.0.0"})
    usual = rig.box.root / ".nvm/versions/node/v24/bin"
    usual.mkdir(parents=True)
    (rig.box.bin / "node").rename(usual / "node")
    rig.box.write(rig.box.bin / "node", "#!/bin/sh\necho ERR_UNKNOWN_BUILTIN_MODULE; exit 1\n").chmod(0o755)
    assert find_pnpm(rig.home.profile("web"), load_settings()).major == 11


def test_undo_asks_first_when_plugins_changed_since(rig, no_trial):
    rig.use().publish("a@1.0.0", "later@1.0.0")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0")
    rig.upgrade()
    rig.publish("a@1.2.0", behaviour="no-bundle")
    assert [outcome.status for outcome in rig.upgrade()] == ["restored"]  # which must not cost the earlier way back
    rig.pnpm("web", "add", "later")

    assert "later" in rig.box.run("undo", "--yes", expect=1).stderr
    assert rig.version("a") == "1.1.0"
    rig.box.run("undo", "--yes", "--force")
    assert (rig.version("a"), list(rig.manifest()["dependencies"])) == ("1.0.0", ["a"])


def test_undo_asks_first_when_the_manifest_was_edited_since(rig, no_trial):
    rig.use().publish("a@1.0.0")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0")
    rig.upgrade()
    manifest = rig.home.profile("web").manifest
    manifest.write_text(manifest.read_text().replace("{", '{"scripts": {"mine": "true"},', 1))
    assert "package.json" in rig.box.run("undo", "--yes", expect=1).stderr
    assert "mine" in manifest.read_text()


def test_uninstall_takes_finished_snapshots_and_leaves_the_plugins(rig, no_trial):
    rig.use().publish("a@1.0.0")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0")
    rig.upgrade()
    assert any((rig.home.own_dir / "snapshots").iterdir())
    rig.box.run("uninstall", "--yes")
    assert not rig.home.own_dir.exists() and rig.version("a") == "1.1.0"
