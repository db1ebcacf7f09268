"""Plain text as a document: each sentence is a segment, and what lies between them stays."""

import re
from collections.abc import Mapping

from nmt_keras_ol.text.formats.base import Document, Entry, Filling, Splice, spliced
from nmt_keras_ol.text.segmentation import Cut

_WRAP = re.compile(r"\s*\n\s*")


class PlainDocument(Document):
    def __init__(self, text: str, ending: str, encoding: str, cut: Cut) -> None:
        """`text` has line feeds. It is written with `ending` in their place."""
        self._text, self._ending, self._encoding = text, ending, encoding
        self._spans = cut(text)
        self.entries = [Entry(_WRAP.sub(" ", text[start:end])) for start, end in self._spans]

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        splices = (Splice(*self._spans[n], filling.text) for n, filling in changes.items())
        return spliced(self._text, splices).replace("\n", self._ending).encode(self._encoding)
