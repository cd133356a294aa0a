"""A model's Markdown, shown without letting it load or launch anything."""

import re

from PySide6.QtCore import QByteArray, QUrl
from PySide6.QtGui import QDesktopServices, QTextBlockFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from paoding.base.i18n import _

_DIALECT = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
_CODE_BLOCK = re.compile(r"(^```.*?^```\n+)(\|?)", re.MULTILINE | re.DOTALL)
_OBJECT = "\ufffc"  # what stands for an image in a document's text


class _SealedDocument(QTextDocument):
    def loadResource(self, _type: int, _name: QUrl | str) -> QByteArray:
        return QByteArray()


class MarkdownView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setTabChangesFocus(True)
        self.setDocument(_SealedDocument(self))
        self.document().setDocumentMargin(10)
        self.document().setIndentWidth(self.fontMetrics().height() * 1.3)
        self.document().setUndoRedoEnabled(False)
        self.anchorClicked.connect(_open_if_web)

    def show_markdown(self, text: str) -> None:
        """The reader's place is kept while the text grows."""
        place, document = self.verticalScrollBar().value(), self.document()
        # Qt lets a code block spill into the first cell of a table that follows it directly.
        spaced = _CODE_BLOCK.sub(lambda found: f"{found[1]}&nbsp;\n\n|" if found[2] else found[0], text)
        document.setMarkdown(spaced, _DIALECT)
        wrapping, whole = QTextBlockFormat(), QTextCursor(document)
        wrapping.setNonBreakableLines(False)  # code too, in so narrow a window
        whole.select(QTextCursor.SelectionType.Document)
        whole.mergeBlockFormat(wrapping)
        image = document.find(_OBJECT)
        while not image.isNull():
            plain = image.charFormat()
            plain.setObjectType(0)
            image.insertText(_("[image]"), plain)
            image = document.find(_OBJECT, image)
        self.setTextCursor(QTextCursor(document))
        self.verticalScrollBar().setValue(place)


def _open_if_web(url: QUrl) -> None:
    if url.scheme() in ("http", "https"):
        QDesktopServices.openUrl(url)
