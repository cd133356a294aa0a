"""Templates, named teams, import, export and diffs, from the command line."""

import pytest

from paoding.base.errors import PaodingError
from paoding.service.editing import import_request
from paoding.team.named import NamedTeams

CONFIG = "# Ours.\nprofile: web\nroles:\n  reviewer: {tools: [read]}\nworkspaces:\n  /srv/shop: {}  # stays\n"


def test_named_teams_switch_the_global_team_and_nothing_else(box):
    box.save_config(CONFIG)
    box.run("team", "save", "日常 Work")
    assert "+roles_remove: [design, search_external]" in box.run("template", "lite", "--dry-run").stdout
    assert box.home.config.read_text() == CONFIG
    box.run("template", "lite")
    assert box.json("team") == {"teams": [{"name": "日常 Work", "in_use": False}]}
    box.run("team", "save", "日常 work", expect=2)  # it would replace the first

    assert "Added role design" in box.run("team", "use", "日常 WORK").stdout
    assert box.home.config.read_text() == CONFIG
    assert box.run("team", "list").stdout == "* 日常 Work\n"
    assert "-roles_remove: [design, search_external]" in box.json("history", "3")["diff"]
    assert "no config number 9" in box.run("history", "9", expect=1).stderr

    box.run("team", "delete", "日常 Work", "--yes")
    assert "no named team" in box.run("team", "use", "日常 Work", expect=1).stderr


def test_export_and_import_carry_the_exact_bytes(box):
    original, file = CONFIG.replace("\n", "\r\n").encode("utf-16"), box.root / "team.yml"
    box.save_config(original)
    box.run("export", file)
    assert "config itself" in box.run("export", box.home.config, "--yes", expect=1).stderr
    box.save_config("profile: web\n")
    box.run("import", file)
    assert box.home.config.read_bytes() == original


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        ("", "empty"),
        ("roles: [a\n", "other.yml:1"),
        ("- a\n", "mapping"),
        ("name: something else\n", "no team settings"),
        ("roles: {idle: {name: x}}\n", "other.yml:1: Role"),
        ("#" * 3_000_000, "size limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_is_no_config_is_not_imported(box, content, cause):
    if content is not None:
        box.write(box.root / "other.yml", content)
    with pytest.raises(PaodingError, match=cause):
        import_request(box.home, box.root / "other.yml")


@pytest.mark.parametrize("name", ["", "../up", "a/b", "a\\b", ".hidden", "CON", "two\nlines", "x" * 61])
def test_a_name_that_is_no_file_name_is_refused(box, name):
    with pytest.raises(PaodingError, match="1 to 60 characters"):
        NamedTeams(box.home.root).save(name, {})
    assert not box.home.root.exists()
