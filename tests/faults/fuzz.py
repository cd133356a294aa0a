"""Seeded mutation of good input. Each target either refuses it in words or keeps its promise."""

import contextlib
import json
import re
from pathlib import Path

from paoding.base.errors import PaodingError
from paoding.generate.block import BEGIN, END, Block
from paoding.host import layers
from paoding.host.patchfile import PatchFile
from paoding.host.processes import redact
from paoding.host.skills import parse_skill
from paoding.plugins import npmrc, specs, versions
from paoding.plugins.inventory import installed_plugins
from paoding.service.usage import usage_report
from paoding.team.form import read_form
from paoding.team.parse import parse_config
from paoding.team.rewrite import rewrite
from paoding.usage.store import cache_path
from support.team import apply
from support.usage_logs import Log, encode, frame

PATH = Path("fuzzed.yml")
PIECES = [
    *" \t\n\r\0-:#&*!|>'\"[]{},?%@`\\/~^=<.0x\x85\xa0\u2028\ufeff\u3000：中😀٣",
    *("\r\n", "  ", "- ", ": ", "---\n", "...\n", "&a ", "*a", "<<: ", "!!js ", "null", "[]", "{}", "||", "1e999"),
    *("true", "9" * 30, "\\ud83d", "{{", "../", "://", "${X}", "git+", "npm:", BEGIN + "\n", END + "\n"),
]
VALUES = [None, True, -1, 1.5, 10**30, "", "x", [], [None], [[]], {}, {"a": None}]
OURS = {"preset-orchestrator": "- insert:\n    - id: preset-orchestrator\n      name: paoding-team\n"}
CONFIGS = [path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("team/configs/*.yml"))]
PATCHES = [
    b"[]\n",
    b"# mine\n- id: web\n  disabled: true\n- id: c\n  config:\n    text: |\n      - a\n    key: !!js >-\n      a.b\n",
    b"- insert:\n    - id: g\n      group: true\n      config: [{id: m, name: dsh-mcp-client, config: {serverName: s}}]"
    b"\n- id: g\n  insert:\n  - {id: b, name: ./b.mjs}\n",
]
SPECS = [b"^1.2.3", b"npm:@a/b@1", b"github:a/b#semver:^1", b"git+ssh://git@host.test:22/a.git#v1", b"file:../a.tgz"]
RANGES = [b">=1.2.3-rc.1 <2 || ~0.x", b"1.2 - 2.3.4-a.1", b"^0.0.1+b"]
SKILL = b"---\nname: tone\ndescription: >\n  How we\n  write\nmeta: {a: [1]}\n---\n# Tone\n\n---\nBe brief.\n"
NPMRC = b'; c\n//host.test/:_authToken=${T}\n@a:registry = "https://host.test/a/"\nca[]=x\n'


def mutated(chance, data):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 4))):
        start = chance.randint(0, len(data))
        other = chance.randint(0, len(data))
        inserted = (
            b"",
            chance.choice(PIECES).encode(),
            data[other : other + chance.randint(1, 40)],
            chance.randbytes(1),
        )
        data[start : start + chance.choice((0, 0, 1, 3, 12))] = chance.choices(inserted, (2, 8, 2, 1))[0]
    return bytes(data)


