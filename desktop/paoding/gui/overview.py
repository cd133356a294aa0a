"""The first page: how things stand, what is wrong, and the same actions as the tray menu."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QPushButton, QSystemTrayIcon, QVBoxLayout, QWidget

from paoding.base.i18n import _, capped
from paoding.gui import icons, status
from paoding.gui.actions import TeamActions, about_retired
from paoding.gui.widgets import (
    ActionButton,
    ActionPanel,
    Page,
    button,
    heading,
    label,
    paragraph,
    row,
    show_text,
    subheading,
)
from paoding.service.report import Report
from paoding.service.team_service import TeamService

if TYPE_CHECKING:
    from paoding.gui.window import MainWindow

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
        everyday = (actions.open_config, actions.regenerate, actions.pause, actions.open_log)
        self.column.addLayout(row(*map(ActionButton, everyday), None))

        self._doctor = button(_("Run the doctor"), partial(self._turn_to, "doctor"))
        self.sections = {
            "faults": _Section(_("Problems"), ActionButton(actions.restore), ActionButton(actions.reset), self._doctor),
            "get": _Section(_("Install DSH")),
            "plugin": _Section(_("The npm plugin"), ActionButton(actions.disable_plugin)),
            "warnings": _Section(_("Warnings")),
            "retired": _Section(_("Retired presets"), ActionButton(actions.prune)),
        }
        for section in self.sections.values():
            self.column.addWidget(section)

        self._facts = {name: paragraph() for name in ("config", "host", "teams")}
        facts = QFormLayout(horizontalSpacing=20, verticalSpacing=8, labelAlignment=Qt.AlignmentFlag.AlignLeft)
        for name, caption in (("config", _("Config")), ("host", _("Host")), ("teams", _("Teams"))):
            facts.addRow(label(caption, muted=True), self._facts[name])
        self.column.addSpacing(10)
        self.column.addLayout(facts)
        self.column.addSpacing(10)
        self._add_steps(actions)
        self.column.addStretch()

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
        plugin_is_on = _(
            "This app has taken over from the dsh-paoding plugin, which is still on and can overwrite the team."
        )
        kept = _("The last good presets stay in place.") if report.errors and report.teams else ""
        has_no_host = any(host.path is None for host in report.hosts)
        said_above = {*report.broken_patches, *(one for one in report.warnings if has_no_host and one.path is None)}
        home = self._team.home.root
        self.sections["faults"].say(kept, [problem.brief(home) for problem in report.faults])
        self.sections["get"].say(how_to_get * has_no_host)
        self.sections["plugin"].say(plugin_is_on * bool(report.npm_plugin_profiles))
        self.sections["warnings"].say("", [one.brief(home) for one in report.warnings if one not in said_above])
        self.sections["retired"].say(about_retired() * bool(report.retired), [preset.name for preset in report.retired])
        self._doctor.setVisible(any(problem.path != report.config for problem in report.faults))
        how_to_use = _('In DSH, start a new conversation on the preset "{name}".')
        self._how_to_use.setText(how_to_use.format(name=report.teams[0].name) if report.teams else _("None yet"))
        self._facts["config"].setText(report.config)
        self._facts["host"].setText("\n".join("  ·  ".join(filter(None, (h.describe(), h.path))) for h in report.hosts))
        self._facts["teams"].setText("\n".join(team.name for team in report.teams) or _("None yet"))

    def _add_steps(self, actions: TeamActions) -> None:
        self._how_to_use = paragraph(muted=True)
        self.column.addWidget(ActionPanel(_("Use the team"), self._how_to_use, ActionButton(actions.make_default)))
        for page, title, text, verb in (
            (
                "team",
                _("Change the team"),
                _("Give each role its model, tools and skills, or add roles of your own."),
                _("Edit the team"),
            ),
            (
                "live",
                _("Link to DSH while it runs"),
                _("For side questions, fresh starts and swarms."),
                _("Open Live link"),
            ),
            (
                "doctor",
                _("DSH will not start?"),
                _("The doctor names the plugin or the line at fault, and offers a fix."),
                _("Run the doctor"),
            ),
        ):
            self.column.addWidget(
                ActionPanel(title, label(text, muted=True), button(verb, partial(self._turn_to, page)))
            )

    def _turn_to(self, page: str) -> None:
        cast("MainWindow", self.window()).show_page(page)


class _Section(QWidget):
    """A title, a list, a sentence and buttons. It is hidden while it has nothing to say."""

    def __init__(self, title: str, *buttons: QPushButton) -> None:
        super().__init__()
        self._items: list[str] = []
        self._list, self._sentence = QFormLayout(horizontalSpacing=8, verticalSpacing=6), paragraph()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addWidget(subheading(title))
        column.addLayout(self._list)
        column.addWidget(self._sentence)
        if buttons:
            column.addLayout(row(*buttons, None))

    def say(self, sentence: str, items: Sequence[str] = ()) -> None:
        if (items := capped(items, _LISTED)) != self._items:
            self._items = items
            while self._list.rowCount():
                self._list.removeRow(0)
            for item in items:
                self._list.addRow(label("•"), paragraph(item))
        show_text(self._sentence, sentence)
        self.setVisible(bool(sentence or items))
