"""Plugins installed from an archive or a folder: the only newer version there can be is in the same place."""

import base64
import hashlib
import io
import json
import tarfile
import zlib
from pathlib import Path

from msgspec.structs import replace

from paoding.base.errors import PaodingError, Problem
from paoding.base.files import Json, read_bytes, read_json, read_text
from paoding.base.i18n import _
from paoding.plugins import versions
from paoding.plugins.check_registry import needing_host
from paoding.plugins.compatibility import unmet_requirement
from paoding.plugins.findings import Finding
from paoding.plugins.inventory import LOCKFILE, Plugin


def local_path(plugin: Plugin) -> Path:
    return plugin.profile.directory / Path(plugin.source.location).expanduser()


def check_file(found: Finding, plugin: Plugin, host_version: str) -> Finding:
    path = local_path(plugin)
    if path.is_dir():
        manifest = read_json(path / "package.json")
    else:
        manifest = _manifest_in(archive) if (archive := read_bytes(path, limit_mb=500)) else {}
    if not manifest:
        raise PaodingError(Problem.at(path, _("The plugin was installed from here, and it is gone.")))
    return _compare(found, plugin, manifest, host_version, has_changed=False)


def check_tarball(found: Finding, plugin: Plugin, archive: bytes, host_version: str) -> Finding:
    digest = "sha512-" + base64.b64encode(hashlib.sha512(archive).digest()).decode()
    locked = [line for line in read_text(plugin.profile.directory / LOCKFILE).splitlines() if "integrity:" in line]
    recorded = next((line for line in locked if plugin.source.location in line), "")
    found = replace(found, digest=digest if recorded else "")
    found = _compare(found, plugin, _manifest_in(archive), host_version, has_changed=found.digest not in recorded)
    if found.state != "current":
        return found
    note = _("Its address holds nothing newer. A release at another address cannot be seen.")
    return replace(found, state="fixed", note=note)


def _compare(found: Finding, plugin: Plugin, manifest: Json, host_version: str, *, has_changed: bool) -> Finding:
    found = replace(found, latest=str(manifest.get("version")))
    if not (versions.is_newer(found.latest, plugin.version) or (has_changed and found.latest == plugin.version)):
        return found
    needed = unmet_requirement(manifest, host_version, plugin.profile)
    return needing_host(found, needed, host_version) if needed else replace(found, state="update", target=found.latest)


def _manifest_in(archive: bytes) -> Json:
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as members:
            for member in members:
                if Path(member.name).parts[1:] == ("package.json",) and (file := members.extractfile(member)):
                    return dict(json.load(file))
    except (tarfile.TarError, zlib.error, EOFError, OSError, ValueError, TypeError):
        pass
    raise PaodingError(_("The archive that it was installed from does not hold a package now."))
