import subprocess

from hypothesis import given
from hypothesis import strategies as st

from paoding.base.textdiff import diff

TEXTS = st.lists(st.sampled_from([*"abcdefg", "", "- 行", "-- x"]), max_size=30).map(
    lambda lines: "".join(f"{line}\n" for line in lines).encode()
)


@given(TEXTS, TEXTS)
def test_git_turns_the_old_text_into_the_new_with_our_diff(tmp_path_factory, old, new):
    path = tmp_path_factory.mktemp("diff") / "file"
    path.write_bytes(old)
    if text := diff(old, new, "a/file", "b/file"):
        subprocess.run(["git", "apply"], cwd=path.parent, input=text.encode(), check=True)
    assert path.read_bytes() == new


def test_one_change_among_many_like_entries_gives_one_line_each_way():
    old = "".join(f"- id: {number}\n" + "  same: line\n" * 50 for number in range(400))
    new = old.replace("- id: 200\n  same", "- id: 200\n  other")
    lines = diff(old.encode(), new.encode(), "old", "new", context=0).splitlines()
    assert [line for line in lines[2:] if line[0] != "@"] in (
        ["-  same: line", "+  other: line"],
        ["+  other: line", "-  same: line"],
    )
