"""The questions and notices of the update service."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from paoding.base.i18n import _, capped, labelled, listed, ngettext
from paoding.plugins import wording
from paoding.plugins.findings import Finding
from paoding.plugins.outcomes import Outcome
from paoding.plugins.snapshots import Snapshot
from paoding.service.notices import Action, Notice
from paoding.service.updates_state import Question

if TYPE_CHECKING:
    from paoding.plugins.plan import Plan

TOPIC = "updates"
_NAMED_IN_A_NOTICE = 4


def upgrade_question(plan: "Plan", *, pulls_in_young: bool = False) -> Question:
    """`pulls_in_young` is for a release that is old enough itself, but is known to need one that is not."""
    question = _upgrade_question(plan, allow_young=False)
    if pulls_in_young or any(step.finding.is_young for step in plan.steps):
        extra = _("Allow releases under 24 hours old, waiving pnpm's safety delay")
        return replace(question, extra=extra, with_extra=_upgrade_question(plan, allow_young=True))
    return question


def _upgrade_question(plan: "Plan", *, allow_young: bool) -> Question:
    from paoding.plugins.plan import batches

    steps = [step for step in plan.steps if allow_young or not step.finding.is_young]
    lines = []
    for step in plan.steps:
        found = step.finding
        age = found.released and _("released {when}").format(when=wording.ago(found.released))
        remarks = (
            age,
            found.rolled_back and _("rolled back last time"),
            step not in steps and _("left out as too new"),
        )
        change = f"{wording.title(found)}  {found.installed} → {found.target}"
        lines.append("  ·  ".join([change, *(remark for remark in remarks if isinstance(remark, str) and remark)]))
    if plan.waits_for_desktop:
        lines.append(_("DSH Desktop is running, and its profile is changed only once it has quit."))
    if len(together := batches(steps)) < len(steps):
        lines.append(_("If they fail together, each is tried alone."))
    count = len(steps) or len(plan.steps)
    return Question(
        ngettext("Upgrade {n} plugin?", "Upgrade {n} plugins?", count).format(n=count),
        tuple(lines),
        _("Upgrade when DSH Desktop quits") if plan.waits_for_desktop else _("Upgrade"),
        tuple(command for batch in together for command in batch.shown_commands),
        can_accept=bool(steps),
    )


def tally(outcomes: Sequence[Outcome]) -> str:
    """For a notification, which has no room for each reason."""
    if len(outcomes) == 1:
        return str(outcomes[0])
    names = {
        "upgraded": _("Upgraded"),
        "unverified": _("Installed, start not verified"),
        "refused": _("Not upgraded"),
        "restored": _("Rolled back"),
        "unfinished": _("Not rolled back yet"),
    }
    groups = ((name, [one.finding.name for one in outcomes if one.status == status]) for status, name in names.items())
    return "\n".join(labelled(name, listed(capped(group, _NAMED_IN_A_NOTICE))) for name, group in groups if group)


def undo_question(snapshot: Snapshot, changed: Sequence[str]) -> Question:
    lines = [f"{change.name}  {change.new} → {change.old}" for change in snapshot.record.changes]
    if changed:
        lines.append(_("This also takes back later changes to: {names}.").format(names=", ".join(changed)))
    lines.append(_("Only the plugins go back. Your DSH settings stay as they are."))
    title = _("Undo the last upgrade in {profile}?").format(profile=snapshot.record.profile)
    return Question(title, tuple(lines), _("Undo"))


def news_notice(news: Sequence[Finding], action: Action) -> Notice:
    lines = [labelled(wording.title(found), wording.status(found)) for found in news]
    title = ngettext("{n} new version", "{n} new versions", len(news)).format(n=len(news))
    return Notice(title, "\n".join(capped(lines, _NAMED_IN_A_NOTICE)), action=action, topic=TOPIC)
