"""Plain text as a document: each sentence is a segment, and what lies between them stays."""

import re
from collections.abc import Mapping

from nmt_keras_ol.text.formats.base import Document, Entry, Filling

# Before a capital, and not after an initial or a title such as "Dr.".
_BETWEEN = re.compile(
    r"(\s*\n\s*|(?<=[.!?])(?<!\b\w\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)[ \t]+(?=[A-ZÀ-ÖØ-Þ]))"
)


class PlainDocument(Document):
    def __init__(self, text: str, ending: str, encoding: str) -> None:
        """`text` has line feeds. It is written with `ending` in their place."""
        self._ending, self._encoding = ending, encoding
        self._parts = _BETWEEN.split(text)
        self._places = [n for n in range(0, len(self._parts), 2) if self._parts[n].strip()]
        self.entries = [Entry(self._parts[place]) for place in self._places]

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        parts = list(self._parts)
        for number, filling in changes.items():
            parts[self._places[number]] = filling.text
        return "".join(parts).replace("\n", self._ending).encode(self._encoding)
