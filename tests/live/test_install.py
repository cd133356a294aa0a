"""The bridge in users' files, and in hosts that must boot whatever has happened to it."""

import json
import subprocess
import sys
from unittest import mock

import psutil
import pytest

from paoding.base import yamlwrite
from paoding.base.errors import PaodingError
from paoding.live import bridge, install
from paoding.live.discovery import running_hosts
from support.live_model import SIDE_REPLY
from support.live_rig import Rig, booted, served, watching
from support.model import Call
from support.programs import HOSTS, NEW_HOST
from support.waiting import wait_for

WEB_BUNDLES = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]
# It takes its names late, as a plugin with slow imports does.
ORIGINAL_PLUGIN = """
export const inject = ['commands', 'tools']
export async function apply(ctx) {
  await new Promise((resolve) => setTimeout(resolve, 1000))
  ctx.commands.register({ name: 'btw', description: 'original', handler: () => ({ kind: 'success', text: 'theirs' }) })
  ctx.tools.register({ name: 'their_tool', description: 'theirs', parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: () => [] }, execute: async () => '' })
}
"""


def make_profile(box, name="web", patch="[]\n", bundles=WEB_BUNDLES):
    box.write(f"profiles/{name}/package.json", json.dumps({"name": name, "dsh": {"profile": {"bundles": bundles}}}))
    return box.write(f"profiles/{name}/cordis.patch.yml", patch)


@pytest.fixture
def unasked():
    with mock.patch.object(install, "_ask_dsh"):
        yield


@pytest.mark.parametrize(
    "patch",
    [
        "[]\n",
        "# mine\n[]",
        "\ufeff- id: a\r\n  disabled: true\r\n",
        "  - id: a # 注释\n    config: !!js ctx.x",
        "- insert:\n    - id: mine\n      name: mine\n...\n",
    ],
)
def test_removal_restores_every_byte(box, unasked, patch):
    path = make_profile(box, patch=patch)
    before = box.files()
    assert install.install(box.home) == ["web"]
    installed = box.files()
    assert b"paoding-bridge" in path.read_bytes()
    install.install(box.home)
    install.keep_current(box.home)
    assert box.files() == installed
    assert install.remove(box.home) == ["web"]
    assert box.files() == before
    assert not box.home.own_dir.exists()


def test_profiles_are_chosen_and_removed_one_by_one(box, unasked):
    make_profile(box), make_profile(box, "desktop"), make_profile(box, "cron", bundles=WEB_BUNDLES[:1])
    for wrong in ("cron", "typo", "../web"):
        with pytest.raises(PaodingError, match="desktop, web"):
            install.install(box.home, wrong)
    assert install.install(box.home) == ["desktop", "web"]
    assert install.remove(box.home, "web") == ["web"]
    assert all(path.exists() for path in bridge.files(box.home))
    assert box.json("bridge") == {"installed": ["desktop"], "hosts": []}


def test_it_is_never_installed_unasked_nor_switched_back_on(box, unasked):
    path = make_profile(box)
    before = box.files()
    with served(box.home, linked=False):
        pass
    assert box.files() == before
    path.write_text(off := "- insert:\n    - id: paoding-bridge\n      name: x\n      disabled: true\n")
    install.keep_current(box.home)
    assert path.read_text() == off


def test_a_renewed_row_stays_ahead_of_the_users_entry_about_it(box):
    path = make_profile(
        box, patch="- insert:\n    - id: paoding-bridge\n      name: old\n- {id: paoding-bridge, x: 1}\n"
    )
    install.keep_current(box.home)
    assert "index.mjs" in path.read_text()
    assert path.read_text().endswith("- {id: paoding-bridge, x: 1}\n")


def test_a_damaged_row_is_mended_and_a_mistake_elsewhere_is_not_our_business(box, unasked):
    path = make_profile(box)
    install.install(box.home)
    good = path.read_text()
    path.write_text(good.replace("recordInput: false", "recordInput: [oops"))
    install.keep_current(box.home)
    assert path.read_text() == good
    path.write_text(good + "- id: [half typed\n")
    install.keep_current(box.home)
    assert path.read_text() == good + "- id: [half typed\n"


def test_nothing_is_written_unless_dsh_accepts_it(box):
    path = make_profile(box, patch="id: not a list\n")
    box.install_dsh(NEW_HOST)
    before = box.files()
    assert "cordis.patch.yml:1" in box.run("bridge", "install", expect=1).stderr
    assert box.files() == before
    path.write_text("[]\n")
    box.claim_dsh_version("0.2.1-rc.2")
    assert "not installed" in box.run("bridge", "install", expect=1).stderr
    assert path.read_text() == "[]\n"
    assert "bridge install" in box.run("btw", "why?", expect=1).stderr


