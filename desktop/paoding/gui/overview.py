"""The first page: how things stand, what is wrong, and the same actions as the tray menu."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QSystemTrayIcon

from paoding.base.errors import Problem
from paoding.base.i18n import _
from paoding.gui import icons, status
from paoding.gui.actions import TeamActions
from paoding.gui.widgets import ActionButton, Page, heading, label
from paoding.service.report import Report
from paoding.service.team_service import TeamService

_LISTED = 30


class OverviewPage(Page):
    def __init__(self, team: TeamService, actions: TeamActions) -> None:
        super().__init__()
        self._team = team
        self._icon, self._headline = QLabel(), heading()
        top = QHBoxLayout()
        top.setSpacing(12)
        top.addWidget(self._icon)
        top.addWidget(self._headline, 1)
        self.column.addLayout(top)
        self._no_tray = label(
            _("This desktop has no system tray, so the team is kept up to date only while this window is open."),
            muted=True,
        )
        self.column.addWidget(self._no_tray)
        self._add_buttons([actions.open_config, actions.regenerate, actions.pause, actions.make_default])

        self._sections = {
            name: (label(title, bold=True), label())
            for name, title in (("get", _("Install DSH")), ("errors", _("Problems")), ("warnings", _("Warnings")))
        }
        for title, body in self._sections.values():
            title.setContentsMargins(0, 10, 0, 0)
            self.column.addWidget(title)
            self.column.addWidget(body)
        self._add_buttons(actions.remedies)

        self._facts = {name: label() for name in ("config", "host", "teams")}
        facts = QFormLayout(horizontalSpacing=20, verticalSpacing=8, labelAlignment=Qt.AlignmentFlag.AlignLeft)
        for name, caption in (("config", _("Config")), ("host", _("Host")), ("teams", _("Teams"))):
            facts.addRow(label(caption, muted=True), self._facts[name])
        self.column.addSpacing(10)
        self.column.addLayout(facts)
        self.column.addStretch()
        self._add_buttons([actions.open_log])

    def refresh(self) -> None:
        state = self._team.state
        health, sentence = status.describe(state)
        self._icon.setPixmap(icons.icon(health).pixmap(36, 36))
        self._headline.setText(sentence)
        self._no_tray.setVisible(not QSystemTrayIcon.isSystemTrayAvailable())
        report = state.report or Report(str(self._team.home.root), str(self._team.home.config))
        how_to_get = _(
            "Install DeepSeek Harness with “npm install -g @deepseek-ai/dsh”, or its Desktop app. "
            "Your team is ready, and is fitted to DSH as soon as it appears."
        )
        texts = {
            "get": how_to_get if any(host.path is None for host in report.hosts) else "",
            "errors": _listed(report.errors),
            "warnings": _listed(report.warnings),
        }
        for name, (title, body) in self._sections.items():
            body.setText(texts[name])
            title.setVisible(bool(texts[name]))
            body.setVisible(bool(texts[name]))
        self._facts["config"].setText(report.config)
        self._facts["host"].setText("\n".join("  ·  ".join(filter(None, (h.describe(), h.path))) for h in report.hosts))
        self._facts["teams"].setText("\n".join(team.name for team in report.teams) or _("None yet"))

    def _add_buttons(self, actions: list[QAction]) -> None:
        row = QHBoxLayout()
        for action in actions:
            row.addWidget(ActionButton(action))
        row.addStretch()
        self.column.addLayout(row)


def _listed(problems: tuple[Problem, ...]) -> str:
    more = [_("…and {n} more").format(n=len(problems) - _LISTED)] if problems[_LISTED:] else []
    return "\n".join([*(f"•  {problem.brief()}" for problem in problems[:_LISTED]), *more])
