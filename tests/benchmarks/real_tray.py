"""Driving the real tray and its window under Xvfb, in a fresh process that pays for every import, as a user's does."""

import contextlib
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

from support.desktop import desktop


class Driver:
    def __init__(self, qt, shell, services):
        self.qt, self.shell, self.services = qt, shell, services

    def until(self, condition):
        from PySide6.QtCore import QEventLoop

        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline
            self.qt.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self.qt.processEvents()  # for the repaint

    def open(self, page):
        self.shell.show(page)
        self.until(self.shell.window.windowHandle().isExposed)
        return self.shell.window.page(page)

    def ms(self, action, is_done):
        started = time.perf_counter()
        action()
        self.until(is_done)
        return (time.perf_counter() - started) * 1000


@contextlib.contextmanager
def trays(box):
    """Gives `run(script, *arguments)`, which starts a tray and returns what `script(driver, *arguments)` does."""
    with desktop(box.root, box.env) as screen:

        def run(script, *arguments):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                return process.submit(_drive, screen.env, script, arguments).result()

        run(_build_the_font_cache)
        yield run


def _build_the_font_cache(tray):
    tray.open("overview")


def _drive(env, script, arguments):
    os.environ.clear()
    os.environ.update(env)
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from paoding.base.settings import load_settings
    from paoding.gui.launch import Tray
    from paoding.host.home import Home
    from paoding.service import updates

    updates.FIRST_CHECK_SECONDS = 3600  # it would run beside whatever is being timed
    qt = QApplication([])
    qt.setQuitOnLastWindowClosed(False)
    pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)  # wakes `until`
    pulse.start()
    tray = Tray(Home.locate(load_settings()))
    driver = Driver(qt, None, None)
    try:
        driver.until(lambda: tray.shell)
        driver.shell, driver.services = tray.shell, tray.shell.services
        driver.until(lambda: not driver.services.team.state.working)
        return script(driver, *arguments)
    finally:
        tray.stop()
