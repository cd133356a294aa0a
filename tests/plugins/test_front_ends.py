"""The background service, with the page and the menu that show it."""

import psutil
import pytest
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton

from paoding.gui.updates.menu import UpdateRows
from paoding.gui.updates.page import UpdatesPage
from paoding.host.processes import is_running
from paoding.plugins import snapshots
from paoding.service.updates import Updates
from paoding.service.updates_schedule import Schedule

HOUR = 3600


class Tray(QObject):
    changed = Signal()

    def __init__(self, home, qtbot):
        super().__init__()
        self.notices, self.events, self._qtbot = [], [], qtbot
        self.updates = Updates(home, self.changed.emit, self.notices.append, lambda: self.events.append("regenerated"))
        self.page, self.menu = UpdatesPage(self.updates), QMenu()
        self.rows = UpdateRows(self.menu, self.menu.addAction("Quit"), self.updates, self.page.show)
        qtbot.addWidget(self.page)
        self.changed.connect(self.refresh, Qt.ConnectionType.QueuedConnection)

    def refresh(self):
        self.page.refresh()
        self.rows.refresh()

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def row(self, label):
        def find():
            return [action for action in self.menu.actions() if action.text() == label]

        self.until(find)
        return find()[0]


@pytest.fixture
def tray(rig, qtbot):
    tray = Tray(rig.home, qtbot)
    yield tray
    tray.updates.stop()


def test_a_failed_check_is_a_quiet_row_and_each_version_is_announced_once(rig, tray):
    rig.use(host=None).publish("a@1.1.0")
    rig.lay_out({"a": "1.0.0"}, "R&D <b>")
    rig.registry.faults["a"] = "metadata-500"
    tray.updates.start()
    retry = tray.row("Version check failed · Retry")
    assert "HTTP 500" in retry.toolTip() and "proxy" in retry.toolTip()
    assert tray.page.summary.text() == "Version check failed" and tray.notices == []

    rig.registry.faults.clear()
    retry.trigger()
    tray.row("Upgrade a (R&&D <b>) to 1.1.0…")
    tray.row("Check for updates").trigger()
    tray.page.versions.skip.click()
    tray.until(lambda: tray.page.versions.table.topLevelItem(0).text(3) == "1.1.0 skipped")
    assert [notice.body for notice in tray.notices] == ["a (R&D <b>): 1.1.0 available"]

    rig.box.run("unhold", "a")
    tray.updates.reload()
    tray.row("Upgrade a (R&&D <b>) to 1.1.0…")


@pytest.mark.qt_log_ignore("propagateSizeHints")  # which the offscreen platform lacks
def test_from_the_notice_through_confirmation_to_undo(rig, tray, no_trial):
    rig.use().publish("a@1.0.0")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0", age=HOUR)
    page, question = tray.page, tray.page.question
    tray.updates.start()
    tray.updates.check_now()
    tray.until(lambda: tray.notices)
    tray.notices[0].action.run()
    tray.until(question.isVisible)
    assert "left out as too new" in question.lines.text() and not question.commands.toPlainText()
    assert not question.accept.isEnabled() and rig.version("a") == "1.0.0"

    question.extra.click()
    assert question.commands.toPlainText().endswith("plugin --profile web update a@1.1.0")
    question.accept.click()
    tray.until(page.progress.back.isVisible)
    assert "Restart DSH" in page.progress.results.text() and "Done in" in page.progress.output.toPlainText()
    assert (rig.version("a"), tray.events) == ("1.1.0", ["regenerated"])

    tray.until(lambda: page.ways_back.isVisible())
    page.ways_back.findChild(QPushButton).click()
    tray.until(question.isVisible)
    question.accept.click()
    tray.until(lambda: tray.notices[-1].title == "Upgrade undone")
    assert rig.version("a") == "1.0.0"


