"""The shorter wording, as it reaches the model from real hosts."""

import re

import pytest

from paoding.generate import wording
from paoding.generate.overhead import MAIN, Meter
from paoding.host.installs import Host, Hosts
from paoding.team.parse import parse_config
from support import mcp_server
from support.host import running_host
from support.model import delegate, json_bytes
from support.programs import HOSTS, NEW_HOST
from support.sandbox import Sandbox
from support.waiting import wait_for

HOSTS_OWN_SENTENCE = "Use the glob tool — not shell find — to discover files by path pattern."
CONFIG = f"""
workspaces:
  /all:
    main_agent_extra: [write, edit, skill, web_search, web_fetch, present, "mcp__docs__*"]
    main_agent_persona_extra: {HOSTS_OWN_SENTENCE}
    roles:
      design: {{start_mode: fork}}
      implement: {{background_mode: continuable}}
      critic: {{tools: [read], start_mode: fork, background_mode: continuable}}
"""
# Stands for a later DSH that has reworded one description. It stays idle until its flag file exists.
REWORDING_PLUGIN = """
import { existsSync } from 'node:fs'
export const inject = ['systemPrompt']
export function apply(ctx) {
  ctx.on('system-prompt/assemble', async (_a, _b, next) => {
    const prompt = await next()
    if (!existsSync(new URL('./reword', import.meta.url))) return prompt
    return { ...prompt, tools: prompt.tools.map((t) => t.name === 'glob' ? { ...t, description: 'A new rule.' } : t) }
  })
}
"""
SAFETY = re.compile(r"delete or move|VAR:\?|sandbox|approval prompt|escalat|untrusted|wider access")


def boot(version, folder, config):
    box = Sandbox(folder)
    box.install_dsh(version)
    box.write("later.mjs", REWORDING_PLUGIN)
    box.write("cordis.patch.yml", mcp_server.row("docs", "read") + "- insert: [{id: later, name: ./later.mjs}]\n")
    box.save_config(config)
    return box, box.json("apply")["hosts"][0]["version"]


def first_request(host, preset):
    host.open(preset)
    return wait_for(lambda: next((r for r in host.turn() if "all" not in preset or "mcp__docs__read" in r.tools), None))


@pytest.fixture(scope="module", params=HOSTS)
def site(request, tmp_path_factory):
    """A host with the shorter wording, and the same team's request with it turned off."""
    off, _version = boot(request.param, tmp_path_factory.mktemp("off"), CONFIG + "short_wording: no\n")
    with running_host(request.param, off.home.root) as host:
        full, stock = first_request(host, "orchestrator-all"), first_request(host, "standard")
    box, version = boot(request.param, tmp_path_factory.mktemp("on"), CONFIG)
    with running_host(request.param, box.home.root) as host:
        yield box, host, version, full, stock


def without_descriptions(value):
    if isinstance(value, dict):
        return {k: without_descriptions(v) for k, v in value.items() if not (k == "description" and isinstance(v, str))}
    return value


def sentences(value):
    if isinstance(value, dict):
        return [sentence for item in value.values() for sentence in sentences(item)]
    return re.split(r"(?<=\.) (?=[A-Z])|\n", value) if isinstance(value, str) else []


def test_one_key_gives_back_the_hosts_own_words(site):
    *_, full, stock = site
    assert all(full.schemas[tool] == stock.schemas[tool] for tool in full.tools & stock.tools)


def test_the_default_team_meets_its_size_targets(site):
    _box, host, *_ = site
    request = first_request(host, "orchestrator")
    schemas, total = (9_200, 12_100) if host.version == NEW_HOST else (11_600, 14_500)
    assert len(request.tools) == 21
    assert request.schema_bytes <= schemas and request.overhead <= total


def test_only_descriptions_change_and_safety_rules_stay_word_for_word(site):
    _box, host, _version, full, _stock = site
    short = first_request(host, "orchestrator-all")
    assert without_descriptions(short.schemas) == without_descriptions(full.schemas)
    rules = [s for s in sentences({"tools": full.schemas, "prompt": full.system}) if SAFETY.search(s)]
    assert len(rules) > 8
    assert set(rules) <= set(sentences({"tools": short.schemas, "prompt": short.system}))
    assert short.schemas["mcp__docs__read"] == full.schemas["mcp__docs__read"]
    assert short.system.count(HOSTS_OWN_SENTENCE) == 1  # the user's copy of it


def test_the_request_is_the_same_from_turn_to_turn(site):
    _box, host, *_ = site
    first = first_request(host, "orchestrator")
    later = [request for request in host.turn(delegate("design")) + host.turn() if request.by == "main"]
    assert len(later) >= 3
    assert all((request.body["tools"], request.system) == (first.body["tools"], first.system) for request in later)


def test_the_figures_shown_are_those_that_the_model_gets(site):
    box, host, version, _full, stock = site
    team = parse_config(CONFIG.encode(), box.home.config).teams[0]
    meter = Meter(version, True, {})
    real = {MAIN: first_request(host, "orchestrator").overhead}
    for role in team.roles:
        real[role.key] = next(r for r in host.turn(delegate(role.key)) if r.by == "child").overhead
    assert meter.team(team) == pytest.approx(real, rel=0.03)
    assert meter.added_by("write") > json_bytes(first_request(host, "orchestrator-all").schemas["write"])
    assert meter.added_by("job_list", ["job_kill"]) < meter.added_by("job_list")
    with_mcp = Meter(version, True, {"mcp__docs__read": json_bytes(stock.schemas["mcp__docs__read"])})
    assert with_mcp.stock == pytest.approx(stock.overhead, rel=0.05)


def test_a_text_that_the_host_has_changed_passes_through_and_is_reported(site):
    box, host, version, *_ = site
    hosts = Hosts(Host(version), Host(version))
    first_request(host, "orchestrator-all")
    assert wording.notes(box.home, hosts) == []  # so every text still matches its fingerprint
    box.write("reword", "")
    assert "A new rule." in sentences(first_request(host, "orchestrator").schemas["glob"])
    assert wait_for(lambda: wording.notes(box.home, hosts))[0].message.endswith(": glob.")
    box.run("uninstall", "--yes")
    assert not list(box.home.root.rglob("*.unmatched"))
