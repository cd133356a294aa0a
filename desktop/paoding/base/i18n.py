"""One gettext catalogue for the core, the command line and the GUI."""

import gettext
from functools import cache

from paoding.base.bundled import RESOURCES


@cache
def _catalogue() -> gettext.NullTranslations:
    return gettext.translation("paoding", RESOURCES / "locale", fallback=True)


def _(message: str) -> str:
    return _catalogue().gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue().ngettext(singular, plural, count)
