"""Bring the catalogues in step with the source, and compile them: `python packaging/translations.py`.

It lists the messages that lack a translation. Write those into the .po file and run it again.
"""

import io
import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parents[1]
CATALOGUES = sorted(ROOT.glob("resources/locale/*/LC_MESSAGES/paoding.po"))


class DatelessCatalog(Catalog):
    """With no dates or tool versions in the header, the files change only when a message does."""

    @property
    def mime_headers(self) -> list[tuple[str, str]]:  # type: ignore[override]
        kept = ("Language", "Plural-Forms", "MIME-Version", "Content-Type", "Content-Transfer-Encoding")
        return [(name, value) for name, value in super().mime_headers if name in kept]


def updated(path: Path) -> Catalog:
    """Every message of the source, in its order, with the translation that `path` has for it."""
    known = read_po(io.BytesIO(path.read_bytes()))
    catalog = DatelessCatalog(known.locale, header_comment=known.header_comment, fuzzy=False)
    for _file, _line, text, _comments, _context in extract_from_dir(ROOT / "desktop" / "paoding"):
        earlier = known.get(text)
        catalog.add(text, earlier.string if earlier and earlier.id == text else None)
    return catalog


def untranslated(catalog: Catalog) -> list[str]:
    missing = (one for one in catalog if not (all(one.string or [""]) if one.pluralizable else one.string))
    return [one.id[0] if one.pluralizable else str(one.id) for one in missing]


def compiled(catalog: Catalog) -> bytes:
    write_mo(buffer := io.BytesIO(), catalog)
    return buffer.getvalue()


def main() -> int:
    missing: list[str] = []
    for path in CATALOGUES:
        catalog = updated(path)
        write_po(buffer := io.BytesIO(), catalog, width=0, no_location=True)
        path.write_bytes(buffer.getvalue().rstrip() + b"\n")
        path.with_suffix(".mo").write_bytes(compiled(catalog))
        missing += [f"{catalog.locale}: {text}" for text in untranslated(catalog)]
    print("\n".join(missing) or "Every message is translated.")
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
