"""The settings of swarms, routed sub-agents and engines."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLabel, QLineEdit, QVBoxLayout, QWidget

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.engines.detect import find_engine
from paoding.engines.model import TITLES
from paoding.generate.roster import read_roster
from paoding.gui.widgets import button, checkbox, label, show_text, subheading
from paoding.service import preferences
from paoding.service.live import LiveService

_INDENT = 24


class ToolSettings(QWidget):
    _done = Signal(str, str, object)  # the key that was changed, an error, and the values

    def __init__(self, live: LiveService) -> None:
        super().__init__()
        self._live, self._switches = live, live.state.tool_switches
        self._engines: set[str] = set()  # those installed; the worker fills in these two
        self._roles: list[str] = []
        self._worker = ThreadPoolExecutor(1, "settings")
        self._done.connect(self._show)
        self.fields: dict[str, QCheckBox | QComboBox | QLineEdit] = {}
        self.errors: dict[str, QLabel] = {}  # these two by the switch that heads a section
        self._sections: dict[str, QWidget] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(subheading(_("Tools for the model")))
        self._column.addWidget(label(_("They need the bridge, and cost tokens on every request."), muted=True))
        self.unbridged = label("⚠ " + _("The model gets these tools only once you install the bridge."), bold=True)
        self._column.addWidget(self.unbridged)

        form = self._section("swarm_tools", _("Swarms: split a goal among parallel sub-agents"))
        form.addRow(label(_("Ask in DSH: “Use a swarm to …”. Each sub-agent takes one slice of the goal."), muted=True))
        form.addRow(_("Slices at a time"), self._choice("swarm_concurrency", {n: str(n) for n in range(1, 9)}))
        starts = {"spawn": _("With their task alone (spawn)"), "fork": _("With the conversation so far (fork)")}
        form.addRow(_("Slices start"), self._choice("swarm_start", starts))
        form.addRow(_("Role in your team"), self._choice("swarm_role", {}))
        form.addRow(_("Models"), self._text("swarm_models", _("Separated by commas; the slices take them in turn")))
        form.addRow(self._switch("swarm_reviewer", _("End with an independent review")))
        form.addRow(_("Reviewer's model"), self._text("swarm_reviewer_model", _("The role's, or the caller's")))

        form = self._section("routed_tools", _("Routed sub-agents: any preset, model or engine"))
        form.addRow(self._switch("routed_only", _("Turn DSH's own subagent tools away (roles are not affected)")))
        warning = _("Engines run outside DSH's sandbox, under their own checks, at the caller's permission level.")
        form.addRow(label(warning, muted=True))
        for engine, title in TITLES.items():
            form.addRow(self._switch(f"engine_{engine}", title))
        board = button(_("Open the board"), lambda: live.show_board and live.show_board())
        self._column.addSpacing(10)
        self._column.addWidget(board, alignment=Qt.AlignmentFlag.AlignLeft)

    def refresh(self) -> None:
        state, is_wanted = self._live.state, not all(section.isHidden() for section in self._sections.values())
        self.unbridged.setVisible(is_wanted and not state.installed)
        if state.tool_switches != self._switches:
            self._switches = state.tool_switches
            self._change("", None)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._change("", None)

    def _section(self, key: str, title: str) -> QFormLayout:
        self._sections[key], self.errors[key] = QWidget(visible=False), label(bold=True)
        self.errors[key].hide()
        self._column.addSpacing(4)
        for widget in (self._switch(key, title), self.errors[key], self._sections[key]):
            self._column.addWidget(widget)
        form = QFormLayout(self._sections[key], horizontalSpacing=18, labelAlignment=Qt.AlignmentFlag.AlignLeft)
        form.setContentsMargins(_INDENT, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.ExpandingFieldsGrow)
        return form

    def _switch(self, key: str, text: str) -> QCheckBox:
        self.fields[key] = box = checkbox(text)
        box.clicked.connect(lambda checked: self._change(key, checked))
        return box

    def _choice(self, key: str, options: dict[Any, str]) -> QComboBox:
        self.fields[key] = box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        for value, text in options.items():
            box.addItem(text, value)
        box.activated.connect(lambda: self._change(key, box.currentData()))
        return box

    def _text(self, key: str, hint: str) -> QLineEdit:
        self.fields[key] = line = QLineEdit(placeholderText=hint)

        def save() -> None:
            if line.isModified():
                line.setModified(False)
                self._change(key, line.text())

        line.editingFinished.connect(save)
        return line

    def _change(self, key: str, value: object) -> None:
        self._worker.submit(self._work, key, value)

    def _work(self, key: str, value: object) -> None:
        error, values = "", {}
        try:
            values = preferences.current()
            if key:
                preferences.change(key, value)
                values = preferences.current()
            teams = (team for team in read_roster(self._live.home).teams if not team.retired)
            self._roles = [member.role for team in teams for member in team.members]
        except PaodingError as failure:
            error = str(failure)
        self._engines = set(filter(find_engine, TITLES))
        self._done.emit(key, error, values)

    def _show(self, changed: str, error: str, values: dict[str, Any]) -> None:
        blamed = "routed_tools" if changed.startswith(("routed", "engine")) else "swarm_tools"
        for key, section in self._sections.items():
            section.setVisible(bool(values.get(key)))
            show_text(self.errors[key], error if key == blamed else "")
        self.refresh()
        self.fields["swarm_reviewer_model"].setEnabled(bool(values.get("swarm_reviewer")))
        roles = cast("QComboBox", self.fields["swarm_role"])
        roles.clear()
        for role in dict.fromkeys(filter(None, (*self._roles, values.get("swarm_role")))):
            roles.addItem(role, role)
        for key in self.fields.keys() & values.keys():
            field = self.fields[key]
            if isinstance(field, QCheckBox):
                field.setChecked(values[key])
            elif isinstance(field, QComboBox):
                field.setCurrentIndex(field.findData(values[key]))
            elif not field.isModified():
                field.setText(values[key])
        for engine, title in TITLES.items():
            text = _("Allow {engine}") if engine in self._engines else _("Allow {engine} (not installed)")
            self.fields[f"engine_{engine}"].setProperty("text", text.format(engine=title))
