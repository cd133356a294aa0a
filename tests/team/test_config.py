"""What each kind of config, good and bad, turns into."""

from pathlib import Path

import pytest

from paoding.base.errors import PaodingError
from paoding.team.parse import parse_config
from support import mcp_server
from support.team import applied, apply, composition, messages, preset_rows, role_tools

SAMPLES = Path(__file__).parent / "configs"
REFUSED = {
    "12": [(6, "main_agent_remove must be a list"), (8, "roles_remove must be a list"), (14, "roles.design must hold")],
    "14": [(3, "over the limit of 60")],
    "16": [(2, "reserved name")],
    "17": [(2, '"translator" has no tools')],
    "18": [(3, "leaves the main agent no tools")],
    "19": [(1, "empty")],
    "20": [(2, "already set on line 1")],
}


def sample(number):
    return next(SAMPLES.glob(f"{number}-*.yml")).read_bytes()


def parse(text):
    return parse_config(text if isinstance(text, bytes) else text.encode(), Path("config.yml"))


def refusal(text):
    with pytest.raises(PaodingError) as caught:
        parse(text)
    return messages(caught.value.problems)


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.stem)
def test_each_sample_is_applied_or_refused_by_line(box, path):
    report, expected = apply(box, path.read_bytes()), REFUSED.get(path.name[:2], [])
    assert [problem.line for problem in report.errors] == [line for line, _cause in expected]
    assert all(cause in problem.message for problem, (_line, cause) in zip(report.errors, expected, strict=True))
    assert bool(report.files) == (not expected)
    assert apply(box).files == ()


def test_overrides_names_and_personas(box):
    report = applied(box, sample("03"))
    rows = composition(box)
    assert report.teams[0].name == "Team: Blue"
    assert rows["delegation-design"]["persona"].endswith(
        "\n\n# This line is persona text, not a comment.\n  Keep this indent."
    )
    assert [role.get("label") for role in rows["paoding-team"]["delegates"]] == ["Scout", "画师", None, None]
    assert 'Did you mean "read"?' in messages(report.warnings)


def test_models_and_modes(box):
    warnings = messages(applied(box, sample("04")).warnings)
    rows = composition(box)
    assert "agentOptions" not in rows["delegation-search_external"] | rows["delegation-implement"]
    assert rows["delegation-design"]["agentOptions"] == {"provider": "route-a", "model": "small-1"}
    assert (rows["delegation-implement"]["provider"], rows["delegation-implement"]["backgroundMode"]) == (
        "fork",
        "continuable",
    )
    assert "4: provider is ignored" in warnings and "12: A fork runs on the main agent's model" in warnings


def test_custom_roles_are_routed_to(box):
    applied(box, sample("06"))
    persona = composition(box)["persona"]["prefix"]
    assert "- release_notes: Draft release notes\n- sql-check: " in persona
    assert "Available skills: charts, tone." in composition(box)["delegation-release_notes"]["persona"]


def test_an_absent_main_agent_extra_means_none(box):
    box.write("cordis.patch.yml", mcp_server.row("codegraph"))
    applied(box, sample("02"))
    assert not [tool for tool in composition(box)["paoding-team"]["main"]["allow"] if "mcp" in tool]


def test_a_wildcard_removes_what_it_matches(box):
    applied(box, "main_agent_extra: ['mcp__db__*']\nmain_agent_remove: ['mcp__db__drop_*', 'job_*']")
    rule = composition(box)["paoding-team"]["main"]
    assert "job_list" not in rule["allow"] and "mcp__db__drop_*" in rule["deny"]


def test_a_tab_inside_a_value_is_kept():
    text = "main_agent_display_name: a\tb\nmain_agent_persona_extra: |\n  c\td\n  \te\n  \t# f\n"
    team = parse(text).teams[0]
    assert (team.display_name, team.persona_extra) == ("a\tb", "c\td\n\te\n\t# f\n")


def test_the_default_addendum_comes_only_with_codegraph(box):
    for config, expected in (
        ("main_agent_extra: []", False),
        ("main_agent_extra: ['mcp__code*']", True),
        (sample("07"), False),
    ):
        applied(box, config)
        assert ("projectPath" in composition(box)["persona"]["prefix"]) == expected


def test_yaml_1_2_scalars():
    team = parse(sample("13") + b"    reasoning_effort: off\n").teams[0]
    design, implement = team.roles[1:3]
    assert (team.display_name, design.name, design.model) == ("no", "on", "2025-01-31")
    assert (implement.model, implement.reasoning_effort) == (None, "off")


def test_either_shell_name_means_the_shell_of_this_system(box):
    applied(box, "main_agent_remove: [pwsh]\nroles: {ops: {tools: [bash]}}")
    assert role_tools(box, "ops") == ["bash", "pwsh"]
    assert not {"bash", "pwsh"} & set(composition(box)["paoding-team"]["main"]["allow"])


def test_compaction_settings_are_kept_on_every_host(box):
    applied(box, "profile: web")
    on_rows = {row["id"]: row.get("config") for row in preset_rows(box.home.patch)["orchestrator"]["plugins"]}
    for rows in (composition(box), on_rows):
        assert rows["compaction"][0]["config"] == {"thresholdRatio": 0.45, "maxTokens": 8192}


