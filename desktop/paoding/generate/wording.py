"""The hook that runs inside the host, with its table of shorter wording."""

import hashlib
import json
import re
from functools import cache

from paoding.base.bundled import RESOURCES, preset_data
from paoding.base.errors import Problem
from paoding.base.files import read_bytes
from paoding.base.i18n import _
from paoding.host import measured
from paoding.host.home import Home
from paoding.host.installs import Hosts

UNMATCHED_SUFFIX = ".unmatched"
HOOK_FILE = re.compile(rf"(paoding-team-[0-9a-f]{{10}}\.mjs)({re.escape(UNMATCHED_SUFFIX)})?")


@cache
def hook() -> tuple[str, bytes]:
    """Its name carries a hash because a running host never reloads a module."""
    code = b"".join((RESOURCES / "host" / name).read_bytes() for name in ("team.mjs", "wording.mjs"))
    code += f"\nconst WORDING = {json.dumps(preset_data('wording.yml'))}\n".encode()
    return f"paoding-team-{hashlib.sha256(code).hexdigest()[:10]}.mjs", code


def notes(home: Home, hosts: Hosts) -> list[Problem]:
    """Where the shorter wording does not apply because this host's own text is different."""
    name = hook()[0] + UNMATCHED_SUFFIX
    files = (home.own_dir / name, *home.presets_dir.glob(f"*/{name}"))
    places = {place for path in files for place in (read_bytes(path) or b"").decode("utf-8", "replace").split()}
    if places:
        message = _("DSH words these differently than expected, so they are sent at full length: {places}.")
        return [Problem(message.format(places=", ".join(sorted(places))))]
    message = _("The shorter wording was not written for DSH {version}. Any text that differs is sent at full length.")
    return [
        Problem(message.format(version=host.version)) for host in hosts if host.version not in measured.by_version()
    ]
