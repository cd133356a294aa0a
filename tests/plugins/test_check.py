import json
import socket
import socketserver
import subprocess
import sys
import threading

import pytest

from paoding import __version__
from paoding.base.settings import update_settings
from paoding.plugins import network, store
from paoding.plugins.findings import Key
from support import node_tools
from support.registry import Registry
from support.releases import Release


@pytest.fixture
def other():
    with Registry() as registry:
        yield registry


def test_every_state_in_every_profile(rig):
    rig.use()
    rig.publish("same@1.0.0", "@s/newer@1.9.0", "@s/newer@1.10.0", "ahead@1.5.0", "pre@0.1.0", "picky@1.1.0")
    rig.publish("pre@0.2.0-rc.10", "same@2.0.0-rc.1", "picky@1.2.0-beta.1", tag="next")
    rig.publish("picky@1.3.0", tag=None, manifest={"deprecated": "broken"})
    rig.publish("picky@2.0.0", "future@2.0.0", manifest={"engines": {"dsh": ">=0.3.0"}})
    rig.publish("young@1.1.0", age=3600, manifest={"repository": {"url": "git+https://github.com/o/young.git"}})
    rig.publish("@deepseek-ai/dsh@0.3.0")
    rig.lay_out({"same": "1.0.0", "@s/newer": "1.9.0", "ahead": "2.0.0-rc.1", "pre": "0.2.0-rc.2", "gone": "1.0.0"})
    rig.lay_out({"picky": "1.0.0", "future": "1.0.0", "young": "1.0.0"}, "Desktop")
    rig.write_profile("dev", {"mine": "link:../mine", "absent": "1.0.0"})
    rig.box.write("profiles/broken/package.json", "{")

    printed = rig.box.json("check", expect=1)

    assert {
        (one["profile"], one["name"]): (one["state"], one["latest"], one["target"]) for one in printed["plugins"]
    } == {
        ("web", "same"): ("current", "1.0.0", None),
        ("web", "@s/newer"): ("update", "1.10.0", "1.10.0"),
        ("web", "ahead"): ("current", "1.5.0", None),
        ("web", "pre"): ("update", "0.2.0-rc.10", "0.2.0-rc.10"),
        ("web", "gone"): ("failed", None, None),
        ("Desktop", "picky"): ("needs-dsh", "2.0.0", "1.1.0"),
        ("Desktop", "future"): ("needs-dsh", "2.0.0", None),
        ("Desktop", "young"): ("update", "1.1.0", "1.1.0"),
        ("dev", "mine"): ("link", None, None),
        ("dev", "absent"): ("failed", None, None),
        ("broken", "package.json"): ("failed", None, None),
    }
    text = rig.box.run("check", expect=1).stdout
    assert "Released 1 hour ago" in text and "https://github.com/o/young/releases" in text
    assert "dsh plugin --profile dev add mine@latest" in text
    assert "DSH 0.2.1-rc.2: 0.3.0 available" in text and "pip install --upgrade --pre deepseek-harness" in text
    assert f"Paoding Desktop {__version__}: Not checked" in text


@pytest.mark.parametrize("pnpm", ["10", "11", "12"])
def test_scopes_and_tokens_are_honoured_and_kept_apart(rig, other, pnpm, monkeypatch):
    rig.use(pnpm, host=None).publish("open@1.1.0")
    other.token = "s3cret"
    other.publish(Release("@corp/a", "1.1.0"))
    rig.lay_out({"open": "1.0.0", "@corp/a": "1.0.0"})
    assert rig.check()["@corp/a"].state == "failed"
    monkeypatch.setenv("CORP", "s3cret")
    rig.npmrc(f"registry={rig.registry.url}", f"@corp:registry={other.url}", f"{other.url[5:]}:_authToken=${{CORP}}")
    rig.registry.requests.clear()

    found = rig.check()

    assert (found["open"].target, found["@corp/a"].target) == ("1.1.0", "1.1.0")
    assert [(request.path, request.authorization) for request in rig.registry.requests] == [("/open", None)]
    assert not [path for path in rig.box.root.rglob("*.json") if b"s3cret" in path.read_bytes()]