CLEAN = """\
main_agent_display_name: 团队
roles:
  implement:
    start_mode: fork
    persona: |
      One
      Two
    tools: [read]
"""


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        f"---\n{CLEAN}...\n",
        CLEAN.replace("fork\n", "fork\t# why\n\t\n").replace("tools: ", "tools:\t").replace("[read]", "[read]\t"),
        CLEAN.replace("roles", "Roles")
        .replace("implement", "Implement")
        .replace("fork", "FORK")
        .replace("read", "Read"),
        CLEAN.replace("start_mode", "start-mode"),
        CLEAN.replace("    start_mode: fork\n", "    <<: {start_mode: fork}\n"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_team(saved):
    assert parse(saved) == parse(CLEAN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("roles:\n\timplement: {}\n", "2: YAML does not allow a tab"),
        (CLEAN.encode("gbk"), "1: The text is not UTF-8"),
        ("roles:\n  design:\n    tools: [read\n\nprofile: web\n", "3: This is not valid YAML"),
        ("profile: web\nroles:\n  design:\n    tools:\n", '4: Role "design" has no tools'),
        ("roles:\n  design:\n    tools: read\n", "3: tools must be a list"),
        ("roles: [design]\n", "1: roles must hold"),
        ("main_agent_remove:\n  - bash: true\n", "2: Each item"),
        ("roles:\n  design: {}\n  Design: {}\n", '3: "Design" is already set on line 2'),
        ("roles:\n  write: {tools: [read]}\n", "reserved"),
        ("roles:\n  search-external: {tools: [read]}\n", 'Did you mean "search_external"?'),
        ("roles:\n  implment: {model: x}\n", 'Did you mean "implement"?'),
        ("roles:\n  my role: {tools: [read]}\n", "needs a key of up to 64"),
        ("main_agent_display_name: |\n  a\n  b\n", "single line"),
        ("main_agent_persona_extra: {{ x }}\n", "Put this value in quotes"),
        ("main_agent_persona_extra: !important\n", "reads as a YAML tag"),
        ("- a\n", "must be a mapping"),
        ("roles:\n  design:\n    model：x\n", "3: This line has a full-width colon"),
        ("roles:\n  design:\n    model:x\n", "3: Put a space after"),
    ],
)
def test_refusals_name_the_line_and_the_cause(text, expected):
    assert expected in refusal(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("main_agent_extras: [write]", 'Did you mean "main_agent_extra"?'),
        ("roles: {design: {start_mode: frok}}", 'Did you mean "fork"?'),
        ("roles: {design: {reasoning_effort: medium}}", "must be one of off, low, high, max"),
        ("roles: {design: {background_mode: one-shot}}", "ignores background_mode"),
        ("roles: {design: {persona: ' '}}", "blank"),
        ("roles: {design: {tools: [read, implement]}}", "cannot delegate"),
        ("roles: {design: {tools: [grep]}}\nskills: {tone: [design]}", "cannot open its skills"),
        ("roles: {design: {tools: [mcp__a__b，grep]}}", "plain comma"),
        ("main_agent_remove: [bash、grep]", "plain comma"),
        ("main_agent_name: Boss", "no longer used"),
        ("profile: ../x", '"web" is used'),
        ("workspaces: [/srv/a]", "workspaces is ignored"),
        ("workspaces: {/srv/a: {}, /srv/a/: {}}", "same folder"),
        ("main_agent_skills: [../secret]", "was not found"),
    ],
)
def test_nothing_is_ignored_in_silence(box, text, expected):
    assert expected in messages(applied(box, text).warnings)


def test_a_server_that_a_later_layer_switches_off_is_reported(box):
    box.write("profiles/web/cordis.patch.yml", mcp_server.row("docs"))
    assert "MCP server" not in messages(applied(box, "main_agent_extra: [mcp__docs__lookup]").warnings)
    box.write("cordis.patch.yml", "- {id: mcp-docs, disabled: true}\n")
    assert '1: No patch file enables an MCP server "docs"' in messages(applied(box).warnings)


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#" * 2_200_000, "size limit of 2 MB"),
        ("a: " + "[" * 100_000, "limit of 50 levels"),
        ("a: &a [*a]", "limit of 50 levels"),
        (LAUGHS, "aliases expanded"),
        ("workspaces:\n" + "".join(f"  /srv/{n}: {{}}\n" for n in range(200)), "limit of 200"),
        (
            "workspaces:\n" + "".join(f"  /srv/{n}: {{roles: {{design: {{name: d{n}}}}}}}\n" for n in range(100)),
            "limit of 200",
        ),
    ],
    ids=["size", "nesting", "cycle", "aliases", "workspaces", "role-presets"],
)
def test_limits_are_refused_by_name(box, text, expected):
    report = apply(box, text)
    assert expected in messages(report.errors)
    assert list(box.files()) == ["dsh-paoding.config.yml"]


def test_skills_are_found_as_the_host_finds_them(box):
    project = box.root / "project"
    front = (
        "\ufeff---\r\nmeta:\r\n  description: nested\r\ndescription: >\r\n  From the\r\n  project\r\n---\r\nBody\r\n"
    )
    box.write(box.root / "elsewhere/SKILL.md", front)
    (project / ".dsh/skills").mkdir(parents=True)
    (project / ".dsh/skills/tone").symlink_to(box.root / "elsewhere")
    box.write(box.root / ".agents/skills/tone.md", "From the user")
    applied(box, f"main_agent_skills_inline: [tone]\nworkspaces: {{{project}: {{main_agent_skills_inline: [tone]}}}}")
    assert composition(box)["persona"]["prefix"].endswith("## tone\nFrom the user")
    assert composition(box, "orchestrator-project")["persona"]["prefix"].endswith("## tone: From the project\nBody")