@pytest.mark.parametrize("how", ["cancel", "quit"])
def test_cancelling_or_quitting_rolls_back(rig, tray, how):
    rig.use().publish("a@1.0.0")
    rig.install({"a": "^1.0.0"})
    rig.publish("a@1.1.0")
    rig.registry.faults["a"] = "tarball-stall"
    before = rig.contents()
    tray.updates.start()
    tray.updates.upgrade()
    tray.until(lambda: tray.updates.state.question)
    tray.updates.answer(True)
    tray.until(rig.registry.stalled.is_set)
    if how == "quit":
        tray.updates.stop()
    else:
        tray.row("Cancel the upgrade").trigger()
        tray.until(lambda: "rolled back" in tray.page.progress.failures.text())
    assert rig.contents() == before and tray.events == []
    tray.until(lambda: tray.notices[-1].title == "Upgrade cancelled")
    assert not tray.notices[-1].is_error


def test_a_release_that_the_user_left_out_is_no_failure(rig, tray, no_trial):
    rig.use().publish("a@1.0.0", "young@1.0.0")
    rig.install({"a": "^1.0.0", "young": "^1.0.0"})
    rig.publish("a@1.1.0")
    rig.publish("young@1.1.0", age=HOUR)
    tray.updates.start()
    tray.updates.upgrade()
    tray.until(lambda: tray.page.question.title.text() == "Upgrade 1 plugin?")
    assert "young" not in tray.page.question.commands.toPlainText()
    tray.page.question.accept.click()
    tray.until(lambda: tray.notices[-1].title == "Upgrade finished")
    assert (rig.version("a"), rig.version("young")) == ("1.1.0", "1.0.0")


def test_holding_asks_no_registry(rig):
    rig.use(host=None).lay_out({"a": "1.0.0"})
    assert "a (web) is held at 1.0.0" in rig.box.run("hold", "a").stdout
    rig.box.run("unhold", "a")
    assert "b is not installed" in rig.box.run("hold", "b", expect=1).stderr
    assert not rig.registry.requests


def test_the_service_recovers_at_start(rig, tray):
    rig.use(host=None).lay_out({"a": "1.0.0"})
    snapshots.take(rig.home, rig.home.profile("web"), snapshots.Change("a", "1.0.0", "1.1.0"))
    rig.lay_out({"a": "1.1.0"})
    tray.updates.start()
    tray.until(lambda: tray.notices)
    assert "has been rolled back" in tray.notices[0].body and rig.version("a") == "1.0.0"


def test_failures_back_off_and_sleep_brings_the_check_forward():
    schedule, waits = Schedule(0), []
    for _failure in range(12):
        schedule.checked(0, 6 * HOUR, failed=True)
        waits.append(schedule.due_at)
    assert waits == sorted(waits) and 120 <= waits[0] < 150 and waits[-1] == 6 * HOUR

    schedule.checked(0, 6 * HOUR, failed=False)
    schedule.woke(planned_at=600, now=601)
    assert (schedule.due_at, schedule.nap(601)) == (6 * HOUR, 600)
    schedule.woke(planned_at=1200, now=HOUR)
    assert schedule.nap(HOUR) == 10


def test_an_unattended_check_runs_in_a_child_that_ends_with_the_service(rig, tray):
    rig.use(host=None).publish("a@1.1.0")
    rig.lay_out({"a": "1.0.0"})
    rig.registry.faults["a"] = "metadata-stall"
    tray.updates.start()
    assert rig.registry.stalled.wait(60)
    (child,) = (one for one in psutil.Process().children() if is_running(one.pid) and "check" in one.cmdline())
    tray.updates.stop()
    assert not is_running(child.pid)


def test_a_child_that_stores_nothing_is_a_failed_check(rig, tray):
    (rig.home.state_dir / "updates.json").mkdir(parents=True)
    tray.updates.start()
    tray.until(lambda: tray.updates.state.check_error)
    assert "updates.json" in tray.updates.state.check_error