def test_without_a_bridge_the_service_imports_nothing_heavy(box):
    script = (
        "import sys; from paoding.cli.terminal import current_home; from paoding.service.live import LiveService;"
        "live = LiveService(current_home(), lambda: None, print); live.start(); live.stop(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"http.client", "psutil", "paoding.live.client", "paoding.live.install"} & set(loaded)


@pytest.mark.parametrize("version", HOSTS)
def test_a_damaged_bridge_boots_then_is_mended_renewed_and_removed_while_dsh_runs(box, version):
    box.install_dsh(version)
    path = make_profile(box)
    with mock.patch.object(bridge, "_sources", return_value=bridge._sources() | {"old.js": b"// old"}):
        install.install(box.home)
        damaged = bridge.folder(box.home)
    (damaged / "index.mjs").write_text("this is ( not JavaScript")
    with booted(version, box.home.root) as host:
        assert not running_hosts(box.home)
        with served(box.home) as service:
            assert not damaged.exists()
            rig, newer = Rig(box, host), bridge._sources() | {"new.js": b"// new"}
            session = rig.talk()
            with mock.patch.object(bridge, "_sources", return_value=newer):
                install.keep_current(box.home)
                if version != NEW_HOST:  # that one keeps the code that it has until it restarts
                    wait_for(lambda: [one for one in service.live.state.hosts if one.key != rig.key], "a new link")
                assert rig.type(session, "/btw why?")[0] == "success"
                assert service.live.state.hosts[0].clashes == ()
                service.live.set_installed("web", False)
                wait_for(lambda: not service.live.state.busy, "the removal")
            wait_for(lambda: not service.live.state.hosts)
            wait_for(lambda: "btw" not in [one["name"] for one in host.rpc("commands/list", agentId=session)])
            assert path.read_text() == "[]\n"
            assert not box.home.own_dir.exists()


@pytest.mark.parametrize("version", HOSTS)
def test_taken_names_are_reported_and_left_alone(box, version):
    box.install_dsh(version)
    path = make_profile(box)
    box.run("bridge", "install")
    tools = [{"name": name, "description": "d", "parameters": {"type": "object"}} for name in ("their_tool", "echo")]
    config = bridge.row(box.home, box.home.profile("web"))["config"] | {"tools": tools}
    original = {"id": "original", "name": box.write("original/index.mjs", ORIGINAL_PLUGIN).as_uri()}
    path.write_text(
        path.read_text() + yamlwrite.block([{"insert": [original]}, {"id": "paoding-bridge", "config": config}])
    )
    with booted(version, box.home.root) as host, served(box.home) as service:
        rig = Rig(box, host)
        assert [clash.name for clash in service.live.state.hosts[0].clashes] == ["btw", "their_tool"]
        wait_for(lambda: "A name in DSH is already taken" in service.titles())
        assert "/btw" in box.run("bridge").stdout
        service.live.features.handlers["tool", "echo"] = lambda call: f"{call.input['say']} {call.conversation.id}"
        rig.model.call_once(call := Call("echo", {"say": "hello"}))
        session = rig.talk()
        assert dict(rig.model.requests[-1].tool_results())[call.id] == (f"hello {session}", False)
        assert "their_tool" in [tool.name for tool in wait_for(lambda: service.catalogs)[-1][0]]
        assert rig.type(session, "/btw x") == ("success", "theirs")
        assert box.json("btw", "why?")["answer"] == SIDE_REPLY
        assert rig.type(session, "/fresh")[0] == "success"


@pytest.mark.parametrize("version", HOSTS)
def test_the_link_returns_after_either_side_is_killed(box, version):
    def answers(rig, session):
        return rig.type(session, "/btw why?")[0] == "success"

    box.install_dsh(version)
    box.run("bridge", "install")
    with booted(version, box.home.root) as host, watching(box) as first:
        rig = Rig(box, host)
        session = rig.talk("before the crash")
        wait_for(lambda: answers(rig, session), "the first link")
        route = {"provider": rig.context(session).route["provider"], "model": "deepseek-v4-pro"}
        host.rpc("session/selectModel", request={"sessionId": session, **route})  # 0.2.1 rewrites the patch file
        first.kill()
        wait_for(lambda: "not running" in rig.type(session, "/btw why?")[1], "DSH to miss the app")
        assert box.json("btw", "why?")["answer"] == SIDE_REPLY
        with watching(box):
            wait_for(lambda: answers(rig, session), "the second link")
            new = box.json("fresh")["new"]
            (stale,) = box.home.own_dir.glob("hosts/*")
            assert stale.stat().st_mode & 0o077 == 0
            token = rig.client.address.login.partition("token=")[2]
            assert rig.files_holding(token) == [stale]
            psutil.Process(rig.client.address.pid).kill()
            wait_for(lambda: not stale.exists(), "the app to miss DSH")
            with booted(version, box.home.root, workspace=host.workspace) as again:
                rig = Rig(box, again)
                assert rig.listed() == {new}
                assert box.json("btw", "why?")["answer"] == SIDE_REPLY  # it wakes a conversation that is not loaded
                wait_for(lambda: answers(rig, new), "the link to the new host")
                assert "scripted-summary-notes" in rig.model.of("btw")[-1].conversation
                rig.talk("after the crash", new)
                assert rig.model.of("turn")[-1].model == "deepseek-v4-pro"
    box.run("uninstall", "--yes")
    patch = box.home.profile("web").patch
    assert not list(box.home.own_dir.glob("bridge-*"))
    assert version != NEW_HOST or "deepseek-v4-pro" in patch.read_text()
    assert not patch.exists() or "paoding" not in patch.read_text()
