"""Homes for the doctor to look at."""

import json

from support.registry import Release


def web_profile(box, patch="[]\n", **plugins):
    """A profile as DSH makes it, with plugins that behave as named."""
    bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", *plugins]
    manifest = {"name": "dsh-profile-web", "private": True, "dependencies": dict.fromkeys(plugins, "1.0.0")}
    box.write("profiles/web/package.json", json.dumps(manifest | {"dsh": {"profile": {"bundles": bundles}}}, indent=2))
    box.write("profiles/web/cordis.patch.yml", patch)
    for name, behaviour in plugins.items():
        Release(name, "1.0.0", behaviour=behaviour).write_to(box.home.root / "profiles/web/node_modules" / name)
    return box.home.profile("web")


def faults(report, status="error"):
    """By check, from what `paoding doctor --json` prints."""
    found = {check["name"]: [f for f in check["findings"] if f["status"] == status] for check in report["checks"]}
    return {name: findings for name, findings in found.items() if findings}


def users_files(box):
    return {name: data for name, data in box.files().items() if "backups" not in name}
