"""The theme, and the language of Qt's own buttons and dialogs."""

import contextlib

from PySide6.QtCore import QLibraryInfo, Qt, QTimer, QTranslator
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from paoding.base import i18n
from paoding.base.errors import PaodingError
from paoding.base.settings import load_settings

_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
_Role, _DISABLED = QPalette.ColorRole, QPalette.ColorGroup.Disabled
# Light, then dark.
_COLOURS = {
    (_Role.Window,): ("#efefef", "#2b2d31"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1b1c1f"),
    (_Role.AlternateBase,): ("#f7f7f7", "#26282b"),
    (_Role.Button,): ("#efefef", "#2f3136"),
    (_Role.Midlight,): ("#dcdcdc", "#43464c"),
    (_Role.Mid,): ("#b8b8b8", "#6a6e76"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1b1b1b", "#e6e7e9"),
    (_Role.Highlight, _Role.Accent): ("#2f6fd0", "#3574d4"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link,): ("#1a5cc0", "#7fb0ff"),
}


def apply(app: QApplication) -> None:
    """Call it again after either setting changes."""
    theme = "system"
    with contextlib.suppress(PaodingError):  # the General page says what is wrong with the file
        theme = load_settings().theme
    if app.property("theme") is None:
        app.styleHints().colorSchemeChanged.connect(lambda: QTimer.singleShot(0, lambda: _finish_palette(app)))
    if theme != (app.property("theme") or "system"):
        _apply_theme(app, theme)
    if theme != app.property("theme"):
        app.setProperty("theme", theme)
        _finish_palette(app)
    _apply_language(app)


def _apply_theme(app: QApplication, theme: str) -> None:
    app.setPalette(QPalette())  # with no colour set, each is the system's again
    app.styleHints().setColorScheme(_SCHEMES.get(theme, Qt.ColorScheme.Unknown))
    app.processEvents()  # the system's colours arrive as an event
    # Windows and macOS have now switched. Most Linux platform themes ignore the request.
    if theme in _SCHEMES and (app.palette().window().color().lightness() < 128) != (theme == "dark"):
        app.setPalette(_palette(is_dark=theme == "dark"))


def _finish_palette(app: QApplication) -> None:
    """Hints are drawn in the placeholder colour, which most styles make too faint for whole sentences."""
    palette = app.palette()
    muted = palette.text().color()
    muted.setAlphaF(0.68)
    palette.setColor(_Role.PlaceholderText, muted)
    palette.setBrush(_DISABLED, _Role.PlaceholderText, palette.brush(_DISABLED, _Role.Text))
    app.setPalette(palette)
    for widget in app.allWidgets():
        if sheet := widget.styleSheet():  # palette(...) in a style sheet is read only when the sheet is set
            widget.setStyleSheet(sheet)


def _palette(*, is_dark: bool) -> QPalette:
    colours = {role: QColor(pair[is_dark]) for roles, pair in _COLOURS.items() for role in roles}
    palette = QPalette(colours[_Role.Button], colours[_Role.Window])
    for role, colour in colours.items():
        palette.setColor(role, colour)
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(_DISABLED, role, QColor("#85888d"))
    return palette


def _apply_language(app: QApplication) -> None:
    for earlier in app.findChildren(QTranslator):
        app.removeTranslator(earlier)
        earlier.setParent(None)
    if i18n.language() != "en":
        translator = QTranslator(app)
        if translator.load(f"qtbase_{i18n.language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            app.installTranslator(translator)
