"""The service against real file events."""

import os
import queue
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from paoding.service import control
from paoding.service.report import Request
from paoding.service.team_service import TeamService
from paoding.service.watcher import DEBOUNCE
from support.sandbox import PAODING
from support.team import composition, preset_rows
from support.waiting import wait_for


class Watched:
    def __init__(self, box):
        self.box, self.notices, self.runs = box, queue.Queue(), 0
        self.service = TeamService(box.home, self._count, self.notices.put)
        self.service.start()
        self.notice()
        self.service.submit(Request(dry_run=True)).result()  # by now its watches are set up

    def _count(self):
        self.runs += self.service.state.working

    def notice(self):
        notice = self.notices.get(timeout=30)
        wait_for(lambda: not self.service.state.working)
        return notice

    def expect_name(self, name):
        wait_for(lambda: name in self.notice().body, f"the name {name}")
        assert self.service.state.report.teams[0].name == name


@pytest.fixture
def watch(box):
    started = []
    yield lambda: started.append(Watched(box)) or started[-1]
    for watched in started:
        watched.service.stop()


def named(name):
    return f"main_agent_display_name: {name}\n"


def save_by_rename(path, text):
    path.with_name("editor.tmp").write_text(text)
    path.with_name("editor.tmp").replace(path)


def save_like_vim(path, text):
    path.rename(path.with_name("backup~"))
    path.write_text(text)
    path.with_name("backup~").unlink()


def test_each_way_of_saving_gives_one_run_and_one_notice(box, watch):
    watched = watch()
    for number, save in enumerate((Path.write_text, save_by_rename, save_like_vim) * 2):
        save(box.home.config, named(f"n{number}"))
        assert watched.notice().body.startswith(f"Main agent: name n{number}")
    box.save_config(named("n5") + "# a comment\n")
    assert watched.notice().title == "The team is unchanged"
    assert watched.runs == 1 + 6 + 1  # so none was set off by our own writes


def test_half_of_a_slow_save_is_not_applied(box, watch):
    box.save_config("roles:\n  design:\n    tools: [read]\n")
    watched = watch()
    with box.home.config.open("w", buffering=1) as editor:
        editor.write("roles:\n  design:\n")  # valid, and it would give the role a shell
        time.sleep(DEBOUNCE * 4)
        editor.write("    tools: [read, grep]\n")
    assert watched.notice().body == "design: +grep"


def test_a_broken_save_gives_its_line_and_the_fix_clears_it(box, watch):
    watched = watch()
    good = box.home.patch.read_bytes()
    box.save_config("profile: web\nroles: [\n")
    notice = watched.notice()
    assert notice.is_error and "line 2" in notice.body
    assert box.home.patch.read_bytes() == good
    box.save_config(named("mended"))
    assert not watched.notice().is_error
    box.save_config("roles: [\n")
    assert watched.notice().is_error
    box.save_config(named("mended"))
    assert watched.notice().title == "The problem is solved"


def test_a_warning_is_announced_once(box, watch):
    watched = watch()
    box.save_config("profil: web\n")
    assert "1 warning" in watched.notice().body
    box.save_config(named("moved down") + "profil: web\n")
    assert watched.notice().body == "Main agent: name moved down"


def test_a_profile_patch_that_breaks_is_announced_as_a_fault(box, watch):
    patch = box.write("profiles/web/cordis.patch.yml", "[]\n")
    watched = watch()
    patch.write_text("- id: 'unclosed\n")
    notice = watched.notice()
    assert notice.is_error and "keeps DSH from starting" in notice.title and "cordis.patch.yml" in notice.body
    assert box.json("status", expect=1)["state"] == "error"
    patch.write_text("[]\n")
    assert watched.notice().title == "The problem is solved"


def test_an_emptied_config_offers_its_restore(box, watch):
    box.save_config(named("mine"))
    watched = watch()
    box.save_config("")
    watched.notice().action.run()
    assert not watched.notice().is_error
    assert box.home.config.read_text() == named("mine")


def test_a_burst_of_saves_ends_on_the_last(box, watch):
    watched = watch()
    for number in range(1000):
        box.save_config(named(f"n{number}"))
    watched.expect_name("n999")


def test_symlinked_files_are_followed_even_when_relinked(box, watch):
    first, second = (box.write(box.root / folder / "team.yml", named(folder)) for folder in ("dotfiles", "other"))
    box.home.root.mkdir()
    (box.root / "current").symlink_to("dotfiles")
    box.home.config.symlink_to("../current/team.yml")
    watched = watch()
    save_by_rename(first, named("edited"))
    watched.expect_name("edited")
    (box.root / "next").symlink_to("other")
    (box.root / "next").replace(box.root / "current")
    watched.expect_name("other")
    second.write_text(named("again"))
    watched.expect_name("again")


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: path.rename(path.with_name(os.urandom(4).hex()))])
def test_a_home_that_is_recreated_is_watched_again(box, watch, remove):
    watched = watch()
    for name in ("first", "second"):
        remove(box.home.root)
        box.save_config(named(name))
        watched.expect_name(name)
        box.save_config(named(f"{name}-edit"))
        watched.expect_name(f"{name}-edit")


