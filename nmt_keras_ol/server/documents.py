"""The documents that are open on the page. A confirmed segment is a post-edit in the journal."""

import functools
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.database import Database
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.journal import Lesson, Record
from nmt_keras_ol.server.limits import DOCUMENT_SEGMENTS, TEXT_CHARACTERS
from nmt_keras_ol.server.stored_file import StoredFile, new_document_id
from nmt_keras_ol.text.formats.base import Filling, Languages, State
from nmt_keras_ol.text.pair_files import open_document


class NoSuchDocument(LookupError):
    """Or no such segment in it."""


class Segment(NamedTuple):
    source: str
    given: str  # The file's own translation
    frozen: str | None  # The base model's, once it has been asked for
    state: State  # In the file
    note: str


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
        if any(max(len(entry.source), len(entry.target)) > TEXT_CHARACTERS for entry in entries):
            raise InputError(f"{name} has a segment of over {TEXT_CHARACTERS} characters")
        document = new_document_id()
        with self._database.transaction() as connection:
            row = document, self._profile, name, content
            connection.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", row)
            connection.executemany(
                "INSERT INTO segments VALUES (?, ?, ?, ?, NULL)",
                ((document, n, e.source.strip(), e.target.strip()) for n, e in enumerate(entries)),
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
            "SELECT number, source, given, frozen FROM segments "
            "WHERE document = ? AND number BETWEEN ? AND ? ORDER BY number"
        )
        if not (rows := self._database.rows(query, document, first, last)):
            raise NoSuchDocument
        states, segments = _states(self._database, document, self._engine.languages), []
        for number, source, given, frozen in rows:
            state, note = states[number]
            given = "" if state is State.UNTRANSLATED else given
            segments.append(Segment(source, given, frozen, state, note))
        return segments

    def segment(self, document: str, number: int) -> Segment:
        return self.segments(document, number, number)[0]

    def unlocked_segment(self, document: str, number: int) -> Segment:
        if (segment := self.segment(document, number)).state is State.LOCKED:
            raise InputError(f"Segment {number + 1} is locked in {self.name(document)}")
        return segment

    def frozen(self, document: str, number: int) -> str:
        segment = self.unlocked_segment(document, number)
        if (text := segment.frozen) is None:
            text = self._engine.translate_frozen(segment.source)
            with self._database.transaction() as connection:
                query = "UPDATE segments SET frozen = ? WHERE document = ? AND number = ?"
                connection.execute(query, (text, document, number))
        return text

    def confirm(self, document: str, number: int, target: str, shown: str | None) -> int:
        source = self.unlocked_segment(document, number).source
        lesson = Lesson(source, target, shown, "page", place=f"{document}:{number}")
        return self._engine.teach(self._profile, [lesson])[0]

    def confirmed(self, document: str) -> dict[int, Record]:
        """Each unlocked segment's newest post-edit that has not been undone."""
        self.name(document)
        states = _states(self._database, document, self._engine.languages)
        records = self._engine.journal.at_places(self._profile, f"{document}:")
        newest = {int(str(record.place).partition(":")[2]): record for record in records}
        return {n: record for n, record in newest.items() if states[n][0] is not State.LOCKED}

    def translated(self, document: str) -> bytes:
        """What is still untranslated is translated now, and marked as a machine's draft."""
        post_edits = {number: record.target for number, record in self.confirmed(document).items()}
        stored = _stored_file(self._database, document, self._engine.languages)
        fillings, entries = stored.post_edit_fillings(post_edits), stored.document.entries
        left = [number for number in stored.document.to_fill() if number not in fillings]
        found = self._engine.translate(self._profile, [entries[n].source.strip() for n in left])
        fillings |= {n: Filling(text, False) for n, text in zip(left, found, strict=True)}
        return stored.document.filled(fillings)


def _stored_file(database: Database, document: str, languages: Languages) -> StoredFile:
    query = (
        "SELECT name, content, (SELECT count(*) FROM segments WHERE document = id) "
        "FROM documents WHERE id = ?"
    )
    if not (rows := database.rows(query, document)):
        raise NoSuchDocument
    [(name, content, segments)] = rows
    return StoredFile.read(document, name, content, languages, segments)


@functools.lru_cache(maxsize=32)
def _states(database: Database, document: str, languages: Languages) -> list[tuple[State, str]]:
    """A stored file never changes, and reading it for each request would be slow."""
    try:
        return _stored_file(database, document, languages).states()
    except InputError:  # Its segments and post-edits can still be shown.
        query = "SELECT given FROM segments WHERE document = ? ORDER BY number"
        rows = database.rows(query, document)
        return [(State.DRAFT if given else State.UNTRANSLATED, "") for (given,) in rows]
