import json
from types import SimpleNamespace

from PySide6.QtWidgets import QFileDialog, QLabel

from doctor.homes import users_files, web_profile
from inventory.servers import row
from paoding.gui.doctor_page import DoctorPage
from paoding.host.processes import is_running
from paoding.service.doctor import DoctorService
from support.waiting import wait_for


def test_the_page_checks_makes_the_chosen_fixes_exports_and_undoes(box, qtbot, monkeypatch):
    profile = web_profile(box, "- {id: agent-preset-registry, config: {default: '<b>gone</b>'}}\n")
    box.write("cordis.patch.yml", "")
    before, doctor = users_files(box), DoctorService(box.home, lambda: None)
    page = DoctorPage(SimpleNamespace(home=box.home, doctor=doctor))
    qtbot.addWidget(page)
    page.show()

    def settle():
        page.refresh()
        wait_for(lambda: not doctor.state.activity, timeout=120)
        page.refresh()

    settle()
    assert page.headline.text() == "2 problems need attention" and page.fix.text() == "Make 2 fixes"
    assert any('"<b>gone</b>" is gone' in label.text() for label in page.findChildren(QLabel))
    list(page.offers.values())[1].click()
    page.fix.click()
    settle()
    assert box.home.patch.read_text() == "[]\n" and "gone" in profile.patch.read_text()
    assert "problems remain" in page.message.text() and page.fix.text() == "Make 1 fix"

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_args: (str(box.root / "out.txt"), ""))
    page.export.click()
    settle()
    assert "[error] Default preset" in (box.root / "out.txt").read_text()

    page.undo.click()
    settle()
    assert users_files(box) == before and not page.undo.isVisible()


def test_stopping_does_not_wait_for_a_silent_server_and_ends_it(box):
    log = box.root / "log"
    box.write("cordis.patch.yml", json.dumps([{"insert": [row("silent", log, "silent")]}]))
    doctor = DoctorService(box.home, lambda: None)
    doctor.check()
    pid = int(wait_for(lambda: "Tools" in doctor.state.activity and log.exists() and log.read_text()))
    doctor.stop()
    assert doctor.state.diagnosis is None and "Stopped" in doctor.state.message
    wait_for(lambda: not is_running(pid), "the server to end")
