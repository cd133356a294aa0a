"""A private X11 desktop with a real system tray and a real notification server."""

import contextlib
import subprocess

from support.waiting import wait_for

SIZE = (1280, 800)
# Only our own services: the default configuration would start the machine's on demand.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""
DUNST_CONFIG = """[global]
width = 420
markup = full
font = Noto Sans CJK SC 10
max_icon_size = 40
[urgency_normal]
timeout = 0
"""


class Desktop:
    def __init__(self, folder, env, stack):
        self.env, self._folder, self._stack = dict(env), folder, stack
        self.env.pop("QT_QPA_PLATFORM")

    def start(self, *argv, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "text": True} | options
        process = self._stack.enter_context(subprocess.Popen(argv, env=self.env, **options))
        self._stack.callback(process.terminate)
        return process

    def output(self, *argv):
        return subprocess.run(argv, env=self.env, capture_output=True, text=True, timeout=30).stdout

    def windows(self, *criteria):
        return self.output("xdotool", "search", "--onlyvisible", *criteria).split()

    def geometry(self, window):
        found = dict(line.split("=") for line in self.output("xdotool", "getwindowgeometry", "--shell", window).split())
        return tuple(int(found.get(key, 0)) for key in ("X", "Y", "WIDTH", "HEIGHT"))

    def own_windows(self):
        """The width of each of the app's windows. `xdotool search` cannot read the name that Qt gives them."""
        named = (
            w for w in self.windows("--name", "") if self.output("xdotool", "getwindowname", w) == "Paoding Desktop\n"
        )
        return {window: self.geometry(window)[2] for window in named}

    def tray_icons(self):
        return [window for window, width in self.own_windows().items() if 0 < width <= 48]

    def main_windows(self):
        return [window for window, width in self.own_windows().items() if width > 600]

    def click_icon(self, button):
        (icon,) = wait_for(self.tray_icons, "the tray icon")
        self.output("xdotool", "mousemove", "--window", icon, "10", "10", "click", str(button))

    def screenshot(self, path, window="root"):
        self.output("import", "-window", window, f"PNG24:{path}")
        return path

    def pixels(self, window):
        return self.output("import", "-window", window, "txt:-")

    def notifications(self):
        """Every (title, body) that the server was sent, oldest first."""
        blocks = (self._folder / "notifications.log").read_text().split("\tsummary: '")[1:]
        pairs = (block.split("'\n\ticon", 1)[0].split("'\n\tbody: '") for block in blocks)
        return [tuple(pair) for pair in pairs if len(pair) == 2]


@contextlib.contextmanager
def desktop(folder, env, *, tray=True):
    with contextlib.ExitStack() as stack:
        screen = Desktop(folder, env, stack)
        size = "{}x{}x24".format(*SIZE)
        xvfb = screen.start("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", size, stdout=subprocess.PIPE)
        screen.env["DISPLAY"] = ":" + xvfb.stdout.readline().strip()
        (folder / "bus.conf").write_text(BUS_CONFIG)
        bus = screen.start(
            "dbus-daemon", "--config-file", folder / "bus.conf", "--print-address", stdout=subprocess.PIPE
        )
        screen.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        screen.start("openbox", "--startup", f"touch '{folder}/managed'")
        wait_for((folder / "managed").exists, "the window manager")
        if tray:
            screen.start(
                "trayer",
                "--edge",
                "bottom",
                "--align",
                "right",
                "--widthtype",
                "pixel",
                "--width",
                "160",
                "--height",
                "32",
            )
            wait_for(lambda: screen.windows("--class", "trayer"), "the tray")
        (folder / "dunstrc").write_text(DUNST_CONFIG)
        log = stack.enter_context((folder / "notifications.log").open("w"))
        screen.start("stdbuf", "-oL", "dunst", "-print", "-config", folder / "dunstrc", stdout=log)
        wait_for(lambda: screen.output("dunstctl", "count", "displayed").strip().isdigit(), "the notification server")
        yield screen
