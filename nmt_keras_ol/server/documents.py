"""The documents that are open on the page. A confirmed segment is a post-edit in the journal."""

import secrets
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.database import Database
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.journal import Lesson, Record
from nmt_keras_ol.server.limits import DOCUMENT_SEGMENTS, TEXT_CHARACTERS
from nmt_keras_ol.text.formats.base import Filling
from nmt_keras_ol.text.pair_files import format_of, open_document


class NoSuchDocument(LookupError):
    """Or no such segment in it."""


class Segment(NamedTuple):
    source: str
    given: str  # The file's own translation
    frozen: str | None  # The base model's, once it has been asked for


class Documents:
    """Those of one profile."""

    def __init__(self, database: Database, engine: Engine, profile: str) -> None:
        self._database = database
        self._engine = engine
        self._profile = profile

    def add(self, name: str, content: bytes) -> str:
        entries = open_document(content, name, self._engine.languages, "utf-8").entries
        if not any(entry.source.strip() for entry in entries):
            raise InputError(f"{name} has no {self._engine.languages[0]} text to translate")
        if len(entries) > DOCUMENT_SEGMENTS:
            raise InputError(f"{name} has over {DOCUMENT_SEGMENTS} segments: split it")
        if any(len(text) > TEXT_CHARACTERS for entry in entries for text in entry):
            raise InputError(f"{name} has a segment of over {TEXT_CHARACTERS} characters")
        document = secrets.token_hex(8)
        with self._database.transaction() as connection:
            row = document, self._profile, name, content
            connection.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", row)
            connection.executemany(
                "INSERT INTO segments VALUES (?, ?, ?, ?, NULL)",
                ((document, n, *(text.strip() for text in e)) for n, e in enumerate(entries)),
            )
        return document

    def remove(self, document: str) -> None:
        """What was learned from it stays."""
        self.name(document)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM segments WHERE document = ?", (document,))
            connection.execute("DELETE FROM documents WHERE id = ?", (document,))

    def names(self) -> dict[str, str]:
        query = "SELECT id, name FROM documents WHERE profile = ? ORDER BY rowid DESC"
        return dict(self._database.rows(query, self._profile))

    def name(self, document: str) -> str:
        if document not in (names := self.names()):
            raise NoSuchDocument
        return names[document]

    def segments(self, document: str, first: int = 0, last: int = 2**31) -> list[Segment]:
        self.name(document)
        query = (
            "SELECT source, given, frozen FROM segments "
            "WHERE document = ? AND number BETWEEN ? AND ? ORDER BY number"
        )
        if not (rows := self._database.rows(query, document, first, last)):
            raise NoSuchDocument
        return [Segment(*row) for row in rows]

    def segment(self, document: str, number: int) -> Segment:
        return self.segments(document, number, number)[0]

    def frozen(self, document: str, number: int) -> str:
        source, _, text = self.segment(document, number)
        if text is None:
            text = self._engine.translate_frozen(source)
            with self._database.transaction() as connection:
                query = "UPDATE segments SET frozen = ? WHERE document = ? AND number = ?"
                connection.execute(query, (text, document, number))
        return text

    def confirm(self, document: str, number: int, target: str, shown: str | None) -> int:
        source = self.segment(document, number).source
        lesson = Lesson(source, target, shown, "page", place=f"{document}:{number}")
        return self._engine.teach(self._profile, [lesson])[0]

    def confirmed(self, document: str) -> dict[int, Record]:
        """Each segment's newest post-edit that has not been undone."""
        records = self._engine.journal.at_places(self._profile, f"{document}:")
        return {int(str(record.place).partition(":")[2]): record for record in records}

    def translated(self, document: str) -> bytes:
        """What is neither confirmed nor given is translated now, and marked for review."""
        name, segments, confirmed = (
            self.name(document),
            self.segments(document),
            self.confirmed(document),
        )
        fillings = {number: Filling(record.target, True) for number, record in confirmed.items()}
        # A translation memory must hold nothing that no person has seen.
        if format_of(name) != "tmx":
            left = [n for n, each in enumerate(segments) if not (each.given or n in confirmed)]
            found = self._engine.translate(self._profile, [segments[n].source for n in left])
            fillings |= {n: Filling(text, False) for n, text in zip(left, found, strict=True)}
        [(content,)] = self._database.rows("SELECT content FROM documents WHERE id = ?", document)
        return open_document(content, name, self._engine.languages, "utf-8").filled(fillings)
