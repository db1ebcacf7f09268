"""Plain text as a document: each sentence is a segment, and what lies between them stays."""

import re
from collections.abc import Mapping

from nmt_keras_ol.formats.bilingual.base import Document, Entry, Filling
from nmt_keras_ol.markup.segmentation import Cut
from nmt_keras_ol.text.corpus import lines_in
from nmt_keras_ol.text.encoding import MARK
from nmt_keras_ol.text.spans import spliced

_WRAP = re.compile(r"(?<!\s)\s*\n\s*")


class PlainDocument(Document):
    def __init__(self, text: str, cut: Cut) -> None:
        self._ending = "\r\n" if "\r\n" in text else "\n"
        self._encoding = "utf-8-sig" if text.startswith(MARK) else "utf-8"
        self._text = text = "".join(f"{line}\n" for line in lines_in([text]))
        self._spans = cut(text)
        self.entries = [Entry(_WRAP.sub(" ", text[start:end])) for start, end in self._spans]

    def joining_gap(self, number: int) -> str | None:
        """A blank line parts two paragraphs."""
        if number == 0:
            return None
        gap = self._text[self._spans[number - 1][1] : self._spans[number][0]]
        if gap.count("\n") > 1:
            return None
        return " " if gap else ""

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        splices = []
        for number, filling in changes.items():
            start, end = self._spans[number]
            if number and not filling.text:  # It is joined to the one before.
                start = self._spans[number - 1][1]
            splices.append((start, end, filling.text))
        return spliced(self._text, splices).replace("\n", self._ending).encode(self._encoding)
