"""The app's own settings. Each is saved as soon as it is changed."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
    QVBoxLayout,
)

from paoding.base import i18n
from paoding.base.errors import PaodingError
from paoding.base.i18n import _, ngettext
from paoding.gui import appearance
from paoding.gui.widgets import Page, button, checkbox, heading, paragraph, row, show_text, subheading
from paoding.service import preferences
from paoding.service.background import Services
from paoding.service.preferences import START_AT_LOGIN, InUse

_INTERVAL = "check_interval_hours"


class GeneralPage(Page):
    language_changed = Signal()
    interval_changed = Signal()
    _done = Signal(str, str, object, object)  # the key that was changed, an error, the values, what is in use

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._home = services.home
        self._worker = ThreadPoolExecutor(1, "settings")  # a path on a dead network drive must not freeze the window
        self._done.connect(self._show)
        self.choices: dict[str, QComboBox] = {}
        self.switches: dict[str, QCheckBox] = {}
        self.paths: dict[str, QLineEdit] = {}
        self.notes: dict[str, QLabel] = {}
        self._refused: dict[str, str] = {}
        self.error = paragraph(bold=True)
        self.error.hide()
        self._form = QFormLayout(horizontalSpacing=20, verticalSpacing=10, labelAlignment=Qt.AlignmentFlag.AlignLeft)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.ExpandingFieldsGrow)
        self.column.addWidget(heading(_("General")))
        self.column.addWidget(self.error)
        self.column.addLayout(self._form)

        self._form.addRow(subheading(_("Appearance")))
        self._choice("language", _("Language"), {"system": _("Same as the system"), **i18n.LANGUAGES})
        self._choice("theme", _("Theme"), {"system": _("Same as the system"), "light": _("Light"), "dark": _("Dark")})
        self._form.addRow(subheading(_("In the background")))
        self._choice(_INTERVAL, _("Check for updates"), {hours: _every(hours) for hours in (1.0, 6.0, 24.0, 168.0)})
        self._switch(START_AT_LOGIN, _("Start when I log in"))
        self._switch("notifications", _("Show notifications (errors are always shown)"))
        self._form.addRow(subheading(_("Locations")))
        for key, caption in (("dsh_home", _("DSH home")), *preferences.PROGRAMS.items()):
            self._path(key, caption)
        self.restart = button(_("Restart to use the new DSH home"), self._restart)
        self.restart.hide()
        self.column.addWidget(self.restart, alignment=Qt.AlignmentFlag.AlignLeft)
        self.column.addStretch()

    def refresh(self) -> None:
        self._worker.submit(self._work, "", None)

    def _choice(self, key: str, caption: str, options: dict[Any, str]) -> None:
        box = self.choices[key] = QComboBox()
        box.setMinimumWidth(self.fontMetrics().height() * 13)
        for value, text in options.items():
            box.addItem(text, value)
        box.activated.connect(lambda index: self._change(key, box.itemData(index)))
        self._form.addRow(caption, box)

    def _switch(self, key: str, caption: str) -> None:
        box = self.switches[key] = checkbox(caption)
        box.clicked.connect(lambda: self._change(key, box.isChecked()))
        self._form.addRow(box)

    def _path(self, key: str, caption: str) -> None:
        edit = self.paths[key] = QLineEdit(placeholderText=_("Automatic"))
        edit.setAccessibleName(caption)
        edit.editingFinished.connect(lambda: self._change(key, edit.text()) if edit.isModified() else None)
        note = self.notes[key] = paragraph(muted=True)
        cell = QVBoxLayout()
        cell.setSpacing(3)
        first_line = row(edit, button(_("Browse…"), partial(self._browse, key, caption)))
        cell.addLayout(first_line)
        cell.addWidget(note)
        title = QLabel(caption)
        title.setMinimumHeight(first_line.sizeHint().height())
        self._form.addRow(title, cell)

    def _browse(self, key: str, caption: str) -> None:
        edit = self.paths[key]
        if key == "dsh_home":
            chosen = QFileDialog.getExistingDirectory(self, caption, edit.text() or str(self._home.root))
        else:
            # A launcher is often a link that an upgrade points elsewhere.
            options = QFileDialog.Option.DontResolveSymlinks
            chosen = QFileDialog.getOpenFileName(self, caption, edit.text() or str(Path.home()), options=options)[0]
        if chosen:
            edit.setText(chosen)
            self._change(key, chosen)

    def _change(self, key: str, value: object) -> None:
        self._worker.submit(self._work, key, value)

    def _work(self, key: str, value: object) -> None:
        try:
            if key:
                preferences.change(key, value)
            self._done.emit(key, "", preferences.current(), preferences.in_use())
        except PaodingError as error:
            self._done.emit(key, str(error), None, None)

    def _show(self, key: str, error: str, values: dict[str, Any] | None, in_use: dict[str, InUse] | None) -> None:
        self._refused[key] = error
        general = [text for name, text in self._refused.items() if text and name not in self.paths]
        show_text(self.error, "\n".join(dict.fromkeys(general)))
        if values is None or in_use is None:
            if key:
                self.refresh()  # puts the controls back as the file has them
            return
        for name, box in self.choices.items():
            if box.findData(value := float(values[name]) if name == _INTERVAL else values[name]) < 0:
                box.addItem(_every(value), value)
            box.setCurrentIndex(box.findData(value))
        for name, switch in self.switches.items():
            switch.setChecked(values[name])
        for name, edit in self.paths.items():
            if name == key or not (edit.isModified() or self._refused.get(name)):
                edit.setText(values[name])
            used = in_use[name]
            note = _("In use: {path}").format(path=used) if used.path else used.note
            if name == "dsh_home" and used.path != str(self._home.root):
                note = _("In use until the app restarts: {path}").format(path=self._home.root)
            refusal = self._refused.get(name)
            self.notes[name].setText(_("Not saved. {cause}").format(cause=refusal) + "\n" + note if refusal else note)
        self.restart.setVisible(in_use["dsh_home"].path != str(self._home.root))
        if key in ("language", "theme"):
            appearance.apply(cast(QApplication, QApplication.instance()))
        if key == "language":
            self.language_changed.emit()
        elif key == _INTERVAL:
            self.interval_changed.emit()

    def _restart(self) -> None:
        preferences.start_another_tray()
        QApplication.exit()


def _every(hours: float) -> str:
    if hours % 24:
        return ngettext("Every hour", "Every {n:g} hours", 1 if hours == 1 else 2).format(n=hours)
    return ngettext("Every day", "Every {n:g} days", int(hours // 24)).format(n=hours // 24)
