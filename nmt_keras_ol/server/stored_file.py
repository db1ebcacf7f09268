"""A document's file as the journal holds it, and which of its entries each stored segment is.

A document's id tells how its segments were numbered. In versions 2 and 3, whose ids start with
`v2-` and `v3-`, a segment is an entry. Version 1, with no prefix, has the segments of
`Document.first_numbering`. Versions 1 and 2 cut plain text by `_first_cut`, and took HTML,
Markdown and subtitles for plain text.
"""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.formats.base import Document, Filling, Languages, State
from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.pair_files import is_csv, open_document, open_pairs_or_text
from nmt_keras_ol.text.segmentation import Span

_VERSION_2, _VERSION_3 = "v2-", "v3-"
_FIRST_GAP = re.compile(
    r"\s*\n\s*|(?<=[.!?])(?<!\b\w\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)[ \t]+(?=[A-ZÀ-ÖØ-Þ])"
)


def new_document_id() -> str:
    return _VERSION_3 + secrets.token_hex(8)


def _first_cut(text: str) -> list[Span]:
    edges = [0, *(edge for gap in _FIRST_GAP.finditer(text) for edge in gap.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if text[start:end].strip()]


class StoredFile(NamedTuple):
    document: Document
    numbering: list[list[int]]  # For each stored segment, its entries

    @classmethod
    def read(
        cls, document_id: str, name: str, content: bytes, languages: Languages, segments: int
    ) -> "StoredFile":
        if document_id.startswith((_VERSION_2, _VERSION_3)):
            if document_id.startswith(_VERSION_2):
                document = open_pairs_or_text(content, name, languages, "utf-8", _first_cut)
            else:
                document = open_document(content, name, languages, "utf-8")
            return cls(document, [[number] for number in range(len(document.entries))])
        # Version 1 took CSV for plain text, and one script of a language for another.
        read_as = f"{name}.txt" if is_csv(name) else name
        for codes in (languages, (base_language(languages[0]), base_language(languages[1]))):
            with suppress(InputError):
                document = open_pairs_or_text(content, read_as, codes, "utf-8", _first_cut)
                if len(numbering := document.first_numbering()) == segments:
                    return cls(document, numbering)
        raise InputError(
            f"{name} was misread when it was stored: open the file again. What you confirmed in it "
            "has been learned, and will be suggested"
        )

    def states(self) -> list[tuple[State, str]]:
        """Each stored segment's state and note. One that has no place in the file is locked."""
        found = []
        for numbers in self.numbering:
            entries = [self.document.entries[number] for number in numbers]
            states = {entry.state for entry in entries}
            if not states or State.LOCKED in states:
                found.append((State.LOCKED, ""))
            else:
                found.append(
                    (entries[0].state if len(states) == 1 else State.DRAFT, entries[0].note)
                )
        return found

    def post_edit_fillings(self, post_edits: Mapping[int, str]) -> dict[int, Filling]:
        """By entry. A post-edit of several entries goes into the first, and empties the others."""
        fillings: dict[int, Filling] = {}
        states = self.states()
        for segment, text in sorted(post_edits.items()):
            if states[segment][0] is not State.LOCKED:
                first, *others = self.numbering[segment]
                fillings |= dict.fromkeys(others, Filling("", True)) | {first: Filling(text, True)}
        return fillings
