"""What the user can do about the team. The tray menu and the overview page show the same actions."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from paoding.base import places
from paoding.base.i18n import _, capped, ngettext
from paoding.gui.widgets import confirm, open_file, tooltip
from paoding.service.notices import Notice
from paoding.service.report import Request
from paoding.service.team_service import TeamService


def about_retired() -> str:
    return _("A team or role that leaves the config is retired: it is kept so that its conversations still resume.")


class TeamActions(QObject):
    def __init__(self, team: TeamService, notify: Callable[[Notice], None]) -> None:
        super().__init__()
        self._team, self._notify = team, notify
        self.regenerate = self._action(_("Regenerate presets"), lambda: team.submit(Request(ask_dsh_again=True)))
        self.pause = self._action("", lambda: team.set_paused(not team.state.paused))
        self.make_default = self._action("", lambda: team.submit(Request("make-default")))
        self.open_config = self._action(_("Open config"), lambda: self._open(team.home.config))
        self.open_log = self._action(_("Open log"), lambda: self._open(places.log_file()))
        # These appear only when they apply.
        self.restore = self._action(_("Restore the last good config"), lambda: team.submit(Request("restore")))
        self.reset = self._action(_("Start with a fresh config"), lambda: team.submit(Request("reset")))
        self.disable_plugin = self._action(
            _("Switch off the dsh-paoding plugin"), lambda: team.submit(Request("disable-plugin"))
        )
        self.prune = self._action("", self._prune)
        self.prune.setToolTip(tooltip(about_retired()))
        self.remedies = [self.restore, self.reset, self.disable_plugin, self.prune]
        self.refresh()

    def refresh(self) -> None:
        state = self._team.state
        report = state.report
        can_choose = bool(report and report.teams and not report.broken_patches)
        can_restore = bool(report and (report.config_is_empty or (report.config_is_refused and report.teams)))
        is_default, retired = bool(report and report.is_default), len(report.retired) if report else 0
        self.pause.setText(_("Resume watching") if state.paused else _("Pause watching"))
        self.make_default.setText(_("The team is DSH's default") if is_default else _("Make the team DSH's default"))
        self.make_default.setEnabled(can_choose and not is_default)
        self.restore.setVisible(can_restore)
        self.reset.setVisible(bool(report and report.config_is_empty))
        self.disable_plugin.setVisible(bool(report and report.npm_plugin_profiles))
        self.prune.setVisible(retired > 0)
        self.prune.setText(
            ngettext("Delete {n} retired preset…", "Delete {n} retired presets…", retired).format(n=retired)
        )

    def _action(self, text: str, run: Callable[[], object]) -> QAction:
        action = QAction(text, self)
        action.triggered.connect(lambda: run())
        return action

    def _open(self, path: Path) -> None:
        if not open_file(path):
            self._notify(Notice(_("No program is set up to open this file"), str(path), is_error=True, topic="open"))

    def _prune(self) -> None:
        retired = self._team.state.report.retired if self._team.state.report else []
        question = ngettext("Delete this retired preset?", "Delete these retired presets?", len(retired))
        loss = ngettext(
            "Conversations saved on it will no longer resume.",
            "Conversations saved on them will no longer resume.",
            len(retired),
        )
        names = capped([preset.name for preset in retired], 12)
        if confirm(None, question, "\n".join([*names, "", loss]), _("Delete")):
            self._team.submit(Request("prune", presets=tuple(preset.id for preset in retired)))
