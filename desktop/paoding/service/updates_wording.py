"""The questions and notices of the update service."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paoding.base.i18n import _, capped, labelled, ngettext
from paoding.plugins import wording
from paoding.plugins.findings import Finding
from paoding.plugins.snapshots import Snapshot
from paoding.service.notices import Action, Notice
from paoding.service.updates_state import Question

if TYPE_CHECKING:
    from paoding.plugins.plan import Plan

TOPIC = "updates"
_NAMED_IN_A_NOTICE = 4


def upgrade_question(plan: "Plan", *, pulls_in_young: bool = False) -> Question:
    lines = []
    for step in plan.steps:
        found = step.finding
        age = _("released {when}").format(when=wording.ago(found.released)) if found.released else None
        lines.append(f"{wording.title(found)}  {found.installed} → {found.target}" + (f", {age}" if age else ""))
    if plan.waits_for_desktop:
        lines.append(_("DSH Desktop is running, and its profile is changed only once it has quit."))
    young = [step.finding.is_young for step in plan.steps]
    if any(young):
        lines.append(_("A release under 24 hours old is left out unless you allow it."))
    return Question(
        ngettext("Upgrade {n} plugin?", "Upgrade {n} plugins?", len(plan.steps)).format(n=len(plan.steps)),
        tuple(lines),
        _("Upgrade when DSH Desktop quits") if plan.waits_for_desktop else _("Upgrade"),
        tuple(command for step in plan.steps for command in step.shown_commands),
        _("Allow releases under 24 hours old, waiving pnpm's safety delay") if any(young) or pulls_in_young else "",
        needs_extra=all(young),
    )


def undo_question(snapshot: Snapshot, changed: Sequence[str]) -> Question:
    lines = [f"{change.name}  {change.new} → {change.old}" for change in snapshot.record.changes]
    if changed:
        lines.append(_("This also takes back later changes to: {names}.").format(names=", ".join(changed)))
    lines.append(_("Your cordis.patch.yml stays as it is."))
    title = _("Undo the last upgrade in {profile}?").format(profile=snapshot.record.profile)
    return Question(title, tuple(lines), _("Undo"))


def news_notice(news: Sequence[Finding], action: Action) -> Notice:
    lines = [labelled(wording.title(found), wording.status(found)) for found in news]
    title = ngettext("{n} new version", "{n} new versions", len(news)).format(n=len(news))
    return Notice(title, "\n".join(capped(lines, _NAMED_IN_A_NOTICE)), action=action, topic=TOPIC)
