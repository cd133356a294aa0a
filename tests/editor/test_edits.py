"""Edits to the config's text: they read back equal, and leave the other lines alone."""

import codecs
import contextlib
import difflib
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paoding.base.errors import PaodingError
from paoding.base.files import decode
from paoding.generate.plan import starter_config
from paoding.service.editing import Saved, Session
from paoding.team.edits import TeamForm
from paoding.team.form import read_form, settled, workspaces
from paoding.team.layout import read_layout
from paoding.team.model import CONFIGURABLE_ROLES
from paoding.team.parse import parse_config
from paoding.team.rewrite import rewrite

PATH = Path("config.yml")
COMMENTED = """\
# keep: top
profile: web   # keep: beside
future_key: {keep: 1}

Main_Agent_Extra:
  - write   # why
  - 'mcp__docs__*'
roles:
  # keep: above a role
  Implement:
    model: 'deepseek-v4-pro'   # the strong one
    future_role_key: 7
    tools: [read, Grep,   # first
      write]
  reviewer:
    persona: |   # note
      Review.

      Change nothing.
    tools:
    - read
    - grep
    start_mode: Fork
skills: {lint: [reviewer, implement]}
# keep: before workspaces
workspaces:
  /srv/shop:
    roles_remove: [design]
  "/srv/b": {}
# keep: end
"""
SHARED = """\
# keep: top
roles: &roles
  implement: &strong
    model: &pro deepseek-v4-pro
    tools: &tools [read, write]
  design:
    <<: *strong
    name: Designer
  reviewer: {tools: *tools, model: *pro}
workspaces:
  /srv/a: &a
    roles: *roles
  /srv/b:
    <<: [*a]
    main_agent_extra: *tools
# keep: end
"""
FLOW = '{"roles": {"reviewer": {"tools": ["read"], "name": }, "design": {}},\n "keep": 1,\n "workspaces": {"/a": {}}}'
WIDE = "---\nroles:\n    design:\n    reviewer:\n        tools: [read,]\n        persona: |\n            No line end"
SAMPLES = [
    *(text.encode() for text in (COMMENTED, SHARED, FLOW, WIDE, "{}\n")),
    starter_config(),
    COMMENTED.replace("\n", "\r").encode(),
    codecs.BOM_UTF8 + COMMENTED.replace("\n", "\r\n").encode(),
    codecs.BOM_UTF16_BE + COMMENTED.encode("utf-16-be"),
    SHARED.replace("\n", "\r\n").encode("utf-16"),
]

awkward = st.sampled_from(
    ["off", "null", "1.0", "a: b", "# x", "*a", "!!js x", "it's", '"', "[", "审查 员", "- a", "{{x}}"]
)
line = awkward | st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=12)
prose = st.lists(line | st.sampled_from(["", "  indented", "Plain words", "\r"]), max_size=4).map("\n".join)
tool_names = st.lists(st.sampled_from(["read", "grep", "write", "bash", "mcp__docs__*", "mcp__a__b" * 7]), min_size=1)
skill_names = st.sampled_from(["lint", "off", "写作"])


