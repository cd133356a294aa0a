"""The state icons. Each has its own outline, so the state shows without colour."""

import sys
from functools import cache
from typing import Literal

from PySide6.QtGui import QIcon, QPixmap

from paoding.base.bundled import RESOURCES

Health = Literal["fine", "working", "attention", "paused"]
FOLDER = RESOURCES / "icons"


@cache
def icon(health: Health) -> QIcon:
    return QIcon(str(FOLDER / f"{health}.svg"))


@cache
def tray_icon(health: Health) -> QIcon:
    if sys.platform != "darwin":
        return icon(health)
    # The menu bar tints a mask, so the white backing goes and the glyph becomes a hole.
    drawing = (FOLDER / f"{health}.svg").read_bytes()
    pixmap = QPixmap()
    pixmap.loadFromData(drawing.replace(b"#fff", b"none").replace(b"<svg", b'<svg width="64" height="64"'))
    mask = QIcon(pixmap)
    mask.setIsMask(True)
    return mask
