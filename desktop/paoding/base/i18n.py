"""One gettext catalogue for the core, the command line and the GUI."""

import contextlib
import gettext
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache

from paoding.base import places
from paoding.base.bundled import RESOURCES

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}


@cache
def language() -> str:
    """The one in the settings, or else the system's."""
    # Not through `settings`, which is slow to import and words its own errors in this language.
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        if (chosen := json.loads(places.settings_file().read_bytes())["language"]) in LANGUAGES:
            return str(chosen)
    return system_language()


def system_language() -> str:
    """The first of the user's languages that the app speaks. Every Chinese locale gets Simplified Chinese."""
    spoken = {"en": "en", "c": "en", "posix": "en", "zh": "zh_CN"}
    codes = (re.split(r"[^a-z]", name.lower())[0] for name in _preferred_languages())
    return next((spoken[code] for code in codes if code in spoken), "en")


def reload_language() -> None:
    language.cache_clear()
    _catalogue.cache_clear()


def _preferred_languages() -> list[str]:
    variables = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    if named := next(filter(None, variables), None):
        return named.split(":")
    if sys.platform == "win32":
        import ctypes
        import locale

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":  # an app opened from the Finder has none of those variables
        import plistlib
        from pathlib import Path

        with contextlib.suppress(OSError, ValueError, KeyError):
            preferences = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(preferences.read_bytes())["AppleLanguages"])
    return []


@cache
def _catalogue() -> gettext.NullTranslations:
    return gettext.translation("paoding", RESOURCES / "locale", [language()], fallback=True)


def _(message: str) -> str:
    return _catalogue().gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue().ngettext(singular, plural, count)


def labelled(name: object, text: object) -> str:
    """Punctuation belongs to the language too."""
    return _("{name}: {text}").format(name=name, text=text)


def listed(items: Iterable[str]) -> str:
    return _(", ").join(items)


def sentences(*texts: str) -> str:
    """Chinese puts no space after a full stop."""
    return re.sub("(?<=[。？！]) ", "", " ".join(filter(None, texts)))


def capped(lines: Sequence[str], limit: int) -> list[str]:
    """The first lines, and a count of the rest."""
    rest = len(lines) - limit
    return [*lines[:limit], _("…and {n} more").format(n=rest)] if rest > 0 else list(lines)
