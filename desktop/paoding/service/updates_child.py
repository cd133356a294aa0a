"""A version check in a process of its own, which takes the HTTP and TLS libraries with it when it exits."""

import os
import subprocess
import threading

from paoding.base.autostart import own_command
from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.host import processes
from paoding.host.home import Home
from paoding.plugins import store
from paoding.plugins.findings import Findings

_DEADLINE_SECONDS = 600


class ChildCheck:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock, self._stopped = threading.Lock(), False
        self._process: subprocess.Popen[str] | None = None

    def run(self) -> Findings:
        """It has succeeded if it stored new findings. Its status says only whether every source answered."""
        earlier = store.last_findings(self._home).checked_at
        env = os.environ | {"DSH_HOME": str(self._home.root), "PYTHONIOENCODING": "utf-8"}
        with self._lock:
            if self._stopped:
                raise PaodingError(_("You cancelled it."))
            self._process = process = processes.start([*own_command(), "check", "--json"], env)
        with process:
            try:
                said = process.communicate(timeout=_DEADLINE_SECONDS)[1].strip()
            except subprocess.TimeoutExpired as error:
                processes.end_tree(process)
                raise PaodingError(_("no answer within {n} seconds").format(n=_DEADLINE_SECONDS)) from error
        findings = store.last_findings(self._home)
        if findings.checked_at == earlier:
            status = _("The command exited with status {code}.").format(code=process.returncode)
            raise PaodingError(said.rpartition("\n")[2] or status)
        return store.with_choices(self._home, findings)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        if self._process and self._process.poll() is None:
            processes.end_tree(self._process)
