"""`--self-check FOLDER`: load everything that the app loads late, and save a picture of each page in the folder.

A module, a Qt plugin or a data file that a build left out would otherwise show only when a user reached it.
"""

import importlib
import json
import os
import pkgutil
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

_DEADLINE_SECONDS = 120


def main(folder: Path) -> int:
    """The result is a file, since the windowed program on Windows has nowhere to print."""
    failures: list[str] = []
    sys.excepthook = lambda *raised: failures.append("".join(traceback.format_exception(*raised)))  # from Qt's slots
    pages = []
    try:
        _load_libraries()
        pages = _show_pages(folder)
    except Exception:
        failures.append(traceback.format_exc())
    result = {"pages": pages, "failures": failures, "environment": dict(os.environ)}
    (folder / "self-check.json").write_text(json.dumps(result), "utf-8")
    return 1 if failures else 0


def _load_libraries() -> None:
    import paoding

    for module in pkgutil.walk_packages(paoding.__path__, "paoding."):
        if module.name != "paoding.__main__" and (sys.platform == "linux" or "freedesktop" not in module.name):
            importlib.import_module(module.name)
    import httpx

    httpx.Client(proxy="socks5://127.0.0.1:9", trust_env=False).close()  # loads the certificates; connects to nothing


def _show_pages(folder: Path) -> list[str]:
    from PySide6.QtCore import QLibraryInfo, QTimer, QTranslator
    from PySide6.QtWidgets import QApplication, QListWidget

    from paoding.base.settings import load_settings
    from paoding.gui import icons
    from paoding.gui.launch import Tray
    from paoding.host.home import Home

    app = QApplication([])
    translations = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if icons.icon("fine").pixmap(32).isNull() or not QTranslator().load("qtbase_zh_CN", translations):
        raise RuntimeError("Qt's SVG plugin or its Chinese translation is missing.")

    def wait_for(condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _DEADLINE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError
            app.processEvents()
            time.sleep(0.02)

    tray, pages = Tray(Home.locate(load_settings())), []
    try:
        wait_for(lambda: tray.shell)
        assert tray.shell
        tray.shell.show()
        sidebar = tray.shell.window.findChild(QListWidget)
        assert sidebar
        for row in range(sidebar.count()):
            sidebar.setCurrentRow(row)
            filled = time.monotonic() + 1.5  # only the picture depends on this
            wait_for(lambda: time.monotonic() > filled)  # noqa: B023
            tray.shell.window.grab().save(str(folder / f"page-{row + 1}.png"))
            pages.append(sidebar.item(row).text())
    finally:
        QTimer.singleShot(0, app.exit)
        app.exec()  # pages end their helper processes as it returns
        tray.stop()
    return pages
