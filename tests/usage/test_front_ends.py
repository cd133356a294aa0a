import re
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt

from paoding.gui.usage.page import UsagePage
from paoding.service.usage_wording import compact, duration
from support.usage_logs import DAY_MS, Log

ODD_FOLDER = "/work/<b>报表</b>\x1b[2J"


@pytest.fixture
def logs(box):
    Log("main").turn(1000, 3000, 500, ms=90_000).save(box)
    Log("child", origin="subagent", preset="paoding-role-design", cwd=ODD_FOLDER).turn(10, 30, 5, end="error").save(box)
    old = Log("old", preset="standard")
    old.now -= 100 * DAY_MS
    old.turn(2_000_000).save(box)
    Log("future", version=9).save(box)


def test_the_terminal_has_every_table_and_names_what_it_skipped(box, logs):
    result = box.run("usage")
    rows = [re.split(r"\s{2,}", line.strip()) for line in result.stdout.splitlines()]
    assert ["Main agent", "4.5K", "75%", "1", "0", "0", "1.5 min"] in rows
    assert ["design", "45", "75%", "1", "1", "1", "0.0 s"] in rows
    assert {"Total", "deepseek-flash", "/work/shop", "/work/<b>报表</b>?[2J", "Day"} <= {row[0] for row in rows}
    assert "1 log was skipped" in result.stderr and "session.v9.jsonl.zstd: Its format" in result.stderr
    only_roles = box.run("usage", "--all", "--by", "role", "--workspace", "/work/shop").stdout
    assert "Main agent (standard)" in only_roles and "design" not in only_roles and "Model" not in only_roles


def test_a_home_with_no_logs_is_not_an_error_and_a_bad_period_is(box):
    assert "no conversation" in box.run("usage").stdout
    assert not box.home.root.exists()
    assert "from 1 to" in box.run("usage", "--days", "0", expect=2).stderr


def test_figures_round_into_the_next_unit():
    assert [*map(compact, (0, 999, 1000, 999_499, 999_500, 2 * 10**12))] == ["0", "999", "1K", "999K", "1M", "2,000B"]
    assert [*map(duration, (59_940, 59_960, 3_599_000))] == ["59.9 s", "1.0 min", "1.0 h"]


def settle(qtbot, page):
    qtbot.waitUntil(lambda: not page.loader.is_busy, timeout=60_000)


@pytest.fixture
def page(qtbot, box):
    page = UsagePage(SimpleNamespace(home=box.home))
    qtbot.addWidget(page)
    page.resize(880, 700)
    page.show()
    return page


def names(page):
    model = page.table.model()
    return [model.index(row, 0).data() for row in range(model.rowCount())]


def test_the_page_shows_sorts_and_charts_the_figures(qtbot, page, logs):
    page.refresh()
    assert page.report is None  # it did not wait for the reading
    settle(qtbot, page)
    assert [total.text() for total in page.totals.values()] == ["4.54K", "75%", "2", "1", "1", "1.5 min"]
    assert page.skipped.isVisible() and names(page) == ["Main agent", "design"]
    page.table.setCurrentIndex(page.table.model().index(1, 0))
    page.table.header().setSortIndicator(6, Qt.SortOrder.DescendingOrder)
    assert names(page) == ["design", "Main agent"]
    assert [figure.text() for figure in page.details[:3]] == ["10", "30", "5"]
    page.grouping.setCurrentIndex(2)
    assert names(page) == ["/work/shop", ODD_FOLDER]
    page.refresh()
    assert not page.loader.is_busy

    page.period.setCurrentIndex(0)
    page.period.setCurrentIndex(page.period.count() - 1)  # while the first is still being read
    settle(qtbot, page)
    qtbot.keyClick(page.chart, Qt.Key.Key_Home)
    assert page.chart.readout().endswith(": 2M")
    pictures = []
    for measure in range(page.measure.count()):
        page.measure.setCurrentIndex(measure)
        pictures.append(page.chart.grab().toImage())
    assert all(pictures.count(picture) == 1 for picture in pictures)


def test_the_page_says_when_there_is_nothing_and_why_it_could_not_read(qtbot, page, monkeypatch):
    page.refresh()
    settle(qtbot, page)
    assert "no conversation" in page.message.text() and not page.table.isVisible()
    monkeypatch.setattr("paoding.gui.usage.loader.own_command", lambda: ["/nonexistent/paoding"])
    page.period.setCurrentIndex(0)
    settle(qtbot, page)
    assert "could not be read" in page.message.text()
