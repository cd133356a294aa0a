"""Secrets planted wherever users keep them reach no output, log or export."""

import json
import subprocess
import sys

import pytest

from paoding.base import places
from support.plugin_rig import Rig
from support.registry import Registry
from support.sandbox import PAODING
from support.waiting import wait_for

SECRET = "s3cretS3CRET0123"
LEAKY_SERVER = "import os, sys; sys.exit('Error: cannot log in with ' + os.environ['LOGIN'])"
PATCH = f"""- insert:
    - id: mcp-docs
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: docs
        transport: stdio
        command: {json.dumps(sys.executable)}
        args: [-c, {json.dumps(LEAKY_SERVER)}]
        env:
          LOGIN: {SECRET}
"""


def everything_told(box, *commands):
    export = box.root / "export.txt"
    runs = (
        subprocess.run([PAODING, *command], env=box.env, capture_output=True, text=True)
        for command in (*commands, ("doctor", "--export", export))
    )
    told = "".join(run.stdout + run.stderr for run in runs)
    with subprocess.Popen([PAODING, "watch"], env=box.env, stdout=subprocess.PIPE, text=True) as watch:
        try:
            wait_for((box.home.state_dir / "updates.json").exists, "its check")
            box.save_config("roles: [\n")
            wait_for(lambda: places.log_file().exists() and "ERROR" in places.log_file().read_text(), "its log")
        finally:
            watch.terminate()
        told += watch.stdout.read()
    kept = (path for folder in (places.state_dir(), places.cache_dir()) for path in folder.rglob("*") if path.is_file())
    return told + "".join(path.read_text(errors="replace") for path in (export, *kept))


def test_tokens_in_patches_npmrc_and_addresses(box):
    with Registry(token="another") as registry:
        rig = Rig(box, registry).use(host=None)
        rig.lay_out({"a": "1.0.0", "b": "1.0.0"})
        tarball = f"{registry.url.replace('://', f'://me:{SECRET}@')}b.tgz?key={SECRET}"
        rig.write_profile("web", {"a": "1.0.0", "b": tarball})
        rig.npmrc(f"registry={registry.url}", f"{registry.url[5:]}:_authToken={SECRET}")
        box.write("cordis.patch.yml", PATCH)
        told = everything_told(box, ("apply", "--dry-run"), ("check", "--json"), ("inventory",), ("status",))
    assert "HTTP 401" in told and "cannot log in" in told
    assert [line for line in told.splitlines() if SECRET in line] == []


@pytest.mark.parametrize("start", ["*", "!", "!a!"])
def test_a_password_that_breaks_the_yaml_is_not_quoted(box, start):
    box.write("cordis.patch.yml", PATCH.replace(SECRET, start + SECRET))
    told = box.run("apply", expect=1).stderr
    assert "cordis.patch.yml:10: " in told and "in quotes" in told and SECRET not in told
