"""A document's file as the journal holds it, and which of its entries each stored segment is.

A document's id tells how it was read. Version 3, whose ids start with `v3-`, stores where its
paragraphs were cut into sentences, and which marks of the target language were believed. Version 2
(`v2-`) and version 1 (no prefix) cut them by `_first_cut`, and took HTML, Markdown and subtitles
for plain text. A segment is the entry with its source, or in version 1 those of `first_numbering`.
"""

import hashlib
import json
import re
import secrets
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from rapidfuzz.distance import Indel

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Comment, Document, State, TagCheck
from nmt_keras_ol.formats.documents.cutting import Judge
from nmt_keras_ol.formats.pair_files import format_of, is_csv, open_document, open_pairs_or_text
from nmt_keras_ol.text.languages import Languages, base_language
from nmt_keras_ol.text.spans import Span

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
    tag_check: TagCheck | None = None


class StoredSource(NamedTuple):
    """A segment as it came from the file, before any split or join."""

    number: int
    source: str
    standing: str | None  # "added" or "orphan", once the document has been cut anew


class Outline(NamedTuple):
    segments: dict[int, InFile]  # By number
    takes_drafts: bool = True
    notices: Sequence[str] = ()
    takes_line_breaks: bool = True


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
    numbering: dict[int, list[int]]  # By a segment's number, its entries. An orphan is not in it.

    @classmethod
    def read(
        cls,
        document_id: str,
        name: str,
        content: bytes,
        languages: Languages,
        sources: Sequence[StoredSource],
        cuts: str | None,
    ) -> "StoredFile":
        if document_id.startswith(_VERSION_3):
            document = open_document(
                content, name, languages, "utf-8", Cuts(languages[0], cuts), as_stored=True
            )
            return cls(document, _by_source(document, sources))
        # Version 1 took any header for a pair, so its table may have a column of another language.
        as_stored = document_id.startswith(_VERSION_2) or format_of(name) != "table"
        if not document_id.startswith(_VERSION_2):
            # Version 1 took CSV for plain text, and one script of a language for another.
            name = f"{name}.txt" if is_csv(name) else name
            first = [each.number for each in sources if each.standing != "added"]
            for codes in (languages, (base_language(languages[0]), base_language(languages[1]))):
                with suppress(InputError):
                    document = open_pairs_or_text(
                        content, name, codes, "utf-8", _first_cut, as_stored=as_stored
                    )
                    if len(groups := document.first_numbering()) == len(first):
                        added = [each for each in sources if each.standing == "added"]
                        numbering = _by_source(document, added, {n for g in groups for n in g})
                        return cls(document, numbering | dict(enumerate(groups)))
        document = open_pairs_or_text(
            content, name, languages, "utf-8", _first_cut, as_stored=as_stored
        )
        return cls(document, _by_source(document, sources))

    def outline(self) -> Outline:
        segments = {number: self._in_file(entries) for number, entries in self.numbering.items()}
        file = self.document
        return Outline(segments, file.takes_drafts, file.notices, file.takes_line_breaks)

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
        tag_check = self.document.tag_check(numbers[0]) if len(numbers) == 1 else None
        return InFile(state, first.note, first.comments, first.sense, gap, first.plural, tag_check)


def new_document_id() -> str:
    return _VERSION_3 + secrets.token_hex(8)


def tidied(text: str) -> str:
    """As the journal stores it."""
    return unicodedata.normalize("NFC", text).strip()


def _by_source(
    document: Document, sources: Sequence[StoredSource], taken: Collection[int] = ()
) -> dict[int, list[int]]:
    """The longest series of segments and entries that have the same sources in the same order."""
    segments = [each for each in sources if each.standing != "orphan"]
    entries = [number for number in range(len(document.entries)) if number not in taken]
    stored = [tidied(each.source) for each in segments]
    read = [tidied(document.entries[number].source) for number in entries]
    return {
        segments[block.a + offset].number: [entries[block.b + offset]]
        for block in Indel.editops(stored, read).as_matching_blocks()
        for offset in range(block.size)
    }


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _first_cut(text: str) -> list[Span]:
    edges = [0, *(edge for gap in _FIRST_GAP.finditer(text) for edge in gap.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if text[start:end].strip()]
