"""Tokens, proxies and certificates from the user's npm files. pnpm reports registries, but keeps these to itself."""

import base64
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from paoding.base.files import read_text
from paoding.host.processes import output_of


def pnpm_config_dir(env: Mapping[str, str]) -> Path:
    if env.get("PNPM_CONFIG_HOME"):
        return Path(env["PNPM_CONFIG_HOME"])
    if env.get("XDG_CONFIG_HOME"):
        return Path(env["XDG_CONFIG_HOME"], "pnpm")
    if sys.platform == "win32" and env.get("LOCALAPPDATA"):
        return Path(env["LOCALAPPDATA"], "pnpm/config")
    by_platform = {"darwin": "Library/Preferences/pnpm", "win32": "AppData/Local/pnpm/config"}
    return Path.home() / by_platform.get(sys.platform, ".config/pnpm")


def read_npmrc(directory: Path, env: Mapping[str, str], auth_file: str | None = None) -> dict[str, str]:
    """Later sources win. `auth_file` is pnpm's setting for a file that takes the place of the user's."""
    from_env = {
        _setting_name(found[1]): value
        for name, value in sorted(env.items())
        if value and (found := re.fullmatch(r"(?i)p?npm_config_(.+)", name))
    }
    user_file = Path(auth_file or from_env.get("npmrc-auth-file") or from_env.get("userconfig", "~/.npmrc"))
    settings: dict[str, str] = {}
    for path in (user_file.expanduser(), pnpm_config_dir(env) / "rc", pnpm_config_dir(env) / "auth.ini"):
        settings |= {_expand(key, env): _expand(value, env) for key, value in _entries(path).items()}
    # Like pnpm, never let a project's file send a variable's value anywhere, or name a program to run.
    of_project = _entries(directory / ".npmrc").items()
    settings |= {key: value for key, value in of_project if "${" not in key + value and "tokenHelper" not in key}
    return settings | from_env


def _setting_name(variable: str) -> str:
    return variable if variable.startswith("//") else variable.lower().replace("_", "-")


def _entries(path: Path) -> dict[str, str]:
    entries = {}
    for line in read_text(path).splitlines():
        if found := re.match(r"""\s*([^;#=\s][^=]*?)\s*=\s*(?:"(.*)"|'(.*)'|([^;#]*))""", line):
            entries[found[1]] = (found[2] or found[3] or found[4] or "").strip()
    return entries


def _expand(text: str, env: Mapping[str, str]) -> str:
    return re.sub(r"\$\{(\w+)(?:\?|:?-([^}]*))?\}", lambda found: env.get(found[1]) or found[2] or "", text)


def authorization(settings: Mapping[str, str], env: Mapping[str, str], url: str, package: str = "") -> str | None:
    """The header for this address: credentials belong to a host and a path, and the longest path wins."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].removesuffix(":443" if parts.scheme == "https" else ":80")
    segments = [host, *filter(None, parts.path.split("/"))]
    scopes = (f"{package.partition('/')[0]}:", "") if package.startswith("@") else ("",)
    for length in range(len(segments), 0, -1):
        for prefix in (f"//{'/'.join(segments[:length])}{slash}:{scope}" for scope in scopes for slash in ("/", "")):
            if helper := settings.get(prefix + "tokenHelper"):
                token = output_of([helper] if Path(helper).is_file() else helper.split(), env).strip()
                return token if re.match(r"[A-Za-z]+ ", token) else f"Bearer {token}"
            if token := settings.get(prefix + "_authToken", ""):
                return f"Bearer {token}"
            if pair := settings.get(prefix + "_auth"):
                return f"Basic {pair}"
            if (user := settings.get(prefix + "username")) and (password := settings.get(prefix + "_password")):
                return "Basic " + base64.b64encode(user.encode() + b":" + base64.b64decode(password)).decode()
    return None
