"""`.venv/bin/python tests/packaging/smoke_tray.py PROGRAM [PICTURE]`: the Linux bundle under a real tray and DSH."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])
from support.desktop import desktop
from support.programs import NEW_HOST
from support.sandbox import Sandbox
from support.waiting import wait_for


def check(program, folder, picture):
    box, opened = Sandbox(folder / "user"), folder / "opened.json"
    box.install_dsh(NEW_HOST)
    record = f"import json, os; json.dump(dict(os.environ), open('{opened}~', 'w')); os.rename('{opened}~', '{opened}')"
    box.write(box.bin / "xdg-open", f"#!{sys.executable}\n{record}\n").chmod(0o755)
    with desktop(folder, box.env) as screen:
        app = screen.start(program, stderr=subprocess.PIPE)
        wait_for(screen.notifications, "the first notification", 120)
        box.save_config("main_agent_display_name: 庖丁\n")
        wait_for(lambda: "庖丁" in screen.notifications()[-1][1], "the save's notification")
        assert "庖丁" in box.home.patch.read_text()

        windows = len(screen.own_windows())
        screen.click_icon(3)
        wait_for(lambda: len(screen.own_windows()) > windows, "the menu")
        screen.output("xdotool", "key", "Down", "Down", "Return")  # the status line, then Open config
        wait_for(opened.exists, "the config to be opened")
        leaked = {
            name: value for name, value in json.loads(opened.read_bytes()).items() if str(program.parent) in value
        }
        assert not leaked, leaked

        screen.click_icon(1)
        wait_for(screen.main_windows, "the window")
        if picture:
            screen.screenshot(picture)
        subprocess.run([program, "quit"], env=screen.env, check=True)
        assert app.wait(60) == 0
        assert not (said := app.stderr.read()), said


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="paoding-smoke-") as scratch:
        check(Path(sys.argv[1]).resolve(), Path(scratch), next(iter(sys.argv[2:]), None))
    print("The bundle works under a tray.")
