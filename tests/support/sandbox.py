"""A scratch user: a home folder, a PATH, and the `paoding` command."""

import json
import os
import subprocess
import sys
from pathlib import Path

from paoding.host.home import Home
from support import programs

PAODING = Path(sys.executable).with_name("paoding")


class Sandbox:
    def __init__(self, root):
        self.root = root
        self.bin = root / "bin"
        self.bin.mkdir(parents=True)
        self.home = Home(root / ".dsh", root / ".dsh" / "dsh-paoding.config.yml")
        self.env = {
            "HOME": str(root),
            "PATH": f"{self.bin}{os.pathsep}/usr/bin{os.pathsep}/bin",
            "DSH_HOME": str(self.home.root),
            "DSH_TELEMETRY_DISABLED": "1",
            "LANG": "C.UTF-8",
            "QT_QPA_PLATFORM": "offscreen",
            # Nothing listens there, so a stray request fails at once without leaving the machine.
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:9"),
            "NO_PROXY": "127.0.0.1,localhost",
        }

        (root / ".npmrc").write_text("registry=http://127.0.0.1:9/\n")  # or version checks would look outside

    def write(self, path, content):
        """`path` is absolute, or relative to DSH's home."""
        path = self.home.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def save_config(self, content):
        return self.write(self.home.config, content)

    def install_dsh(self, version):
        """Put a real host on PATH, in place of any other."""
        (self.bin / ".dsh").symlink_to(programs.dsh(version))
        (self.bin / ".dsh").replace(self.bin / "dsh")

    def claim_dsh_version(self, version, path=None):
        """A `dsh` that only prints a version, for the host generations that cannot be installed."""
        launcher = path or self.bin / "dsh"
        launcher.unlink(missing_ok=True)
        self.write(launcher, f'#!/bin/sh\n[ "$1" = --version ] && echo "{version}"\n').chmod(0o755)
        return launcher

    def run(self, *arguments, expect=0, stdin=""):
        result = subprocess.run(
            [PAODING, *arguments], env=self.env, input=stdin, capture_output=True, encoding="utf-8", timeout=300
        )
        assert result.returncode == expect, result.stdout + result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def json(self, *arguments, expect=0):
        return json.loads(self.run(*arguments, "--json", expect=expect).stdout)

    def files(self):
        """Everything in DSH's home, to compare before and after."""
        found = filter(Path.is_file, self.home.root.rglob("*"))
        return {str(path.relative_to(self.home.root)): path.read_bytes() for path in found}
