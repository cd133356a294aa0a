"""Asks `paoding usage` for the report. The reading then holds neither the GUI thread nor the tray's memory."""

import msgspec
from PySide6.QtCore import QCoreApplication, QObject, QProcess, QProcessEnvironment, Signal

from paoding.base.autostart import own_command
from paoding.base.i18n import _
from paoding.host.home import Home
from paoding.usage.model import Report


class Loader(QObject):
    loaded = Signal(object)
    failed = Signal(str)

    def __init__(self, home: Home, parent: QObject) -> None:
        super().__init__(parent)
        self._home = home
        self._process: QProcess | None = None
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.stop)

    @property
    def is_busy(self) -> bool:
        return self._process is not None

    def load(self, days: int | None) -> None:
        """In place of any reading that is under way."""
        self.stop()
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("DSH_HOME", str(self._home.root))
        environment.insert("PYTHONIOENCODING", "utf-8")
        self._process = process = QProcess(self)
        process.setProcessEnvironment(environment)
        process.finished.connect(self._finished)
        process.errorOccurred.connect(self._finished)
        program, *arguments = own_command()
        process.start(program, [*arguments, "usage", "--json", f"--days={days}" if days else "--all"])

    def stop(self) -> None:
        if process := self._release():
            process.kill()
            process.waitForFinished()

    def _release(self) -> QProcess | None:
        process, self._process = self._process, None
        if process:
            process.blockSignals(True)
            process.deleteLater()
        return process

    def _finished(self) -> None:
        if process := self._release():
            try:
                report = msgspec.json.decode(process.readAllStandardOutput().data(), type=Report)
            except msgspec.DecodeError:
                said = bytes(process.readAllStandardError().data()).decode(errors="replace").strip()
                cause = said.rpartition("\n")[2] or process.errorString()
                self.failed.emit(_("The logs could not be read: {cause}").format(cause=cause))
            else:
                self.loaded.emit(report)
