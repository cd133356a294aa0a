"""Each place where pnpm lets users name a registry, a token or a certificate."""

import subprocess

import pytest

from support.registry import Registry
from support.releases import Release


def test_the_registries_setting_of_the_pnpm_that_desktop_bundles(rig, no_trial):
    with Registry() as private:
        private.publish(Release("@corp/a", "1.0.0"))
        rig.use("11.7").write_profile("desktop", {"@corp/a": "^1.0.0"})
        with (rig.home.profile("desktop").directory / "pnpm-workspace.yaml").open("a") as workspace:
            workspace.write(f'registries:\n  "@corp": {private.url}\n')
        rig.pnpm("desktop", "install")
        private.publish(Release("@corp/a", "1.1.0"))
        assert [outcome.status for outcome in rig.upgrade()] == ["upgraded"]
    assert not [request for request in rig.registry.requests if "corp" in request.path]


@pytest.mark.parametrize("place", ["auth-file", "config-home", "helper", "helper-of-the-project"])
def test_where_a_token_may_come_from(rig, place, monkeypatch):
    rig.use(host=None).publish("a@1.1.0")
    rig.lay_out({"a": "1.0.0"})
    rig.registry.token, site, root = "s3cret", rig.registry.url[5:], rig.box.root
    helper = rig.box.write(root / "helper", "#!/bin/sh\necho s3cret\n")
    helper.chmod(0o755)
    if place == "auth-file":
        rig.box.write(root / "auth", f"registry={rig.registry.url}\n{site}:_authToken=s3cret\n")
        rig.box.write(root / ".config/pnpm/config.yaml", f"npmrcAuthFile: {root / 'auth'}\n")
    elif place == "config-home":
        monkeypatch.setenv("PNPM_CONFIG_HOME", str(root / "elsewhere"))
        rig.box.write(root / "elsewhere/auth.ini", f"{site}:_authToken=s3cret\n")
    elif place == "helper":
        rig.npmrc(f"registry={rig.registry.url}", f"{site}:tokenHelper={helper}")
    else:
        rig.box.write("profiles/web/.npmrc", f"{site}:tokenHelper={helper}\n")
    assert rig.check()["a"].state == ("failed" if place == "helper-of-the-project" else "update")


@pytest.mark.parametrize("key", ["ca", "ca[]"])
def test_a_certificate_written_into_npmrc_is_trusted(rig, key):
    pem, public = rig.box.root / "own.pem", rig.box.root / "public.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", pem, "-out", public]
    subprocess.run([*request, "-subj", "/CN=t", "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    pem.write_text(pem.read_text() + public.read_text())
    with Registry() as secure:
        secure.serve_tls(pem)
        secure.publish(Release("a", "1.1.0"))
        rig.use("11", host=None).lay_out({"a": "1.0.0"})
        inline = public.read_text().strip().replace("\n", "\\n")
        rig.npmrc(f"registry={secure.url.replace('http', 'https')}", f'{key}="{inline}"')
        assert rig.check()["a"].target == "1.1.0"
