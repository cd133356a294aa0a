"""The state of the version check in a few words, for the page and the menu."""

from datetime import datetime

from paoding.base.i18n import _, capped, ngettext
from paoding.plugins import wording
from paoding.service.updates_state import UpdatesState

_MOST_CAUSES = 6


def headline(state: UpdatesState) -> str:
    if state.is_upgrading:
        return state.activity or _("Changing plugins…")
    if state.is_waiting_for_desktop:
        return _("Waiting for DSH Desktop to quit…")
    if state.is_checking:
        return _("Checking for updates…")
    if state.has_failed:
        return _("Version check failed")
    if state.findings.checked_at is None:
        return _("Not checked yet")
    offers = sum(1 for found in state.findings.everything if found.on_offer)
    found = ngettext("{n} new version", "{n} new versions", offers).format(n=offers)
    if not offers:
        found = _("Nothing new") if state.findings.plugins else _("No plugins are installed")
    return _("{result} · checked {time}").format(result=found, time=clock(state.findings.checked_at))


def failure_lines(state: UpdatesState) -> list[str]:
    causes = [state.check_error] if state.check_error else wording.failure_causes(state.findings.failed)
    lines = capped(causes, _MOST_CAUSES)
    lines.append(wording.proxy_hint())
    if state.findings.succeeded_at:
        lines.append(_("Last complete check: {time}.").format(time=clock(state.findings.succeeded_at)))
    if state.next_check_at:
        lines.append(_("Next try: {time}.").format(time=clock(state.next_check_at)))
    return lines


def clock(moment: float) -> str:
    """With its date: this text stays on the screen, where "5 minutes ago" would go stale."""
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"
