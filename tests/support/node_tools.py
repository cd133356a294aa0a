"""Real pnpm releases, the Node they need, and npm's own semver, installed from npm."""

import platform
import subprocess
import sys

from support import programs

NODE = "24"
# 11.7 is the one that DSH Desktop bundles.
PNPM = {"10": "10.34.11", "11.7": "11.7.0", "11": "11.29.2", "12": "12.31.0"}


def from_npm(name, package):
    def install(folder):
        command = ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--silent", package]
        subprocess.run(command, check=True, env=programs.INSTALL_ENV)

    return programs.installed(name, install) / "node_modules"


def node():
    package = f"node-{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
    return from_npm(f"node-{NODE}", f"{package}@{NODE}") / package / "bin" / "node"


def pnpm(line):
    return from_npm(f"pnpm-{PNPM[line]}", f"pnpm@{PNPM[line]}") / ".bin" / "pnpm"


def corepack():
    return from_npm("corepack-0.34", "corepack@0.34") / ".bin" / "corepack"


def semver():
    """The version that DSH 0.2.1 carries."""
    return from_npm("semver-7.8.5", "semver@7.8.5") / "semver"
