"""Our block among the user's entries."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paoding.base import yamlwrite
from paoding.base.errors import PaodingError
from paoding.generate.block import BEGIN, END, Block
from paoding.host.patchfile import PatchFile
from support.team import applied, apply, load_yaml, messages, preset_rows

ENTRIES = [
    "- id: web\n  disabled: true\n",
    "- insert:\n    - id: mcp-a\n      name: '@deepseek-ai/dsh-mcp-client'\n      config:\n        args: []\n",
    "- insert:\n  - {id: b, name: ./b.mjs, config: {args: [npm:foo, https://host.test/x,]}}\n",
    "- id: c\n  config:\n    token: !!js >-\n      (() => {\n        - throw 1\n      })()\n",
    "- id: d\n  config:\n    text: |\n      # not a comment\n      - id: preset-orchestrator\n",
    "-\n  id: e\n",
    "# 中文注释\n",
    "\n",
]
OURS = {"preset-orchestrator": "- insert:\n    - id: preset-orchestrator\n      name: paoding-team\n"}


@st.composite
def patch_files(draw):
    parts = draw(st.lists(st.sampled_from(ENTRIES), max_size=5))
    if not any(part.startswith("-") for part in parts):
        parts.insert(draw(st.integers(0, len(parts))), draw(st.sampled_from(["[]\n", "[ ]  # none\n", "[\n]\n"])))
    indent = draw(st.sampled_from(["", "  "]))
    text = "".join(indent + line for line in "".join(parts).splitlines(keepends=True))
    text = draw(st.sampled_from(["", "---\n"])) + text + draw(st.sampled_from(["", "...\n"]))
    text = text.rstrip() if draw(st.booleans()) else text
    return (draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))).encode()


def holding(data, entries):
    return Block(PatchFile.of(Path("patch.yml"), data), OURS).holding(entries, OURS)


@settings(max_examples=250)
@given(patch_files())
def test_adding_keeps_every_entry_and_removing_restores_every_byte(original):
    added = holding(original, OURS).to_bytes()
    assert load_yaml(added + b"\n") == [*load_yaml(original + b"\n"), *load_yaml(OURS["preset-orchestrator"])]
    assert b"\r\n" not in original or b"\n" not in added.replace(b"\r\n", b"")
    assert holding(added, OURS).to_bytes() == added
    assert holding(added, {}).as_valid_list().to_bytes() == original


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*ENTRIES, BEGIN + "\n", END + "\n", "[]\n", "  ", "\t", "- ", ": ", "'", "{", "&a ", "*a"])
    )
)
def test_any_file_is_either_refused_or_left_valid(parts):
    try:
        added = holding("".join(parts).encode(), OURS)
    except PaodingError as error:
        assert error.problems[0].path == "patch.yml"
    else:
        assert load_yaml(OURS["preset-orchestrator"])[0] in [entry.plain() for entry in added.entries]


TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from("\n\r \t#:\"'\\{}[]&*!|>%@`-"), max_size=30)
TEXT |= st.sampled_from(["off", "No", "null", "1e3", "0x1", "2025-01-31", "!!js 1", f"a\n{END}\nb"])
VALUES = st.recursive(
    TEXT | st.booleans() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8
)


@settings(max_examples=300)
@given(VALUES)
def test_text_is_written_as_text(value):
    written = yamlwrite.block({"key": value})
    assert load_yaml(written) == {"key": value}
    assert END not in map(str.strip, written.split("\n"))


def test_a_file_that_we_made_goes_with_us_and_an_empty_one_becomes_a_list(box):
    applied(box)
    applied(box, action="uninstall")
    assert list(box.files()) == ["dsh-paoding.config.yml"]
    box.write("cordis.patch.yml", "# only a comment\n")
    applied(box)
    applied(box, action="uninstall")
    assert box.home.patch.read_text() == "# only a comment\n[]\n"


def test_the_users_rows_inside_our_block_survive_apply_repair_and_uninstall(box):
    applied(box)
    setting, sibling = "- id: llm\n  config: {model: mine}  # keep\n", "    - id: sibling\n      name: mine\n"
    text = box.home.patch.read_text().replace(END, sibling + setting + END)
    box.home.patch.write_text(text.replace("order: 5", "order: [[ damaged"))
    assert "Repaired" in " ".join(applied(box).summary)
    applied(box, "roles_remove: [design]")
    assert "orchestrator" in preset_rows(box.home.patch)
    applied(box, action="uninstall")
    assert box.home.patch.read_text() == "- insert:\n" + sibling + setting


def test_rows_are_found_after_a_tool_has_stripped_the_markers_and_reordered_keys(box):
    applied(box)
    text = box.home.patch.read_text().replace(BEGIN + "\n", "").replace(END + "\n", "")
    name = '      name: "@deepseek-ai/dsh-agent-preset"\n'
    box.home.patch.write_text(
        text.replace(f"    - id: preset-orchestrator\n{name}", f"    - {name[6:]}      id: 'preset-orchestrator'\n")
    )
    applied(box)
    assert box.home.patch.read_text() == f"{BEGIN}\n{text}{END}\n"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace(END, ""), "block of presets is damaged"),
        (lambda text: text + text, "block of presets is damaged"),
        (lambda text: text + "- id: x\n  config: [\n", "not valid YAML"),
        (lambda text: text + "- just text\n", "must be a list of entries"),
        (lambda _text: "[{id: web, disabled: true}]\n", "Nothing can be added"),
        (lambda text: text + "- insert: [{id: preset-orchestrator, name: x}]\n", "id of one of our presets"),
    ],
)
def test_a_damaged_patch_file_is_reported_and_nothing_is_written(box, damage, cause):
    applied(box)
    box.home.patch.write_text(damage(box.home.patch.read_text()))
    box.save_config("roles_remove: [design]")
    before = box.files()
    assert cause in messages(apply(box).errors)
    assert box.files() == before


def test_an_error_names_the_line_that_the_user_sees(box):
    applied(box)
    text = box.home.patch.read_text() + "- id: x\n\tdisabled: true\n"
    box.home.patch.write_text(text)
    assert apply(box).errors[0].line == text.count("\n")


def test_symlinks_modes_and_foreign_bytes_are_kept(box):
    original = "# 备注\n".encode("gbk") + b"- id: web\n  disabled: true\n"
    real = box.write(box.root / "dotfiles/patch.yml", original)
    real.chmod(0o640)
    box.home.root.mkdir()
    box.home.patch.symlink_to(real)
    applied(box)
    assert box.home.patch.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_bytes().startswith(original + BEGIN.encode())
    applied(box, action="uninstall")
    assert real.read_bytes() == original


def test_there_is_exactly_one_block_whichever_layer_is_chosen(box):
    stock = b"# Your patch layer\n[]\n"
    profile_patch = box.write("profiles/work/cordis.patch.yml", stock)
    assert "no profile" in messages(apply(box, "profile: work", "make-default").errors)
    box.write("profiles/work/package.json", "{}")
    applied(box, "profile: Work", "make-default")
    applied(box, "profile: work\npatch_layer: profile")
    assert not box.home.patch.exists() and "orchestrator" in preset_rows(profile_patch)
    applied(box, "profile: web\npatch_layer: profile")
    assert profile_patch.read_bytes() == stock  # its default would have named a preset that it no longer has
    applied(box, "profile: web")
    assert not box.home.profile("web").patch.exists() and "orchestrator" in preset_rows(box.home.patch)


def test_a_broken_patch_in_another_profile_holds_nothing_up(box):
    box.write("profiles/tui/cordis.patch.yml", "- [\n")
    box.write("profiles/web/cordis.patch.yml", "- [\n")
    assert "not valid YAML" in messages(applied(box).warnings)
    assert "orchestrator" in preset_rows(box.home.patch)


def test_the_environment_chooses_the_layer_unless_the_config_does(box, monkeypatch):
    monkeypatch.setenv("DSH_PAODING_PATCH_LAYER", "profile")
    applied(box, "profile: web")
    assert not box.home.patch.exists() and "orchestrator" in preset_rows(box.home.profile("web").patch)
    applied(box, "patch_layer: home")
    assert "orchestrator" in preset_rows(box.home.patch)


@pytest.mark.parametrize(("link", "target"), [("a/cordis.patch.yml", "../web/cordis.patch.yml"), ("work", "web")])
@pytest.mark.parametrize("layer", ["home", "profile"])
def test_profiles_that_share_a_patch_file_through_a_link(box, link, target, layer):
    patch = box.write("profiles/web/cordis.patch.yml", "[]\n")
    (box.home.profiles_dir / link).parent.mkdir(exist_ok=True)
    (box.home.profiles_dir / link).symlink_to(target)
    applied(box, f"patch_layer: {layer}", "make-default")
    report = applied(box)
    assert report.is_default and report.files == ()
    applied(box, action="uninstall")
    assert patch.read_text() == "[]\n"


def test_an_old_hosts_own_default_comes_back_on_uninstall(box):
    box.claim_dsh_version("0.1.5")
    original = b"# mine\r\nagent-presets:\r\n  default: my-own\r\n"
    settings_file = box.write("settings.yaml", original)
    assert applied(box, action="make-default").is_default
    applied(box, action="uninstall")
    assert settings_file.read_bytes() == original


def test_an_old_hosts_other_preset_settings_stay_when_the_default_is_added(box):
    box.claim_dsh_version("0.1.5")
    settings_file = box.write("settings.yaml", "agent-presets:\n    # mine\n    other: 1\n")
    assert applied(box, action="make-default").is_default
    assert settings_file.read_text() == "agent-presets:\n    # mine\n    default: orchestrator\n    other: 1\n"