def retyped(chance, value):
    """The same JSON, with one value somewhere replaced by one of another type."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.1:
        return chance.choice(VALUES)
    key, copy = chance.choice(list(value) if isinstance(value, dict) else range(len(value))), value.copy()
    copy[key] = retyped(chance, value[key])
    return copy


def text(chance, samples):
    return mutated(chance, chance.choice(samples)).decode("utf-8", "replace")


def config(box, chance):
    data = mutated(chance, chance.choice(CONFIGS))
    report = apply(box, data, dry_run=True)
    assert all(problem.path for problem in report.errors), data
    assert report.errors or report.teams, data


def config_edit(_box, chance):
    data = mutated(chance, chance.choice(CONFIGS))
    with contextlib.suppress(PaodingError):
        before = parse_config(data, PATH)
        edited = rewrite(data, read_form(data, PATH) | {("main_agent_display_name",): "新 #: name"}, PATH)
        after = parse_config(edited, PATH)
        assert after.teams[0].display_name == "新 #: name", data
        assert [team.roles for team in after.teams] == [team.roles for team in before.teams], data


def patch(_box, chance):
    data = mutated(chance, chance.choice(PATCHES))
    try:
        entries = PatchFile.of(PATH, data).entries
        added = Block(PatchFile.of(PATH, data), OURS).holding(OURS, OURS)
    except PaodingError as error:
        assert error.problems[0].path == str(PATH), data
        return
    layers.mcp_servers(layers.compose(entries))
    theirs = [entry.plain() for entry in added.entries if "preset-orchestrator" not in str(entry.plain())]
    assert len(theirs) == len(added.entries) - 1, data
    assert repr(theirs) == repr([entry.plain() for entry in entries]), data
    removed = Block(added, OURS).holding({}, OURS).as_valid_list()
    assert repr([entry.plain() for entry in removed.entries]) == repr(theirs), data
    assert removed.to_bytes() == data or not entries or BEGIN.encode() in data, data


def spec(_box, chance):
    written = text(chance, SPECS)
    source = specs.classify("a", written)
    # Upgrading a plugin from elsewhere by name would swap it for a stranger's package.
    assert source.kind != "registry" or not re.search("[:/]", written), written
    assert source.kind != "git" or not source.location.startswith("-"), written
    assert source.kind != "alias" or specs.PACKAGE_NAME.fullmatch(source.location), written
    specs.github_repository(written)


def version_range(_box, chance):
    wanted, version = text(chance, RANGES), versions.parse(text(chance, [b"1.2.3-rc.1"])) or versions.parse("1.2.3")
    assert not (versions.satisfies(version, wanted) and versions.is_below(version, wanted)), wanted


def skill(_box, chance):
    data = mutated(chance, SKILL)
    with contextlib.suppress(PaodingError):
        found = parse_skill("tone", PATH, data)
        assert found.body in re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data))), data
        assert len(found.description.encode().splitlines()) <= 1, data


def manifest(box, chance):
    clean = {"dependencies": {"a": "^1.0.0", "b": "github:a/b"}, "dsh": {"profile": {"bundles": ["a", "dsh-paoding"]}}}
    data = json.dumps(retyped(chance, clean)).encode()
    box.write("profiles/web/package.json", mutated(chance, data) if chance.random() < 0.3 else data)
    with contextlib.suppress(PaodingError):
        assert all(plugin.source.kind for plugin in installed_plugins(box.home.profile("web")).values())
    report = apply(box, "profile: web", dry_run=True)
    assert report.errors or report.teams, data


def npm_settings(box, chance):
    box.write(box.root / ".npmrc", mutated(chance, NPMRC))
    with contextlib.suppress(PaodingError):
        settings = npmrc.read_npmrc(box.home.root, {"T": "s3cret"})
        assert npmrc.authorization(settings, {}, "https://elsewhere.test/") is None
    before, after = text(chance, [b"GET failed"]), text(chance, [b"(retrying)"])
    assert "s3cret" not in redact(f"{before} https://me:s3cret@host.test/ {after}"), (before, after)


def log_frames(box, chance):
    log = Log("s", at=1_700_000_000_000).turn(1, 2, 3).call("c", "implement", prompt="p").result("c").turn(4, 5, 6)
    if chance.random() < 0.4:
        data = mutated(chance, b"".join(log.frames()))
    else:
        odd = chance.randrange(len(log.records))
        data = frame(encode(retyped(chance, one) if index == odd else one for index, one in enumerate(log.records)))
    log.save(box, data)
    cache_path(box.home).unlink(missing_ok=True)
    report = usage_report(box.home, None, None)
    assert report.totals.output_tokens >= 0, data


TARGETS = (config, config_edit, patch, spec, version_range, skill, manifest, npm_settings, log_frames)