def edit_somehow(draw, form):
    team = TeamForm(form, draw(st.sampled_from([None, *workspaces(form)])))
    roles = [role.key for role in team.team().roles if role.key != "search_internal_deep"]
    new_key = team.free_key(draw(st.sampled_from(["tester", "reviewer", "No"])))
    edits = [
        lambda: team.put(("main_agent_display_name",), draw(st.none() | line)),
        lambda: team.put(("main_agent_persona_extra",), draw(st.none() | prose)),
        lambda: team.tick_main_tools(draw(tool_names), draw(st.booleans())),
        lambda: team.tick(("main_agent_skills",), [draw(skill_names)], draw(st.booleans())),
        lambda: team.add_role(new_key),
        lambda: TeamForm(form).put(("short_wording",), draw(st.booleans())),
        lambda: team.restore_role(draw(st.sampled_from(CONFIGURABLE_ROLES))),
        lambda: team.use_template(draw(st.sampled_from(["lite", "research", "full"]))),
        lambda: TeamForm(form, draw(st.sampled_from(["/srv/new", "C:\\我的 #1"]))).adopt(team.settings()),
        lambda: team.delete() if team.workspace else team.put(("profile",), draw(st.sampled_from([None, "desktop"]))),
    ]
    if roles:
        role = draw(st.sampled_from(roles))
        edits += 2 * [
            lambda: team.put(("roles", role, draw(st.sampled_from(["name", "model"]))), draw(st.none() | line)),
            lambda: team.put(("roles", role, "persona"), draw(st.none() | prose)),
            lambda: team.put(("roles", role, "start_mode"), draw(st.sampled_from(["fresh", "fork"]))),
            lambda: team.put(("roles", role, "reasoning_effort"), draw(st.sampled_from([None, "off", "max"]))),
            lambda: team.tick_role_tools(role, draw(tool_names), draw(st.booleans())),
            lambda: team.tick(("skills", draw(skill_names)), [role], draw(st.booleans())),
            lambda: team.duplicate_role(role, new_key, "A copy.\nOf two lines."),
            lambda: team.remove_role(role),
            lambda: role in CONFIGURABLE_ROLES or team.rename_role(role, new_key),
        ]
    with contextlib.suppress(PaodingError):  # such as taking a role's last tool
        edits[draw(st.integers(0, len(edits) - 1))]()


def in_any_order(team):
    roles = (replace(role, tools=role.tools and tuple(sorted(role.tools))) for role in team.roles)
    lists = {name: tuple(sorted(getattr(team, name))) for name in ("extra", "remove", "skills", "skills_inline")}
    return replace(team, roles=tuple(sorted(roles, key=lambda role: role.key)), **lists)


@settings(max_examples=250)
@given(st.sampled_from(SAMPLES), st.integers(1, 5), st.data())
def test_any_edits_read_back_equal_and_keep_comments_encoding_and_line_ends(original, count, data):
    form = read_form(original, PATH)
    for _ in range(count):
        edit_somehow(data.draw, form)
    result = rewrite(original, form, PATH)

    assert read_form(result, PATH) == settled(form)
    meant = {name: in_any_order(TeamForm(form, name).team()) for name in (None, *workspaces(form))}
    assert {team.workspace: in_any_order(team) for team in parse_config(result, PATH).teams} == meant
    before, after = decode(original, PATH), decode(result, PATH)
    for kept in ("# keep: top", "future_key: {keep: 1}", "# keep: before workspaces", "# keep: end", '"keep": 1'):
        assert (kept in before) == (kept in after)
    if "\r\n" in before:
        assert after.count("\r\n") == after.count("\n")
        assert result[:2] == original[:2]


@settings(max_examples=100)
@given(st.sampled_from(SAMPLES[:2]), st.data())
def test_after_an_outside_edit_each_change_is_kept_or_is_shown_as_a_collision(original, data):
    base, session = read_form(original, PATH), Session()
    session.follow(Saved(original, base))
    outside = dict(base)
    for form in (session.form, outside) * 2:
        edit_somehow(data.draw, form)
    mine, changed = settled(session.form), rewrite(original, outside, PATH)
    session.follow(Saved(changed, read_form(changed, PATH)))

    joined, collisions = settled(session.form), session.collisions
    for key in {*base, *mine, *outside}:
        theirs = session.saved.form.get(key)
        if mine.get(key) != base.get(key):
            assert joined.get(key) == mine.get(key)
        if theirs != base.get(key) and not any(key[: len(top)] == top for top in collisions):
            assert joined.get(key) == theirs
    for key in collisions:
        session.decide(key, keep_mine=data.draw(st.booleans()))
    assert read_form(session.saved.request(session.form, PATH).config, PATH) == settled(session.form)


# For each setting of COMMENTED, the lines that are its own.
OWN_LINES = {
    ("main_agent_display_name",): [],
    ("main_agent_persona_extra",): [],
    ("main_agent_extra",): [5, 6, 7],
    ("roles", "implement", "model"): [11],
    ("roles", "implement", "persona"): [],
    ("roles", "implement", "tools"): [13, 14],
    ("roles", "design", "name"): [],
    ("roles", "reviewer", "persona"): [16, 17, 18, 19],
    ("roles", "reviewer", "tools"): [20, 21, 22],
    ("workspaces", "/srv/shop", "main_agent_extra"): [],
    ("workspaces", "/srv/b", "main_agent_persona_extra"): [29],
}


