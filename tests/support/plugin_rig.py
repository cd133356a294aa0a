"""A scratch user with a real DSH, a real pnpm and a loopback registry."""

import json
import subprocess
import threading

from paoding.base import places
from paoding.base.settings import load_settings, update_settings
from paoding.host.installs import find_hosts
from paoding.plugins.check import check
from paoding.plugins.plan import make_plan
from paoding.plugins.upgrade import upgrade
from support import node_tools, programs
from support.releases import Release

WEB_BUNDLES = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]
_HOST_ANSWERS = {}  # asking a host about itself takes a second, so the tests share what it said


class Rig:
    def __init__(self, box, registry):
        self.box, self.home, self.registry = box, box.home, registry
        self.output = []
        (box.bin / "node").symlink_to(node_tools.node())
        self.npmrc(f"registry={registry.url}")
        update_settings(fallback_registry="", fallback_github_api="")

    def use(self, pnpm="12", host=programs.NEW_HOST):
        (self.box.bin / "pnpm").unlink(missing_ok=True)
        (self.box.bin / "pnpm").symlink_to(node_tools.pnpm(pnpm))
        if host:
            update_settings(dsh_path=str(programs.dsh(host)))
            cache = places.cache_dir() / "hosts.json"
            if host in _HOST_ANSWERS:
                self.box.write(cache, _HOST_ANSWERS[host])
            find_hosts(load_settings())
            _HOST_ANSWERS[host] = cache.read_bytes()
        return self

    def npmrc(self, *lines):
        self.box.write(self.box.root / ".npmrc", "\n".join((*lines, "update-notifier=false\n")))

    def publish(self, *specs, **details):
        for spec in specs:
            self.registry.publish(Release(*spec.rsplit("@", 1), **details))

    def write_profile(self, name, dependencies, disabled=()):
        bundles = WEB_BUNDLES + [plugin for plugin in dependencies if plugin not in disabled]
        manifest = {"name": f"dsh-profile-{name}", "private": True, "dependencies": dependencies}
        manifest["dsh"] = {"profile": {"bundles": bundles}}
        self.box.write(f"profiles/{name}/package.json", json.dumps(manifest, indent=2) + "\n")
        self.box.write(f"profiles/{name}/cordis.patch.yml", "[]\n")
        workspace = "packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n"
        self.box.write(f"profiles/{name}/pnpm-workspace.yaml", workspace)

    def install(self, dependencies, profile="web", disabled=()):
        self.write_profile(profile, dependencies, disabled)
        self.pnpm(profile, "install")

    def lay_out(self, installed, profile="web"):
        """A profile's files without running pnpm, for tests that only check."""
        self.write_profile(profile, installed)
        for name, version in installed.items():
            Release(name, version).write_to(self.home.profile(profile).directory / "node_modules" / name)

    def pnpm(self, profile, *arguments):
        directory = self.home.profile(profile).directory
        result = subprocess.run(["pnpm", *arguments], cwd=directory, capture_output=True, stdin=subprocess.DEVNULL)
        assert result.returncode == 0, result.stdout + result.stderr

    def commit(self, release, tag=None):
        """Put a release in a git repository named after it, and return that repository's spec."""
        folder = release.write_to(self.box.root / "git" / release.name)
        steps = [["init", "-b", "main"], ["add", "."], ["commit", "-m", release.version]]
        for step in steps + ([["tag", "-a", tag, "-m", tag]] if tag else []):
            git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *step]
            subprocess.run(git, cwd=folder, check=True, capture_output=True)
        return f"git+{folder.as_uri()}"

    def check(self):
        return {found.name: found for found in check(self.home, load_settings()).everything}

    def plan(self):
        return make_plan(self.home, load_settings(), check(self.home, load_settings()).upgradable)

    def upgrade(self, plan=None, cancel=None, **options):
        plan = plan or self.plan()
        outcomes = upgrade(self.home, plan.steps, self.output.append, cancel or threading.Event(), **options)
        return [*plan.refusals, *outcomes]

    def manifest(self, profile="web"):
        return json.loads(self.home.profile(profile).manifest.read_bytes())

    def version(self, name, profile="web"):
        path = self.home.profile(profile).directory / "node_modules" / name / "package.json"
        return json.loads(path.read_bytes())["version"]

    def contents(self, profile="web"):
        """Every file and link of a profile with its mode, but for the host's own logs."""
        root = self.home.profile(profile).directory
        return {
            str(path.relative_to(root)): path.readlink()
            if path.is_symlink()
            else (path.read_bytes(), path.stat().st_mode)
            for path in root.rglob("*")
            if (path.is_symlink() or path.is_file()) and ".plugin-manager" not in path.parts
        }
