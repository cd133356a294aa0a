"""Findings in words, the same in the terminal, the menu and the window."""

import time
from collections.abc import Iterable

from paoding.base.i18n import _, listed, ngettext, sentences
from paoding.plugins.findings import Finding
from paoding.plugins.snapshots import Snapshot


def ago(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    if minutes < 1:
        return _("just now")
    if minutes < 60:
        return ngettext("{n} minute ago", "{n} minutes ago", minutes).format(n=minutes)
    if minutes < 48 * 60:
        return ngettext("{n} hour ago", "{n} hours ago", minutes // 60).format(n=minutes // 60)
    return ngettext("{n} day ago", "{n} days ago", minutes // 1440).format(n=minutes // 1440)


def status(finding: Finding) -> str:
    if finding.rolled_back and finding.can_upgrade:
        return _("{version} was tried and rolled back").format(version=finding.target)
    if finding.state == "needs-dsh" and finding.target:
        return _("{version} is the newest for your DSH").format(version=finding.target)
    return {
        "current": _("Up to date"),
        "update": _("{version} available"),
        "needs-dsh": _("{version} needs a newer DSH"),
        "held": _("Held"),
        "skipped": _("{version} skipped"),
        "link": _("Development link"),
        "fixed": _("Fixed source"),
        "unknown": _("Not checked"),
        "failed": _("Check failed"),
    }[finding.state].format(version=finding.target or finding.latest)


def details(finding: Finding) -> list[str]:
    lines = []
    if finding.released and finding.on_offer:
        lines.append(_("Released {when}.").format(when=ago(finding.released)))
        if finding.is_young and finding.target:
            lines[0] = sentences(lines[0], _("A release under 24 hours old needs its own confirmation."))
    return [*lines, *filter(None, [finding.note, finding.rolled_back]), *finding.causes]


def title(finding: Finding) -> str:
    return f"{finding.name} ({finding.profile})" if finding.profile else finding.name


def restart_advice() -> str:
    return _("Restart DSH to load the change.")


def proxy_hint() -> str:
    return _("Behind a proxy? Set https-proxy in ~/.npmrc, or HTTPS_PROXY. Your browser's proxy is not used.")


def failure_causes(failed: Iterable[Finding]) -> list[str]:
    """Each cause once, with what it kept from being checked."""
    names: dict[str, list[str]] = {}
    for finding in failed:
        for cause in finding.causes:
            names.setdefault(cause, []).append(finding.name)
    return [f"{cause} ({', '.join(hit[:3])}{', …' if hit[3:] else ''})" for cause, hit in names.items()]


def presets_not_made(cause: object) -> str:
    return _("The presets could not be regenerated: {cause}").format(cause=cause)


def undone(snapshot: Snapshot) -> str:
    versions = listed(f"{change.name} {change.old}" for change in snapshot.record.changes)
    return _("Went back to {versions} in profile {profile}.").format(profile=snapshot.record.profile, versions=versions)
