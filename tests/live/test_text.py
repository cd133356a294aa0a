import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paoding.base.errors import PaodingError
from paoding.live import discovery
from paoding.live.catalog import resolve_preset
from paoding.live.conversations import matching
from paoding.live.messages import before_markup, printable
from paoding.live.model import Conversation

MARKUP = [
    "<tool_call>{}</tool_call>",
    '<function_calls><invoke name="bash">',
    '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">',
    "<｜｜DSML｜｜tool_calls>",
    "<｜tool▁calls▁begin｜>",
    "<function=bash>",
    "<minimax:tool_call>",
    "<TOOL_USE>",
]


@pytest.mark.parametrize("markup", MARKUP)
def test_markup_and_what_follows_is_cut_and_never_shows_while_streaming(markup):
    text = f"Let me look.{markup} invented result"
    assert before_markup(text) == "Let me look."
    assert all("<" not in before_markup(text[:end], unfinished=True) for end in range(len(text)))


@pytest.mark.parametrize(
    "text", ["a < b and <div>", "It wrote `<tool_call>` there", "```\n<tool_call>\n```\nend", "x <"]
)
def test_ordinary_text_and_quoted_markup_stay(text):
    assert before_markup(text) == text


@given(st.lists(st.sampled_from([*MARKUP, "word ", "`", "```", "\n", "<", "<b>", "~~~"]), max_size=8).map("".join))
def test_a_streamed_answer_only_ever_grows(text):
    shown = [before_markup(text[:end], unfinished=True) for end in range(len(text) + 1)]
    assert all(before_markup(text).startswith(part) for part in shown)


def test_terminal_controls_are_dropped():
    assert printable("a\x1b]52;c;x\x07\tb\r\n") == "a]52;c;x\tb\n"


@pytest.mark.parametrize(
    ("typed", "preset"),
    [("code", "ptc"), ("PTC", "ptc"), ("create", "cordis"), ("Creator", "cordis"), ("mine", "Mine")],
)
def test_preset_aliases(typed, preset):
    assert resolve_preset(typed, ["standard", "ptc", "cordis", "Mine"]) == preset


def test_a_real_preset_beats_an_alias_and_an_alias_of_nothing_is_an_error():
    assert resolve_preset("code", ["ptc", "code"]) == "code"
    with pytest.raises(PaodingError, match="standard, minimal"):
        resolve_preset("code", ["standard", "minimal"])


def test_an_id_beats_a_title_that_mentions_it():
    one, other = Conversation("session-abcd1234-x", "/w/shop", "Fix"), Conversation("session-ffff", "/w", "On abcd1234")
    assert matching([one, other], "ABCD1234") == matching([one, other], "shop") == [one]


def test_only_well_formed_loopback_announcements_are_believed(box):
    def announce(name, **changes):
        fields = {"format": 1, "pid": os.getpid(), "profile": "web", "login": "http://127.0.0.1:1/?token=secret"}
        return box.write(discovery.hosts_dir(box.home) / f"{name}.json", json.dumps(fields | changes))

    announce("good")
    announce("newer", format=2)
    announce("file", login="file:///?token=secret")
    announce("userinfo", login="http://127.0.0.1:1@host.invalid/?token=secret")
    announce("torn").write_text("{")
    dead = announce("dead", pid=2**22 + 1)
    found = discovery.running_hosts(box.home)
    assert list(found) == ["good"]
    assert "secret" not in repr(found)
    assert not dead.exists()
