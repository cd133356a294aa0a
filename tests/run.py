"""Set up whatever the tests need, then run them: `python3 tests/run.py [PYTEST ARGUMENTS]`."""

import os
import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent / "packaging")
import environment

# A screen with a tray and notifications, and tools to drive it.
DESKTOP_PACKAGES = [
    "xvfb",
    "openbox",
    "trayer",
    "dunst",
    "dbus",
    "xdotool",
    "x11-utils",
    "imagemagick",
    "fonts-noto-cjk",
]
# Claude Code's own sandbox needs the last two.
OTHER_PACKAGES = ["chromium", "git", "bubblewrap", "socat"]

if not environment.install_system_packages([*environment.QT_PACKAGES, *DESKTOP_PACKAGES, *OTHER_PACKAGES]):
    sys.exit("The system packages that the tests need could not be installed.")
environment.install_app("[dev]")
os.chdir(environment.ROOT)
pytest = str(environment.SCRIPTS / "pytest")
# A file's tests share their hosts, so they stay on one worker.
os.execv(pytest, [pytest, *(sys.argv[1:] or ["-q", "--numprocesses", "2", "--dist", "loadfile", "--durations", "10"])])
