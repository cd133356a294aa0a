"""Tiny DSH plugins, healthy or broken."""

from __future__ import annotations

import gzip
import io
import json
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Behaviour = Literal[
    "ok",
    "throw-import",  # the module throws while it is evaluated
    "throw-apply",  # apply() throws
    "throw-later",  # an uncaught exception one second after apply()
    "exit",  # apply() ends the process, so nothing names the plugin
    "syntax-error",
    "missing-import",  # imports a package that is not installed
    "missing-service",  # injects a service that nothing provides
    "hang",  # apply() never settles
    "bad-patch",  # the bundle's patch file is not YAML
    "missing-patch",  # the manifest names a patch file that the tarball lacks
    "no-bundle",  # a plain library without dsh.bundle
]
DAY = 86_400.0
LOADED_MARKER = "FIXTURE-LOADED"


@dataclass(frozen=True)
class Release:
    """One version of one plugin."""

    name: str
    version: str
    age: float = 30 * DAY
    """Seconds since publication. The default is clear of pnpm's minimumReleaseAge."""
    tag: str | None = "latest"
    """The dist-tag that publishing moves to this version, if any."""
    behaviour: Behaviour = "ok"
    manifest: Mapping[str, Any] = field(default_factory=dict)
    """Extra package.json fields, such as engines, peerDependencies or scripts."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Extra or replacement files, by path inside the package."""

    @property
    def spec(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def tarball_path(self) -> str:
        return f"/{self.name}/-/{self.name.rpartition('/')[2]}-{self.version}.tgz"

    def package_json(self) -> dict[str, Any]:
        base: dict[str, Any] = {"name": self.name, "version": self.version, "type": "module", "main": "index.js"}
        if self.behaviour != "no-bundle":
            base["dsh"] = {"bundle": {"patch": "./cordis.patch.yml"}}
        return {**base, **self.manifest}

    def contents(self) -> dict[str, str]:
        """Every file of the package, by relative path."""
        files = {"package.json": json.dumps(self.package_json(), indent=2) + "\n", "index.js": self._module()}
        if self.behaviour == "bad-patch":
            files["cordis.patch.yml"] = "- insert: [unclosed\n"
        elif self.behaviour not in ("missing-patch", "no-bundle"):
            row_id = self.name.lstrip("@").replace("/", "-")
            files["cordis.patch.yml"] = f"- insert:\n    - id: {row_id}\n      name: '{self.name}'\n"
        return {**files, **self.files}

    def tarball(self, extra: Mapping[str, str] | None = None) -> bytes:
        """The npm tarball; the same description always gives the same bytes."""
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for path, text in sorted({**self.contents(), **(extra or {})}.items()):
                data = text.encode()
                member = tarfile.TarInfo(f"package/{path}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return gzip.compress(buffer.getvalue(), mtime=0)

    def write_to(self, directory: Path) -> Path:
        """Write the unpacked package, for link:, file: and git specs."""
        for path, text in self.contents().items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_text(text, encoding="utf-8")
        return directory

    def _module(self) -> str:
        fail = f"throw new Error({json.dumps(f'fixture failure in {self.spec}')})"
        announce = f"console.error({json.dumps(f'{LOADED_MARKER} {self.spec}')})"
        preludes = {
            "throw-import": fail,
            "syntax-error": "const = ;",
            "missing-import": "import 'fixture-not-installed'",
            "missing-service": "export const inject = ['fixtureNoSuchService']",
        }
        bodies = {
            "throw-apply": fail,
            "throw-later": f"{announce}; setTimeout(() => {{ {fail} }}, 1000)",
            "exit": "process.exit(1)",
            "hang": "await new Promise(() => setInterval(() => {}, 1000))",
        }
        prelude, body = preludes.get(self.behaviour, ""), bodies.get(self.behaviour, announce)
        return f"{prelude}\nexport const name = {json.dumps(self.name)}\nexport async function apply() {{ {body} }}\n"