def test_a_skill_that_appears_late_or_changes_is_picked_up(box, watch):
    box.save_config("main_agent_skills_inline: [tone]\n")
    watched = watch()
    for body in ("Be brief.", "Be kind."):
        box.write(box.root / ".agents/skills/tone/SKILL.md", body)
        wait_for(lambda: watched.notice() and composition(box)["persona"]["prefix"].endswith(body))  # noqa: B023


def test_a_host_that_appears_or_changes_migrates_the_presets(box, watch):
    watched = watch()
    for version in ("0.1.5", "0.2.0"):
        box.claim_dsh_version(version)
        wait_for(lambda: f"Made the presets for DSH {version}" in watched.notice().body)  # noqa: B023
        assert box.home.patch.exists() == (version == "0.2.0")


def test_a_dsh_that_fails_while_it_is_being_upgraded_is_asked_again(box, watch):
    box.claim_dsh_version("0.2.0")
    watched = watch()
    box.write(box.bin / "new", '#!/bin/sh\n[ -e "$HOME/ready" ] && echo 0.2.1\n').chmod(0o755)
    (box.bin / "new").replace(box.bin / "dsh")
    assert "version is unknown" in watched.notice().body
    (box.root / "ready").touch()
    assert "Made the presets for DSH 0.2.1" in watched.notice().body


def test_watch_goes_on_when_nobody_reads_its_output(box):
    with subprocess.Popen([PAODING, "watch"], env=box.env, stdout=subprocess.PIPE) as process:
        try:
            wait_for(box.home.patch.exists)
            process.stdout.close()
            for name in ("one", "two"):
                box.save_config(named(name))
                wait_for(lambda: preset_rows(box.home.patch)["orchestrator"]["name"] == name)  # noqa: B023
        finally:
            process.kill()


def test_damage_is_repaired_but_a_fight_is_not_kept_up(box, watch):
    watched = watch()
    good = box.files()
    box.write("profiles/web/package.json", '{"dsh": {"profile": {"bundles": ["dsh-paoding"]}}}')
    wait_for(lambda: watched.service.state.report.npm_plugin_profiles, "the late profile to be seen")
    damages = [
        box.home.patch.unlink,
        lambda: shutil.rmtree(box.home.presets_dir),
        next(box.home.own_dir.glob("*.mjs")).unlink,
    ]
    for damage in damages * 2:
        damage()
        notice = watched.notice()
        assert notice.title == "Presets repaired" and "Switch off" in notice.action.label
        assert good.items() <= box.files().items()
    box.home.patch.unlink()
    assert "keeps overwriting" in watched.notice().body
    assert not box.home.patch.exists()
    assert not watched.service.submit(Request()).result().errors
    assert box.home.patch.exists()


def test_a_file_made_writable_again_is_retried(box, watch):
    watched = watch()
    box.home.patch.chmod(0o444)
    box.save_config(named("late"))
    assert "read-only" in watched.notice().body
    box.home.patch.chmod(0o644)
    watched.expect_name("late")


def test_nothing_in_node_modules_is_watched(box, watch):
    box.write("profiles/web/package.json", '{"dsh": {"profile": {"bundles": ["dsh-paoding"]}}}')
    box.write("profiles/web/node_modules/dsh-paoding/package.json", '{"version": "0.3.9"}')
    box.write("profiles/node_modules/x/package.json", "{}")
    watch()

    def is_watched(path):
        descriptors = [path for path in Path("/proc/self/fdinfo").iterdir()]  # noqa: C416
        return any(f" ino:{path.stat().st_ino:x} " in info.read_text() for info in descriptors if info.exists())

    wait_for(lambda: is_watched(box.home.profile("web").directory))
    assert not [path for path in box.home.root.rglob("*") if "node_modules" in path.parts and is_watched(path)]


def test_watch_serves_commands_pauses_and_makes_way_for_uninstall(box):
    box.env.pop("QT_QPA_PLATFORM")  # with no display, the bare command runs `watch`
    with subprocess.Popen(
        [PAODING], env=box.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            wait_for(box.home.patch.exists)
            assert "already watching" in box.run("watch", expect=1).stderr
            box.run("pause")
            box.save_config(named("later"))
            status = box.json("status")
            assert (status["watching"], status["state"]) == ("paused", "stale")
            box.run("resume")
            wait_for(lambda: preset_rows(box.home.patch)["orchestrator"]["name"] == "later")
            box.env["DSH_PAODING_CONFIG"] = str(box.root / "other.yml")
            assert "Quit it to use another config" in box.run("apply", expect=1).stderr
            del box.env["DSH_PAODING_CONFIG"]
            box.run("uninstall", "--yes")
            output = process.communicate(timeout=30)[0]
        finally:
            process.kill()
    assert process.returncode == 0 and "no display" in output and "name later" in output
    assert list(box.files()) == ["dsh-paoding.config.yml"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_however_watch_ends_commands_and_the_next_watch_work(box, how):
    box.env["TMPDIR"] = str(box.write(box.root / ("long" * 30) / "file", "").parent)  # too long for a socket
    for _round in range(2):
        with subprocess.Popen([PAODING, "watch"], env=box.env, stdout=subprocess.DEVNULL) as process:
            try:
                assert wait_for(lambda: control.tell(box.home, "ping")).pid == process.pid
            finally:
                process.send_signal(how)
        assert process.returncode == (0 if how == signal.SIGTERM else -9)
    assert box.json("status")["watching"] == "no"
