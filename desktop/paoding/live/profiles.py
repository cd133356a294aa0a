"""Which profiles have the bridge, and which could."""

import contextlib

from paoding.base.errors import PaodingError
from paoding.base.files import read_bytes
from paoding.host.home import Home, Profile
from paoding.host.patchfile import InsertedRow, PatchFile
from paoding.live.discovery import ROW_ID

_WEB_APP = "@deepseek-ai/dsh-web-app"


def bridge_rows(patch: PatchFile) -> list[InsertedRow]:
    return [row for row in patch.inserted_rows if row.id == ROW_ID]


def with_bridge(home: Home) -> list[Profile]:
    found = []
    for profile in home.profiles():
        with contextlib.suppress(PaodingError):
            data = read_bytes(profile.patch) or b""
            if ROW_ID.encode() in data and bridge_rows(PatchFile.of(profile.patch, data)):
                found.append(profile)
    return found


def eligible(home: Home) -> list[Profile]:
    """Those that serve the web app. DSH makes `web` on its first start, so that one need not exist yet."""
    serving = [profile for profile in home.profiles() if _WEB_APP in profile.bundles()]
    web = home.profile("web")
    return serving if web.manifest.exists() else [web, *serving]
