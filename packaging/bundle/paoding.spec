"""PyInstaller's recipe for all three systems. `packaging/build.py` runs it."""

import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import paoding

sys.path.insert(0, SPECPATH)
import trimming

PACKAGING = Path(SPECPATH).parent
NAME = "Paoding Desktop"

analysis = Analysis(
    [os.path.join(SPECPATH, "start.py")],
    pathex=[SPECPATH],
    hiddenimports=collect_submodules("paoding"),
    datas=[
        *collect_data_files("paoding"),
        *copy_metadata("httpx2"),
        *copy_metadata("httpcore2"),
        *copy_metadata("mcp"),
        (os.environ["PAODING_LICENCES"], "licences"),
    ],
    excludes=trimming.MODULES,
)
# That hook exports Qt's plugin paths to every child, and loads Qt for every command. PySide6 finds its plugins itself.
scripts = [entry for entry in analysis.scripts if entry[0] != "pyi_rth_pyside6"]
binaries, datas = trimming.trimmed(analysis.binaries, analysis.datas)
modules = PYZ(analysis.pure)
icon = {"win32": "paoding-desktop.ico", "darwin": "paoding-desktop.icns"}.get(sys.platform)


def program(name, *, console):
    picture = str(PACKAGING / "icons" / icon) if icon else None
    return EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=picture, upx=False)


# Only Windows tells console programs from windowed ones by the file.
programs = [program("paoding", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("paoding-tray", console=False))
folder = COLLECT(*programs, binaries, datas, name="paoding-desktop", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=str(PACKAGING / "icons" / icon),
        bundle_identifier="paoding-desktop",
        version=paoding.__version__,
        info_plist={
            "LSUIElement": True,  # in the menu bar only, with no Dock icon
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleLocalizations": ["en", "zh_CN"],
        },
    )
