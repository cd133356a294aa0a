import re

import pytest

from paoding.base import autostart, places
from support.team import applied, composition


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_the_first_apply_writes_a_starter_whose_every_example_is_valid(box, language):
    box.run("settings", "language", language)
    assert box.json("status")["state"] == "stale"
    assert "+profile: web" in box.run("apply", "--dry-run").stdout
    assert not box.home.root.exists()
    box.run("apply")
    assert box.json("status")["state"] == "ok"
    box.save_config(re.sub(r"(?m)^#(?=[a-z]|  )", "", box.home.config.read_text()))
    box.run("apply")
    first, _second = (preset for preset in box.json("status")["presets"] if preset["kind"] == "team")
    assert "reviewer" in first["roles"]


def test_a_dry_run_prints_the_diff_and_an_idle_apply_touches_nothing(box):
    applied(box, "roles: {design: {persona: Old}}")
    touched = {path: path.stat().st_mtime_ns for path in box.home.root.rglob("*")}
    assert "nothing to change" in box.run("apply").stdout
    assert {path: path.stat().st_mtime_ns for path in box.home.root.rglob("*")} == touched
    box.save_config("roles: {design: {persona: New}}")
    before = box.files()
    diff = box.run("apply", "--dry-run").stdout
    assert "-            config: {prefix: Old}\n+            config: {prefix: New}\n" in diff
    assert box.files() == before


def test_a_broken_config_gives_every_error_and_keeps_the_presets(box):
    applied(box)
    box.save_config("roles_remove: design\nroles:\n  critic: {}\n")
    before = box.files()
    result = box.run("apply", expect=1)
    assert f"{box.home.config}:1: " in result.stderr and f"{box.home.config}:3: " in result.stderr
    assert box.files() == before
    assert [error["line"] for error in box.json("status", expect=1)["errors"]] == [1, 3]


def test_a_refusal_comes_with_the_misspelling_that_caused_it(box):
    box.save_config("roles: {critic: {tool: [read]}}")
    assert 'Did you mean "tools"?' in box.run("apply", expect=1).stderr


def test_a_deleted_config_can_be_restored_or_reset(box):
    applied(box, "roles_remove: [design]")
    box.home.config.unlink()
    assert "paoding restore" in box.run("apply", expect=1).stdout
    box.run("restore")
    assert box.home.config.read_text() == "roles_remove: [design]"
    box.save_config("roles: [ my half-written idea")
    box.run("reset", "--yes")
    assert "delegation-design" in composition(box)
    assert [one["applied"] for one in box.json("history")["history"]] == [True, False, True]


def test_the_config_can_live_elsewhere(box):
    box.env["DSH_PAODING_CONFIG"] = str(box.write(box.root / "我的 team.yml", "roles_remove: [design]"))
    box.run("apply")
    assert "delegation-design" not in composition(box) and not box.home.config.exists()


def test_uninstall_stops_the_start_at_login_only_for_its_own_home(box):
    other = str(box.root / '别的 "home" 100% \\ $x')
    box.env["DSH_HOME"] = other
    box.run("settings", "start_at_login", "on")
    box.env["DSH_HOME"] = str(box.home.root)
    box.run("uninstall", "--yes")
    assert autostart.is_enabled()
    box.env["DSH_HOME"] = other
    assert "no longer starts" in box.run("uninstall", "--yes").stdout and not autostart.is_enabled()


def test_a_damaged_cache_never_reaches_the_presets(box):
    box.run("apply")
    before, cached = box.files(), places.cache_dir() / "yaml/team.yml.json"
    assert b'"grep"' in cached.read_bytes()
    cached.write_bytes(cached.read_bytes().replace(b'"grep"', b'"write"'))
    assert "nothing to change" in box.run("apply").stdout and box.files() == before


def test_bad_usage_exits_2(box):
    applied(box)
    box.run("frobnicate", expect=2)
    box.run("uninstall", expect=2)
    assert box.home.patch.exists()