@settings(max_examples=150)
@given(st.sampled_from(list(OWN_LINES)), st.data())
def test_changing_one_setting_leaves_every_other_line_alone(key, data):
    form = read_form(COMMENTED.encode(), PATH)
    values = tool_names.map(tuple) if key[-1] in ("tools", "main_agent_extra") else prose
    TeamForm(form).put(key, data.draw(st.none() | values))
    after = iter(rewrite(COMMENTED.encode(), form, PATH).decode().split("\n"))
    others = [text for number, text in enumerate(COMMENTED.split("\n"), 1) if number not in OWN_LINES[key]]
    assert all(text in after for text in others)  # each is looked for after the one before it


def changed_lines(text, edit):
    form = read_form(text.encode(), PATH)
    edit(TeamForm(form))
    after = rewrite(text.encode(), form, PATH).decode()
    return [line for line in difflib.ndiff(text.splitlines(), after.splitlines()) if line[0] in "+-"]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (
            lambda team: team.put(("roles", "implement", "model"), "flash"),
            ["-     model: 'deepseek-v4-pro'   # the strong one", "+     model: 'flash'   # the strong one"],
        ),
        (lambda team: team.tick_role_tools("reviewer", ["glob"], True), ["+     - glob"]),
        (lambda team: team.tick_main_tools(["mcp__docs__*"], False), ["-   - 'mcp__docs__*'"]),
        (
            lambda team: team.tick_role_tools("implement", ["read"], False),
            ["-     tools: [read, Grep,   # first", "+     tools: [Grep,   # first"],
        ),
        (
            lambda team: team.put(("roles", "reviewer", "persona"), "Review.\n\nBe kind.\n"),
            ["-       Change nothing.", "+       Be kind."],
        ),
        (
            lambda team: team.rename_role("reviewer", "critic"),
            [
                "-   reviewer:",
                "+   critic:",
                "- skills: {lint: [reviewer, implement]}",
                "+ skills: {lint: [implement, critic]}",
            ],
        ),
    ],
)
def test_an_edit_keeps_the_style_of_its_own_lines(edit, expected):
    assert sorted(changed_lines(COMMENTED, edit)) == sorted(expected)


def test_a_merged_setting_is_overridden_and_its_anchor_left_alone():
    text = "roles:\n  implement: &strong {model: pro}\n  design:\n    <<: *strong\n"
    assert changed_lines(text, lambda team: team.put(("roles", "design", "model"), "flash")) == ["+     model: flash"]


def test_hundreds_of_changes_share_a_few_parses():
    text = "skills:\n" + "".join(f"  old-{n}: [design{', implement' * (n % 2)}]\n" for n in range(200))
    team = TeamForm(form := read_form(text.encode(), PATH))
    team.remove_role("design")
    for number in range(200):
        team.tick(("skills", f"new-{number}"), ["implement"], True)
    with mock.patch("paoding.team.splice.read_layout", wraps=read_layout) as parses:
        assert read_form(rewrite(text.encode(), form, PATH), PATH) == form
    assert parses.call_count < 10


def test_the_npm_plugins_switch_cannot_mute_a_tool_that_is_ticked():
    text = "has_main_agent_extra: false\nmain_agent_extra: [edit]\n"
    changes = changed_lines(text, lambda team: team.tick_main_tools(["write"], True))
    assert sorted(changes) == [
        "+ main_agent_extra: [write]",
        "- has_main_agent_extra: false",
        "- main_agent_extra: [edit]",
    ]


def test_two_roles_can_swap_names():
    def swap(team):
        for old, new in ("ac", "ba", "cb"):
            team.rename_role(old, new)

    text = "roles:\n  a: {tools: [read], own: 1}\n  b: {tools: [grep]}\n"
    assert "+   b: {tools: [read], own: 1}" in changed_lines(text, swap)


def test_taking_the_last_tool_is_refused_since_no_list_means_the_default_list():
    team = TeamForm(read_form(b"roles: {implement: {tools: [read]}}", PATH))
    with pytest.raises(PaodingError, match="at least one tool"):
        team.tick_role_tools("implement", ["read"], False)
    assert team.role_tools("implement") == ("read",)
