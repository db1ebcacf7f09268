"""A document's file as the journal holds it, and which of its entries each stored segment is.

A document's id tells how its segments were numbered. In versions 2 and 3, whose ids start with
`v2-` and `v3-`, a segment is an entry. Version 1, with no prefix, has the segments of
`Document.first_numbering`. Version 3 stores where its paragraphs were cut into sentences, and which
marks of the target language were believed. The others cut them by `_first_cut`, and took HTML,
Markdown and subtitles for plain text.
"""

import hashlib
import json
import re
import secrets
from contextlib import suppress
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Comment, Document, Languages, State
from nmt_keras_ol.formats.documents.judge import Judge
from nmt_keras_ol.formats.pair_files import is_csv, open_document, open_pairs_or_text
from nmt_keras_ol.markup.segmentation import Span
from nmt_keras_ol.text.languages import base_language

_VERSION_2, _VERSION_3 = "v2-", "v3-"
_FIRST_GAP = re.compile(
    r"\s*\n\s*|(?<=[.!?])(?<!\b\w\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)[ \t]+(?=[A-ZÀ-ÖØ-Þ])"
)


class InFile(NamedTuple):
    """What the file says of a stored segment."""

    state: State = State.UNTRANSLATED
    note: str = ""
    comments: tuple[Comment, ...] = ()
    sense: str = ""
    joining_gap: str | None = None
    plural: str = ""


class Outline(NamedTuple):
    segments: list[InFile]
    takes_drafts: bool = True


class Cuts(Judge):
    """A judge that keeps its verdicts, since other versions of the libraries may give others."""

    def __init__(self, language: str, stored: str | None = None) -> None:
        super().__init__(language)
        self._is_new = stored is None
        self._spans: dict[str, list[Span]] = json.loads(stored or "{}")

    def __call__(self, text: str) -> list[Span]:
        if (key := _key(text)) not in self._spans:
            self._spans[key] = super().__call__(text)
        return [(start, end) for start, end in self._spans[key]]

    def believes(self, text: str, marked_language: str) -> bool:
        """A stored document believes no more than it did, so one of release 0.3.0 believes none."""
        key = f"believed {_key(text)}"
        if self._is_new and super().believes(text, marked_language):
            self._spans[key] = []
        return key in self._spans

    def stored(self) -> str:
        return json.dumps(self._spans)


class StoredFile(NamedTuple):
    document: Document
    numbering: list[list[int]]  # For each stored segment, its entries

    @classmethod
    def read(
        cls,
        document_id: str,
        name: str,
        content: bytes,
        languages: Languages,
        segments: int,
        cuts: str | None,
    ) -> "StoredFile":
        if document_id.startswith((_VERSION_2, _VERSION_3)):
            if document_id.startswith(_VERSION_2):
                document = open_pairs_or_text(content, name, languages, "utf-8", _first_cut)
            else:
                cut = Cuts(languages[0], cuts)
                document = open_document(content, name, languages, "utf-8", cut)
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

    def outline(self) -> Outline:
        return Outline(list(map(self._in_file, self.numbering)), self.document.takes_drafts)

    def _in_file(self, numbers: list[int]) -> InFile:
        """A segment that has no place in the file is locked."""
        entries = [self.document.entries[number] for number in numbers]
        states = {entry.state for entry in entries}
        if not entries:
            return InFile(State.LOCKED)
        first = entries[0]
        state = first.state if len(states) == 1 else State.DRAFT
        state = State.LOCKED if State.LOCKED in states else state
        gap = self.document.joining_gap(numbers[0])
        return InFile(state, first.note, first.comments, first.sense, gap, first.plural)


def new_document_id() -> str:
    return _VERSION_3 + secrets.token_hex(8)


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _first_cut(text: str) -> list[Span]:
    edges = [0, *(edge for gap in _FIRST_GAP.finditer(text) for edge in gap.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if text[start:end].strip()]
