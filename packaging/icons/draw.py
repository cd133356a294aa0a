"""Draw every system's icon from the tray's: `.venv/bin/python packaging/icons/draw.py`."""

import shutil
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1] / "resources" / "icons" / "fine.svg"
NAME = "paoding-desktop"


def draw(size: int, path: Path, margin: int = 0) -> None:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter, image.rect().adjusted(margin, margin, -margin, -margin))
    path.parent.mkdir(parents=True, exist_ok=True)
    if not image.save(str(path)):
        raise OSError(f"Qt cannot write {path}")


if __name__ == "__main__":
    app = QGuiApplication(["draw", "-platform", "offscreen"])
    for size in (48, 256):
        draw(size, HERE / f"hicolor/{size}x{size}/apps/{NAME}.png")
    draw(256, HERE / f"{NAME}.ico")
    draw(512, HERE / f"{NAME}.icns", margin=36)  # macOS leaves room around its icons
    (HERE / "hicolor/scalable/apps").mkdir(parents=True, exist_ok=True)
    shutil.copy(SOURCE, HERE / f"hicolor/scalable/apps/{NAME}.svg")
