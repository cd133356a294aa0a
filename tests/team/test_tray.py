"""The real app under X11, with a real tray and a real notification server."""

import itertools
import subprocess

from paoding.gui import icons
from support.desktop import desktop
from support.host import running_host
from support.model import delegate
from support.programs import NEW_HOST
from support.sandbox import PAODING
from support.waiting import wait_for


def choose(screen, *keys):
    before = len(screen.own_windows())
    screen.click_icon(3)
    wait_for(lambda: len(screen.own_windows()) > before, "the menu")
    screen.output("xdotool", "key", *keys, "Return")


def test_from_launch_and_a_save_to_a_conversation_on_the_team(box, tmp_path):
    box.install_dsh(NEW_HOST)
    with desktop(tmp_path, box.env) as screen:
        app = screen.start(PAODING, stderr=subprocess.PIPE)

        def notification(number):
            return wait_for(lambda: screen.notifications()[number:], "a notification")[0]

        (icon,) = wait_for(screen.tray_icons, "the icon")
        assert notification(0)[0] == "Your team is ready"
        box.save_config("roles:\n  implement:\n    name: <b>R&D</b>\n    model: deepseek-v4-pro\n")
        assert notification(1) == ("Team updated", "implement: model deepseek-v4-pro, name &lt;b&gt;R&amp;D&lt;/b&gt;")
        assert not screen.main_windows()

        choose(screen, *["Down"] * 5)  # status, open config, regenerate, pause, make default
        assert "New conversations now start on the team" in notification(2)[1]
        with running_host(NEW_HOST, box.home.root) as host:
            assert host.open() == "orchestrator"
            child = next(request for request in host.turn(delegate("implement")) if request.by == "child")
            assert child.model == "deepseek-v4-pro"

        fine = screen.pixels(icon)
        box.save_config("profile: web\nroles: [\n")
        assert "line 2" in notification(3)[1]
        wait_for(lambda: screen.pixels(icon) != fine, "the icon to change")
        assert len(screen.notifications()) == 4

        second = subprocess.run([PAODING], env=screen.env, capture_output=True, text=True, timeout=60)
        assert (second.returncode, second.stdout) == (0, "Paoding Desktop is already running.\n")
        wait_for(screen.main_windows, "the first instance's window")
        assert len(screen.tray_icons()) == 1

        choose(screen, "Up")  # quit
        assert app.wait(30) == 0
        assert "Traceback" not in app.stderr.read()


def test_with_no_tray_a_window_opens_and_closing_it_quits(box, tmp_path):
    with desktop(tmp_path, box.env, tray=False) as screen:
        app = screen.start(PAODING)
        (window,) = wait_for(screen.main_windows, "the window")
        wait_for(box.home.patch.exists)
        screen.output("xdotool", "windowactivate", "--sync", window, "key", "alt+F4")
        assert app.wait(30) == 0


def test_a_display_that_cannot_be_opened_falls_back_to_watch(box):
    env = box.env | {"QT_QPA_PLATFORM": "xcb", "DISPLAY": str(box.root / "no-such-socket:0")}
    with subprocess.Popen([PAODING], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as app:
        try:
            wait_for(box.home.patch.exists)
        finally:
            app.terminate()
        assert "Qt cannot open the display. Running `paoding watch` instead" in app.stderr.read()
    assert app.returncode == 0


def test_the_states_differ_in_shape_and_not_only_in_colour(qapp):
    def outline(health):
        image = icons.icon(health).pixmap(22, 22).toImage()
        return {(x, y) for x in range(22) for y in range(22) if image.pixelColor(x, y).alpha() > 127}

    for first, second in itertools.combinations(map(outline, ("fine", "working", "attention")), 2):
        assert len(first ^ second) > 30
