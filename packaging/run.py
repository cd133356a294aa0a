"""Run Paoding Desktop from this checkout, setting it up first if need be: `python3 packaging/run.py [COMMAND]`."""

import os
import subprocess
import sys

import environment

environment.install_app()
if not sys.argv[1:] and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    environment.install_system_packages(environment.QT_PACKAGES)  # without them the app says so and runs `watch`
    environment.install_chinese_font()
command = [str(environment.SCRIPTS / "paoding"), *sys.argv[1:]]
if os.name == "nt":  # there, exec would hand the console back at once
    sys.exit(subprocess.run(command, check=False).returncode)
os.execv(command[0], command)
