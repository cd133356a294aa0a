import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paoding.host.home import Profile
from paoding.host.processes import redact
from paoding.plugins import versions
from paoding.plugins.compatibility import unmet_requirement
from paoding.plugins.specs import classify
from support import node_tools

ORACLE = """
const semver = require(process.argv[1])
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const [versions, range] = JSON.parse(line)
  console.log(JSON.stringify([
    versions.map((version) => semver.compare(versions[0], version)),
    versions.map((version) => semver.satisfies(version, range, { includePrerelease: true })),
  ]))
})
"""
NUMBERS = st.sampled_from(["0", "1", "2", "10"])
TAGS = st.sampled_from(
    ["", "", "", "-0", "-1", "-rc.2", "-rc.10", "-alpha.beta", "-alpha.1.20260916.1", "-next", "+b7"]
)
VERSIONS = st.builds("{}.{}.{}{}".format, NUMBERS, NUMBERS, NUMBERS, TAGS)
PARTIALS = VERSIONS | st.lists(NUMBERS | st.sampled_from("xX*"), min_size=1, max_size=3).map(".".join)
SIGNS = st.sampled_from(["", "", "^", "^", "~", "~>", ">", ">=", "<", "<=", "=", ">= ", "^ ", "v", ">=v"])
TERMS = st.builds("{}{}".format, SIGNS, PARTIALS)
ALTERNATIVES = (
    st.lists(TERMS, min_size=1, max_size=2).map(" ".join)
    | st.builds("{} - {}".format, PARTIALS, PARTIALS)
    | st.sampled_from(["", "latest", "1.2.3.4", ">=", "01.0.0"])
)
RANGES = st.lists(ALTERNATIVES, min_size=1, max_size=2).map(" || ".join)
NEIGHBOURS = [f"{a}.{b}.{c}{tag}" for a in "012" for b in "012" for c in "012" for tag in ("", "-0", "-rc.2")]


@pytest.fixture(scope="module")
def npm_semver():
    argv = [node_tools.node(), "-e", ORACLE, node_tools.semver()]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:

        def ask(*question):
            print(json.dumps(question), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield ask


@settings(max_examples=700)
@given(drawn=st.lists(VERSIONS, min_size=2, max_size=4), wanted=RANGES)
def test_order_and_ranges_agree_with_npm(npm_semver, drawn, wanted):
    texts = drawn + NEIGHBOURS
    order, verdicts = npm_semver(texts, wanted)
    assert [versions.is_newer(texts[0], text) - versions.is_newer(text, texts[0]) for text in texts] == order
    ours = {text: versions.satisfies(versions.parse(text), wanted) for text in texts}
    assert ours == dict(zip(texts, verdicts, strict=True))


@pytest.mark.parametrize(
    ("host", "engine", "peer", "unmet"),
    [
        ("0.2.1-rc.2", "^0.2.0", "^0.1.5", None),
        ("0.2.1-rc.2", ">=0.2.1", "*", ">=0.2.1"),
        ("0.2.1-rc.2", None, "^0.1.5", "^0.1.5"),
        ("0.2.1-rc.2", None, "workspace:^", None),
        ("0.2.1-rc.2", " ", None, '""'),
        ("0.1.7-rc.2", "*", "^0.2.0", "^0.2.0"),
        ("0.1.5-rc.1", None, "0.1.0-rc.6", None),
        ("0.1.5-rc.1", ">=0.2.0", None, ">=0.2.0"),
    ],
)
def test_compatibility_follows_the_host(host, engine, peer, unmet):
    manifest = {"engines": {"node": "1"}, "peerDependencies": {"cordis": "99"}}
    manifest["engines"] |= {"dsh": engine} if engine else {}
    manifest["peerDependencies"] |= {"@deepseek-ai/dsh-tools": peer} if peer else {}
    assert unmet_requirement(manifest, host, Profile(Path("absent"))) == unmet


def test_a_version_that_the_user_allowed_is_compatible(box):
    box.write("profiles/web/compatibility.json", '{"a@2.0.0": ["0.2.1"]}')
    verdicts = [
        unmet_requirement({"name": "a", "version": version, "engines": {"dsh": "9"}}, "0.2.1", box.home.profile("web"))
        for version in ("2.0.0", "2.0.1")
    ]
    assert verdicts == [None, "9"]


@pytest.mark.parametrize(
    ("spec", "source"),
    [
        (">=1 <3 || 4.x", ("registry", "a", "")),
        ("next", ("registry", "a", "")),
        ("npm:@s/real@^1.0.0", ("alias", "@s/real", "")),
        ("github:o/r#semver:^1.0.0", ("git", "https://github.com/o/r.git", "semver:^1.0.0")),
        ("o/r", ("git", "https://github.com/o/r.git", "")),
        ("https://github.com/o/r#dev", ("git", "https://github.com/o/r", "dev")),
        ("git+ssh://git@host.invalid:o/r.git", ("git", "git@host.invalid:o/r.git", "")),
        ("git+ssh://git@host.invalid:22/o/r.git", ("git", "ssh://git@host.invalid:22/o/r.git", "")),
        ("https://github.com/o/r/archive/v1.tar.gz", ("tarball", "https://github.com/o/r/archive/v1.tar.gz", "")),
        ("file:../a#1", ("file", "../a#1", "")),
        ("link:C:\\src\\a", ("link", "C:\\src\\a", "")),
        ("../a", ("link", "../a", "")),
        ("catalog:", ("other", "catalog:", "")),
    ],
)
def test_specs_are_classified(spec, source):
    assert classify("a", spec) == source


@pytest.mark.parametrize(
    "line",
    [
        "dsh web: http://127.0.0.1:1/?token=s3cret",
        "GET https://user:s3cret@host.invalid/a",
        "git+https://s3cret@host.invalid/a.git",
        "authorization: Bearer s3cret[hidden]",
        "//host.invalid/:_authToken=s3cret",
    ],
)
def test_secrets_are_redacted(line):
    assert "s3cret" not in redact(line)
