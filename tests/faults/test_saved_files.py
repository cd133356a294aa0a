"""Files as Windows and editors save them, in a home whose path has Chinese and spaces in it."""

import json

import pytest

from paoding.base.errors import PaodingError
from paoding.host.skills import parse_skill
from paoding.plugins.inventory import installed_plugins
from support.sandbox import Sandbox
from support.team import applied, apply, composition, messages, preset_rows

CONFIG = "main_agent_display_name: 庖丁\nmain_agent_skills_inline: [tone]\nroles:\n  design:\n    tools: [read]\n"
SKILL = "---\nname: tone\ndescription: 语气\n---\nBe\nbrief.\n"
PATCH = "# 我的\n- id: web\n  disabled: true\n"
MANIFEST = json.dumps({"dependencies": {"a": "1.0.0"}, "dsh": {"profile": {"bundles": ["dsh-paoding"]}}}, indent="\t")
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


@pytest.fixture
def user(tmp_path):
    return Sandbox(tmp_path / "张 三 (R&D) #1 100%")


@pytest.mark.parametrize("style", SAVED)
def test_every_file_gives_what_a_clean_one_does(user, style):
    def outcome(save):
        user.write("skills/tone/SKILL.md", save(SKILL))
        user.write("profiles/web/package.json", save(MANIFEST))
        report = applied(user, save(CONFIG))
        specs = {name: plugin.spec for name, plugin in installed_plugins(user.home.profile("web")).items()}
        return composition(user), preset_rows(user.home.patch), report.npm_plugin_profiles, specs

    clean = outcome(str.encode)
    assert "语气\nBe\nbrief." in clean[0]["persona"]["prefix"]
    assert outcome(SAVED[style]) == clean


@pytest.mark.parametrize("style", SAVED)
def test_a_patch_file_comes_back_byte_for_byte(user, style):
    patch = user.write("cordis.patch.yml", SAVED[style](PATCH))
    report = apply(user, "profile: web")
    if style.startswith("utf-16"):  # DSH cannot read it either
        assert "UTF-8" in messages(report.errors)
    else:
        assert "orchestrator" in preset_rows(patch)
        applied(user, action="uninstall")
    assert patch.read_bytes() == SAVED[style](PATCH)


def test_a_patch_file_that_only_ends_its_document_is_left_a_list(box):
    patch = box.write("cordis.patch.yml", "# nothing yet\n...\n")
    applied(box)
    applied(box, action="uninstall")
    assert patch.read_text() == "# nothing yet\n[]\n...\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("profile：web\n\n# roles\nroles: {}\n", 1),
        ("profile: web\nroles:\n  design:\n    model:\u00a0x\n    tools: [read]\n", 4),
        ("profile: web\nroles:\n\u3000design:\n\u3000\u3000tools: [read]\n", 3),
        ("roles:\n  design:\n  \u00a0\u00a0tools: [read]\n", 3),
    ],
)
def test_punctuation_from_a_chinese_keyboard_or_a_web_page_is_named(box, text, line):
    assert f"{line}: This line has a full-width colon" in messages(apply(box, text).errors)


def test_a_skill_keeps_a_description_that_lacks_its_quotes(box):
    skill = parse_skill("a", box.root, b"---\ndescription: Use when: asked\n---\nBody")
    assert (skill.description, skill.body) == ("Use when: asked", "Body")
    with pytest.raises(PaodingError, match="not UTF-8"):
        parse_skill("a", box.root, SKILL.encode("gbk"))