def test_files_saved_on_windows_give_the_same_result(rig):
    rig.use(host=None).publish("a@1.1.0")
    rig.lay_out({"a": "1.0.0"})
    rig.registry.token = "s3cret"
    rig.npmrc(f"registry={rig.registry.url}\r", f'{rig.registry.url[5:]}:_authToken = "s3cret"\r')
    manifest = rig.home.profile("web").manifest
    manifest.write_bytes(b"\xef\xbb\xbf" + manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert rig.check()["a"].target == "1.1.0"


def test_an_http_proxy_from_npmrc_is_used(rig, other, monkeypatch):
    monkeypatch.delenv("NO_PROXY")
    other.publish(Release("a", "1.1.0"))
    rig.use(host=None).lay_out({"a": "1.0.0"})
    rig.npmrc(f"registry={rig.registry.url}", f"proxy={other.url}")
    assert rig.check()["a"].target == "1.1.0"
    assert [request.path for request in other.requests] == [f"{rig.registry.url}a"]


def test_a_certificate_is_trusted_only_through_cafile(rig, other):
    pem = rig.box.root / "own.pem"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    new_key = ["-newkey", "rsa:2048", "-nodes", "-keyout", pem]
    subprocess.run(["openssl", "req", "-x509", *new_key, *subject, "-out", pem], check=True, capture_output=True)
    other.serve_tls(pem)
    other.publish(Release("a", "1.1.0"))
    rig.use(host=None).lay_out({"a": "1.0.0"})
    rig.npmrc(f"registry={other.url.replace('http', 'https')}")
    assert "CERTIFICATE_VERIFY_FAILED" in rig.check()["a"].causes[0]
    rig.npmrc(f"registry={other.url.replace('http', 'https')}", f"cafile={pem}")
    assert rig.check()["a"].target == "1.1.0"


def test_a_socks_proxy_is_used(rig, monkeypatch):
    ports = []

    class Socks(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\x05\x00")
            ports.append(int.from_bytes(self.rfile.read(10)[8:]))
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            with socket.create_connection(("127.0.0.1", ports[-1])) as upstream:
                upstream.sendall(self.rfile.read1())
                upstream.shutdown(socket.SHUT_WR)
                self.wfile.write(upstream.makefile("rb").read())

    rig.use(host=None).publish("a@1.1.0")
    rig.lay_out({"a": "1.0.0"})
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        for name in ("NO_PROXY", "HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.delenv(name)
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{proxy.server_address[1]}")
        assert rig.check()["a"].target == "1.1.0"
    assert f":{ports[0]}/" in rig.registry.url


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("metadata-404", "HTTP 404"),
        ("metadata-500", "HTTP 500"),
        ("metadata-stall", "no answer"),
        (None, "not a package"),
    ],
)
def test_a_failure_is_never_current_and_never_leaves_the_users_registry(rig, other, fault, cause, monkeypatch):
    monkeypatch.setattr(network, "TIMEOUT_SECONDS", 1)
    update_settings(fallback_registry=other.url, fallback_github_api=other.url)
    rig.use(host=None).publish("a@1.0.0")
    rig.lay_out({"a": "1.0.0"})
    if fault:
        rig.registry.faults["a"] = fault
    else:
        rig.registry.files["/a"] = b"<html>Sign in to this network</html>"
    found = rig.check()["a"]
    assert found.state == "failed" and cause in found.causes[0]
    assert other.requests == []


def test_the_default_registry_falls_back_to_the_mirror_and_then_github(rig, other):
    # A pnpm whose own default is the loopback registry, so that no test names the public one.
    script = f'#!/bin/sh\npnpm_config_registry={rig.registry.url} exec {node_tools.pnpm("12")} "$@"\n'
    rig.box.write(rig.box.bin / "pnpm", script).chmod(0o755)
    rig.npmrc()
    update_settings(fallback_registry=other.url, fallback_github_api=f"{other.url}api")
    rig.lay_out({"mirrored": "1.0.0", "tagged": "1.0.0", "lost": "1.0.0"})
    for name in ("tagged", "lost"):
        release = Release(name, "1.0.0", manifest={"repository": f"github:o/{name}"})
        release.write_to(rig.home.profile("web").directory / "node_modules" / name)
    other.publish(Release("mirrored", "1.1.0"))
    other.files["/api/repos/o/tagged/releases/latest"] = b'{"tag_name": "v1.2.0"}'
    rig.registry.faults["*"] = "metadata-500"

    found = rig.check()

    assert [(found[name].state, found[name].latest) for name in ("mirrored", "tagged")] == [
        ("update", "1.1.0"),
        ("update", "1.2.0"),
    ]
    assert not any(one.can_upgrade for one in found.values())
    assert [cause.split()[2] for cause in found["lost"].causes] == ["500", "404", "404"]


def test_holds_and_skips_last_and_upgrade_all_respects_them(rig):
    rig.use().publish("a@1.1.0", "b@1.1.0")
    rig.lay_out({"a": "1.0.0", "b": "1.0.0"})
    rig.box.run("hold", "a")
    rig.box.run("skip", "b", "--profile", "WEB")
    assert "nothing to upgrade" in rig.box.run("upgrade", "--all", "--yes").stdout
    rig.publish("a@1.2.0", "b@1.2.0")
    assert [rig.check()[name].state for name in "ab"] == ["held", "update"]
    rig.box.run("unhold", "a")
    assert rig.check()["a"].state == "update"


def test_unreadable_holds_are_not_forgotten(rig):
    rig.use(host=None)
    store.hold(rig.home, Key("web", "a"))
    (rig.home.state_dir / "update-choices.json").write_text("{")
    assert "update-choices.json" in rig.box.run("upgrade", "--all", "--yes", expect=1).stderr


def test_a_newer_app_is_found_among_the_tags_of_its_git_source(rig, monkeypatch):
    for tag in ("v90.9.0", "v90.10.0", "v91.0.0rc1", "nightly"):
        address = rig.commit(Release("app", "1.0.0", files={"tag": tag}), tag).removeprefix("git+")
    record = rig.box.root / "site/paoding_desktop-0.1.0.dist-info/direct_url.json"
    rig.box.write(record, json.dumps({"url": address, "vcs_info": {"vcs": "git"}}))
    monkeypatch.syspath_prepend(record.parents[1])
    found = rig.check()["Paoding Desktop"]
    assert (found.state, found.latest) == ("update", "90.10.0")
    assert found.command.endswith(f"install --upgrade git+{address}@v90.10.0")


def test_with_nothing_to_check_no_http_library_is_loaded():
    script = "import sys; from paoding.cli.main import main; main(['check']); sys.exit('httpx' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "No plugins are installed.")
