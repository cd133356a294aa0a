"""Every way to change the team, until the presets are on disk."""

import itertools
import statistics
import subprocess
import time

from measuring import COMMAND, TRAY, command_ms, host_start_ms, median_ms, medians, rows, scratch_user
from real_tray import trays

from support import programs
from support.desktop import desktop
from support.sandbox import PAODING
from support.waiting import wait_for

SIZES = "15 workspaces, 20 earlier configs"
serial = itertools.count()


def config(workspaces, word):
    """Every team changes on every save. Up to 30 workspaces have a role preset each; beyond that they share."""
    team = (
        "{pad}main_agent_persona_extra: Say {word}.\n{pad}roles:\n{pad}  implement:\n{pad}    model: deepseek-v4-pro\n"
    )
    team += "{pad}    persona: Build for {area}.\n{pad}    tools: [read, write, edit, bash, 'job_*']\n"
    entries = (f"  /srv/p{n}:\n" + team.format(pad="    ", word=word, area=n % 30) for n in range(workspaces))
    return team.format(pad="", word=word, area="all") + "workspaces:\n" + "".join(entries)


def save(box, workspaces):
    word = f"word{next(serial)}x"
    box.write("draft.tmp", config(workspaces, word)).replace(box.home.config)
    return word.encode()


def watched_save(box, workspaces):
    time.sleep(0.6)
    before = box.home.patch.stat().st_mtime_ns
    word, started = save(box, workspaces), time.perf_counter()
    while box.home.patch.stat().st_mtime_ns == before:  # the patch file lands last
        time.sleep(0.002)
    elapsed = time.perf_counter() - started
    assert word in box.home.patch.read_bytes()
    return elapsed * 1000


def saving(box, workspaces):
    applied = command_ms(box, "apply", says="files changed", prepare=lambda: save(box, workspaces))
    with desktop(box.root, box.env) as screen:
        screen.start(PAODING)
        wait_for(screen.tray_icons)
        time.sleep(4)
        watched = statistics.median(watched_save(box, workspaces) for _run in range(9))
        relayed = command_ms(box, "status", says="Watching: yes")
    return {"apply": applied, "save": watched, "relayed_status": relayed}


def commands(box, workspaces):
    def afresh():
        save(box, workspaces)
        box.run("apply")

    def changing(*arguments):
        return command_ms(box, *arguments, says="files changed", runs=3, prepare=afresh)

    box.run("template", "lite")
    box.run("team", "save", "lite")
    other = box.write(box.root / "other.yml", config(workspaces, "other"))
    newest = str(box.json("history")["history"][-1]["number"])
    return {
        "status": command_ms(box, "status", says="Watching: no"),
        "diff": command_ms(box, "history", newest, says="roles_remove"),
        "restore": changing("restore", newest),
        "template": changing("template", "research"),
        "use": changing("team", "use", "lite"),
        "import": changing("import", other),
        "export": command_ms(box, "export", says="workspaces"),
        "settings": command_ms(box, "settings", "theme", "dark", says="dark"),
        "uninstall": command_ms(box, "uninstall", "--yes", says="Removed the team", runs=3, prepare=afresh),
    }


def in_the_window(tray, other):
    from PySide6.QtWidgets import QMenu

    def pick(menu, text):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if text in action.text()).trigger()

    def applying(action):
        before = team.state.report
        taken = tray.ms(action, lambda: team.state.report is not before and not team.state.working)
        assert team.state.report.files and not team.state.report.errors
        return taken

    def confirmed(ask):
        """Until its preview shows, and from the click on Save until the presets are on disk."""
        previewed = tray.ms(ask, lambda: (dialog := tray.qt.activeModalWidget()) and dialog.go.isEnabled())
        saved = applying(tray.qt.activeModalWidget().go.click)
        tray.until(lambda: not tray.qt.activeModalWidget())
        return previewed + saved

    team, window, figures = tray.services.team, tray.shell.window, {}
    submenus = (action.menu() for action in tray.shell.icon.contextMenu().actions())
    switch = next(menu for menu in submenus if isinstance(menu, QMenu) and menu.title() == "Switch team")
    figures["tray_use"] = applying(lambda: pick(switch, "lite"))
    figures["overview"] = tray.ms(lambda: tray.open("overview"), lambda: True)
    figures["tray_diff"] = tray.ms(lambda: tray.open("history"), lambda: window.page("history").diff.toPlainText())
    window.page("history").list.setCurrentRow(1)
    figures["tray_restore"] = applying(window.page("history").restore.click)
    page = tray.open("team")
    tray.until(lambda: page.picture.cards and not page.desk.inventory.loading)
    figures["tray_template"] = confirmed(lambda: (pick(page.toolbar.teams, "research"), page.save.click()))
    figures["tray_import"] = confirmed(lambda: page.toolbar.import_from(other))
    exported = other.with_name("exported.yml")
    figures["tray_export"] = tray.ms(lambda: page.toolbar.export_to(exported), lambda: "Exported" in page.desk.note)
    general = tray.open("general")
    tray.until(lambda: general.notes["dsh_home"].text())
    theme = general.choices["theme"]
    other_theme = "light" if theme.currentData() == "dark" else "dark"
    figures["tray_settings"] = tray.ms(
        lambda: theme.activated.emit(theme.findData(other_theme)), lambda: tray.qt.property("theme") == other_theme
    )
    return figures


def at_size(workspaces, revisions):
    from paoding.team.history import History

    with scratch_user() as box:
        box.install_dsh(programs.NEW_HOST)
        for _revision in range(revisions):
            History(box.home.state_dir).record(config(workspaces, next(serial)).encode())
        save(box, workspaces)
        box.run("apply")
        figures = saving(box, workspaces) | commands(box, workspaces)
        with trays(box) as run:
            figures |= medians((save(box, workspaces), run(in_the_window, box.root / "other.yml"))[1] for _ in range(3))
        version = [programs.dsh(programs.NEW_HOST), "--version"]
        figures["dsh"] = median_ms(lambda: subprocess.run(version, check=True, capture_output=True))
        return figures | {"boot": host_start_ms(box)}


def measure():
    restart, quickest = ("Starting DSH", "boot"), ("`dsh --version`", "dsh")
    return rows(
        at_size(15, 20),
        at_size(150, 200),
        ("From a save to presets on disk", TRAY, "save", *restart),
        ("`apply`", COMMAND, "apply", *restart),
        ("Switching to a named team", TRAY, "tray_use", *restart),
        ("`team use`", COMMAND, "use", *restart),
        ("A template, previewed and saved", TRAY, "tray_template", *restart),
        ("`template`", COMMAND, "template", *restart),
        ("An import, previewed and saved", TRAY, "tray_import", *restart),
        ("`import`", COMMAND, "import", *restart),
        ("Restoring an earlier config", TRAY, "tray_restore", *restart),
        ("`restore`", COMMAND, "restore", *restart),
        ("`uninstall`", COMMAND, "uninstall", *restart),
        ("The Overview page opens", TRAY, "overview", *quickest),
        ("`status`", COMMAND, "status", *quickest),
        ("`status`, with the tray running", COMMAND, "relayed_status", *quickest),
        ("The History page shows a change", TRAY, "tray_diff", *quickest),
        ("`history N`", COMMAND, "diff", *quickest),
        ("An export", TRAY, "tray_export", *quickest),
        ("`export`", COMMAND, "export", *quickest),
        ("Changing the theme", TRAY, "tray_settings", *quickest),
        ("`settings theme dark`", COMMAND, "settings", *quickest),
    )
