import json
import socket
import subprocess
import sys

import pytest

from inventory.servers import SCHEMA, http_server, row
from paoding.base import yamlwrite
from paoding.base.yamltree import Js
from paoding.host.processes import is_running
from paoding.inventory import scanner
from paoding.inventory.model import Model, Provider, Tool
from paoding.service.inventory import InventoryService
from support.registry import Release
from support.waiting import wait_for


def patch(*entries):
    return yamlwrite.block(list(entries))


def groups(box, *options):
    return {group["server"]: group for group in box.json("inventory", *options)["groups"] if group["kind"] == "mcp"}


def names(group):
    return [tool["name"] for tool in group["tools"]]


@pytest.fixture
def service(box):
    service = InventoryService(box.home, lambda: None)
    yield service
    service.stop()


def test_every_kind_of_server_is_listed_or_says_why_not(box):
    log, secret = box.root / "starts", "plain-words-secret"
    box.env |= {"MY_TOKEN": "withheld", "PLAIN": "passed"}
    with http_server(secret) as url, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        http = {"transport": "streamable-http", "url": url}
        rows = [
            row("paged", log, env={"TOOLS": "a b c d odd.name"}),
            row("around", log, "surroundings", cwd=str(box.bin)),
            row("dead", log, "dead", env={"API_KEY": secret}),
            row("endless", log, "endless"),
            row("absent", log, command="no-such-program"),
            row("invalid", log, transport="sse"),
            row("web", log, **http, headers={"Authorization": f"Bearer {secret}"}),
            row("denied", log, **http),
            row("closed", log, **http | {"url": f"http://127.0.0.1:{closed.getsockname()[1]}/{secret}?key={secret}"}),
        ]
        box.write("cordis.patch.yml", patch({"insert": rows}))
        found = groups(box)

    assert names(found["paged"])[:4] == [f"mcp__paged__{name}" for name in "abcd"]
    assert names(found["paged"])[4].startswith("mcp__paged__odd_name_")
    sent = {"name": "mcp__paged__a", "description": "做 a", "input_schema": SCHEMA}
    size = len(json.dumps(sent, ensure_ascii=False, separators=(",", ":")).encode())
    assert found["paged"]["tools"][0] == {"name": "mcp__paged__a", "description": "做 a", "schema_bytes": size}
    assert names(found["around"]) == ["mcp__around__bin", "mcp__around__PLAIN"]
    assert names(found["web"]) == ["mcp__web__a", "mcp__web__b", "mcp__web__c"]
    causes = {"dead": "was refused", "endless": "repeats", "absent": "not found", "invalid": "sse", "denied": "401"}
    for name, cause in (causes | {"closed": "connect"}).items():
        assert cause in found[name]["failure"], name
    assert secret not in json.dumps(found)
    assert not any(is_running(int(pid)) for pid in log.read_text().split())


def test_only_what_the_layers_enable_is_started_and_answers_are_cached(box):
    good, bad = box.root / "good", box.root / "bad"
    bundle = patch({"insert": [row("bundled", good), row("off-later", bad), row("replaced", bad)]})
    for name, text in {"on": bundle, "unlisted": patch({"insert": [row("unlisted", bad)]})}.items():
        Release(name, "1.0.0", files={"cordis.patch.yml": text}).write_to(
            box.home.root / "profiles/web/node_modules" / name
        )
    box.write("profiles/web/package.json", json.dumps({"dsh": {"profile": {"bundles": ["on"]}}}))
    box.write("profiles/other/cordis.patch.yml", patch({"insert": [row("other-profile", bad)]}))
    group = {"name": "cordis:group", "group": True}
    rows = [
        row("on-later", good) | {"disabled": True},
        row("needs-js", bad, env={"KEY": Js("process.env.KEY")}),
        group | {"id": "off", "disabled": True, "config": [row("in-off", bad)]},
        group | {"id": "maybe", "disabled": Js("true"), "config": [row("in-maybe", bad)]},
        {"id": "p", "name": "@deepseek-ai/dsh-agent-preset", "config": {"id": "p", "plugins": [row("in-preset", bad)]}},
    ]
    box.write("profiles/web/cordis.patch.yml", patch({"insert": rows}))
    overrides = [{"id": "off-later", "disabled": True}, {"id": "on-later", "disabled": False}]
    replaced = {"id": "replaced", "config": row("renamed", good)["config"]}
    box.write("cordis.patch.yml", "\ufeff" + patch(*overrides, replaced).replace("\n", "\r\n"))

    found = groups(box)

    assert {name for name, one in found.items() if one["tools"]} == {"bundled", "renamed", "on-later"}
    assert {name for name, one in found.items() if "!!js" in one["failure"]} == {"needs-js", "in-maybe"}
    assert len(found) == 5 and not bad.exists()
    assert groups(box) == found and len(good.read_text().split()) == 3
    assert groups(box, "--rescan") == found and len(good.read_text().split()) == 6


def test_a_silent_server_delays_no_other_and_ends_with_the_service(box, service):
    log = box.write(box.root / "silent", "")
    box.write("cordis.patch.yml", patch({"insert": [row("silent", log, "silent"), row("quick", box.root / "quick")]}))
    service.refresh([])
    wait_for(lambda: "mcp__quick__one" in [tool.name for tool in service.state.tools] and log.read_text())
    service.refresh([], force=True)
    wait_for(lambda: len((box.root / "quick").read_text().split()) == 2)
    assert service.state.groups[1].loading
    (pid,) = map(int, log.read_text().split())
    service.stop()
    wait_for(lambda: not is_running(pid), "the server to end")


def test_a_silent_server_is_given_up_on(box, service, monkeypatch):
    monkeypatch.setattr(scanner, "TIMEOUT_SECONDS", 0.2)
    box.write("cordis.patch.yml", patch({"insert": [row("silent", box.root / "log", "silent")]}))
    service.refresh([])
    wait_for(lambda: not service.state.loading)
    assert "did not answer" in service.state.groups[1].failure


def test_a_running_host_adds_to_the_scan_until_it_goes(box, service):
    box.write("cordis.patch.yml", patch({"insert": [row("a__b", box.root / "log", env={"K": Js("1")})]}))
    service.refresh([])
    scanned = wait_for(lambda: service.state.loaded and service.state)
    live = [Tool("mcp__a__b__x", "", 9), Tool("memory_search", "", 8), Tool("read", "live", 7)]
    service.set_live(live, [Provider("mine", models=(Model("m"),))])
    own, server, plugins = service.state.groups
    assert live[2] in own.tools and len(own.tools) == len(scanned.groups[0].tools)
    assert (server.tools, server.failure, plugins.tools) == ((live[0],), "", (live[1],))
    assert [provider.id for provider in service.state.providers] == ["deepseek-official", "mine"]
    service.set_live([], [])
    assert service.state == scanned


def test_the_tray_never_imports_the_mcp_client():
    modules = "paoding.service.inventory, paoding.inventory.scanner, paoding.doctor.diagnose, paoding.cli.main"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'mcp' not in sys.modules"], check=True)
