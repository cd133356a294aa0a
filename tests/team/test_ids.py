"""Saved conversations resume by preset id, so an id must last."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paoding.generate.ids import next_roster
from paoding.generate.roster import Member, Roster, TeamPreset
from support.team import applied, apply, by_id, composition, messages, preset_rows


def team_ids(report):
    return {team.workspace: team.id for team in report.teams}


def role_preset(box, team, role):
    return by_id(preset_rows(box.home.patch)[team]["plugins"])[f"delegation-{role}"]["agentPreset"]


def test_first_ids_are_those_of_the_npm_plugin(box):
    report = applied(box, (Path(__file__).parent / "configs/09-workspaces.yml").read_bytes())
    slugs = ["", "-my-shop-v2", "-app-70aa44", "-app-02ab8c", "-ws-758c19", "-ws-a8a816"]
    assert [team.id for team in report.teams] == [f"orchestrator{slug}" for slug in slugs]
    assert report.teams[4].name == "编排模式 (Orchestrator)·项目"


def test_an_id_survives_a_namesake_a_trailing_slash_and_an_absence(box):
    applied(box, "workspaces: {/srv/a/app: {}}")
    ids = team_ids(applied(box, "workspaces: {/srv/b/app: {}, /srv/a/app/: {}}"))
    assert ids == {None: "orchestrator", "/srv/a/app/": "orchestrator-app", "/srv/b/app": "orchestrator-app-02ab8c"}
    assert team_ids(applied(box, "workspaces: {/srv/c/app: {}}"))["/srv/c/app"] not in ids.values()
    assert team_ids(applied(box, "workspaces: {/srv/a/app: {}}"))["/srv/a/app"] == "orchestrator-app"


def test_identical_roles_share_a_preset_and_different_ones_do_not(box):
    tuned = "{roles: {design: {tools: [read]}, implement: {model: other}}}"
    applied(box, f"workspaces: {{/srv/a: {tuned}, /srv/b: {tuned}, /srv/c: {{}}}}")
    assert len(preset_rows(box.home.patch)) == 4 + 4 + 1
    assert role_preset(box, "orchestrator-b", "design") == role_preset(box, "orchestrator-a", "design")
    assert role_preset(box, "orchestrator-c", "design") == "paoding-role-design"


def test_editing_a_role_changes_only_its_own_row(box):
    applied(box, "roles: {design: {persona: One}}")
    before = box.home.patch.read_text().splitlines()
    applied(box, "roles: {design: {persona: Two}}")
    after = box.home.patch.read_text().splitlines()
    assert [new.strip() for old, new in zip(before, after, strict=True) if old != new] == ["config: {prefix: Two}"]


def test_prune_resets_the_default_and_deletes_only_what_is_retired(box):
    applied(box, "roles: {critic: {tools: [read]}}\nworkspaces: {/srv/a: {}}")
    settings_patch = (
        "- id: agent-preset-registry\n  config:\n    default: standard\n    selectedDefault: orchestrator-a\n"
    )
    patch = box.write("profiles/web/cordis.patch.yml", settings_patch)
    notes = box.write(".agent-presets/orchestrator-a/notes.txt", "mine")
    assert {preset.id for preset in applied(box, "profile: web").retired} == {"orchestrator-a", "paoding-role-critic"}
    assert patch.read_text() == settings_patch
    assert "still in use" in messages(apply(box, action="prune", presets=("orchestrator",)).errors)
    box.run("prune", expect=2)
    box.run("prune", "--yes")
    assert len(preset_rows(box.home.patch)) == 5
    assert patch.read_text() == settings_patch.replace("orchestrator-a", "standard")
    assert list(notes.parent.iterdir()) == [notes]


@pytest.mark.parametrize("damage", [None, b"{", b"\xff"])
def test_presets_stay_resumable_when_the_record_of_them_is_lost(box, damage):
    applied(box, "workspaces: {/srv/a: {}, /srv/b: {main_agent_remove: [bash]}}")
    record = box.home.own_dir / "presets.json"
    record.write_bytes(damage) if damage else record.unlink()
    report = applied(box, "workspaces: {/srv/a: {}}")
    assert team_ids(report)["/srv/a"] == "orchestrator-a"
    assert [preset.id for preset in report.retired] == ["orchestrator-b"]
    assert "bash" not in composition(box, "orchestrator-b")["paoding-team"]["main"]["allow"]


def test_ids_come_back_the_same_after_an_uninstall(box):
    applied(box, "workspaces: {/srv/a/app: {}}")
    before = team_ids(applied(box, "workspaces: {/srv/a/app: {}, /srv/b/app: {}}"))
    applied(box, action="uninstall")
    assert team_ids(applied(box)) == before


def test_prune_changes_nothing_until_it_is_confirmed(box):
    applied(box, "workspaces: {/srv/a: {}}")
    box.save_config("profile: web")
    before = box.files()
    assert "orchestrator-a" in box.run("prune", expect=2).stdout
    assert box.files() == before
    box.run("prune", "--yes")
    assert "orchestrator-a" not in preset_rows(box.home.patch)


def test_a_record_from_a_newer_version_is_left_alone(box):
    box.write("paoding-desktop/presets.json", '{"format": 99}')
    assert "newer Paoding Desktop" in messages(apply(box).errors)
    assert list(box.files()) == ["paoding-desktop/presets.json"]


def test_the_users_own_presets_are_never_taken(box):
    mine = {
        ".agent-presets/orchestrator-a/agent.cordis.yml": b"[]\n",
        ".agent-presets/orchestrator-x/agent.cordis.yml": b"[]\n",
        "cordis.patch.yml": b"- insert:\n    - id: preset-orchestrator-b\n      name: mine\n",
    }
    for path, data in mine.items():
        box.write(path, data)
    ids = team_ids(applied(box, "workspaces: {/srv/a: {}, /srv/b: {}}"))
    assert not {"orchestrator-a", "orchestrator-b"} & set(ids.values())
    applied(box, action="uninstall")
    assert box.files() == mine | {"dsh-paoding.config.yml": box.home.config.read_bytes()}
    box.write(".agent-presets/orchestrator/agent.cordis.yml", "[]\n")
    assert "preset of your own" in messages(apply(box).errors)


ROLES = st.dictionaries(st.sampled_from(["a", "a--x", "b"]), st.sampled_from(["one", "two", "three"]))
TEAMS = st.dictionaries(st.sampled_from(["orchestrator", "orchestrator-x", "orchestrator-y"]), ROLES)


@settings(max_examples=150)
@given(st.lists(TEAMS, max_size=6))
def test_through_any_edits_no_id_is_lost_and_each_member_gets_exactly_its_role(saves):
    roster = Roster()
    for save in saves:
        live = [
            TeamPreset(team, team, "", (), tuple(Member(role, role, text, ()) for role, text in roles.items()))
            for team, roles in save.items()
        ]
        earlier, roster = roster, next_roster(live, roster)
        assert earlier.ids <= roster.ids
        assert next_roster(live, roster) == roster
        presets = {preset.id: preset for preset in roster.roles}
        for team in roster.teams:
            assert all((presets[m.preset].role, presets[m.preset].persona) == (m.role, m.persona) for m in team.members)
        in_use = [(preset.role, preset.persona) for preset in roster.roles if not preset.retired]
        assert len(in_use) == len(set(in_use))
