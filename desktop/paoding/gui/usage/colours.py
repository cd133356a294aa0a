"""Chart colours, mixed from the palette so that they suit a light or a dark theme."""

from PySide6.QtGui import QColor, QPalette

Role = QPalette.ColorRole


def tint(palette: QPalette, role: Role, strength: float) -> QColor:
    # From the active group: some themes grey the highlight of a window that has no focus.
    colour = QColor(palette.color(QPalette.ColorGroup.Active, role))
    colour.setAlphaF(strength)
    return colour


def series_colours(palette: QPalette) -> list[QColor]:
    """They differ in lightness, so that they can be told apart without seeing hue."""
    return [tint(palette, Role.Highlight, 1), tint(palette, Role.Highlight, 0.4), tint(palette, Role.Text, 0.85)]
