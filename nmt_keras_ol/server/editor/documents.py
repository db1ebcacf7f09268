"""The documents that are open on the page. A confirmed segment is a post-edit in the journal."""

import functools
import sqlite3
import threading
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import State
from nmt_keras_ol.formats.pair_files import open_document
from nmt_keras_ol.server.editor.recutting import recut
from nmt_keras_ol.server.editor.segments import POSITION, SELECT_SEGMENTS, Segment
from nmt_keras_ol.server.editor.stored_file import (
    Cuts,
    InFile,
    Outline,
    StoredFile,
    StoredSource,
    new_document_id,
    tidied,
)
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.server.engine.profile_check import ProfileCheck
from nmt_keras_ol.server.limits import DOCUMENT_SEGMENTS, TEXT_CHARACTERS
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.records import Deleted
from nmt_keras_ol.text.languages import Languages

_NO_SUCH = "This profile has no such document or segment"
_locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
_making_a_lock = threading.Lock()


def lock_of(document: str) -> threading.RLock:
    """For a change of several steps. A request that is sent again may find the first at work."""
    with _making_a_lock:
        return _locks.setdefault(document, threading.RLock())


@dataclass(frozen=True)
class StoredDocument:
    database: Database
    engine: Engine
    profile: str
    id: str
    name: str
    outline: Outline

    @property
    def revision(self) -> int:
        query = "SELECT max(revision) FROM segments WHERE document = ?"
        return self.database.rows(query, self.id)[0][0] or 0

    def file(self) -> StoredFile:
        return _stored_file(self.database, self.id, self.engine.languages)

    def check(self) -> ProfileCheck:
        return ProfileCheck(self.engine, self.profile)

    def segments(self, which: str = "NOT is_joined", *values: Any) -> list[Segment]:
        """In the order of the text. `which` is a condition in SQL."""
        in_file = self.outline.segments
        rows = self.database.rows(SELECT_SEGMENTS.format(which), self.profile, self.id, *values)
        return [Segment.of_row(row, in_file) for row in rows]

    def segment(self, number: int) -> Segment:
        if not (found := self.segments("number = ?", number)):
            raise Deleted(_NO_SUCH)
        return found[0]

    def unlocked_segment(self, number: int) -> Segment:
        if (segment := self.segment(number)).is_locked:
            raise InputError(f"Segment {number + 1} is locked in {self.name}")
        return segment

    def update(self, connection: sqlite3.Connection, number: int, **columns: Any) -> None:
        """The new revision tells every open page of the change."""
        settings = "".join(f"{column} = :{column}, " for column in columns)
        connection.execute(
            f"UPDATE segments SET {settings} revision = :revision "
            "WHERE document = :document AND number = :number",
            columns | {"revision": self.revision + 1, "document": self.id, "number": number},
        )


class Documents:
    """Those of one profile."""

    def __init__(self, database: Database, engine: Engine, profile: str) -> None:
        self._database = database
        self._engine = engine
        self._profile = profile

    def add(self, name: str, content: bytes) -> str:
        languages = self._engine.languages
        cuts = Cuts(languages[0])
        entries = open_document(content, name, languages, "utf-8", cuts).entries
        if not any(entry.source.strip() for entry in entries):
            raise InputError(f"{name} has no {languages[0]} text to translate")
        if len(entries) > DOCUMENT_SEGMENTS:
            raise InputError(f"{name} has over {DOCUMENT_SEGMENTS} segments: split it")
        if any(max(len(entry.source), len(entry.target)) > TEXT_CHARACTERS for entry in entries):
            raise InputError(f"{name} has a segment of over {TEXT_CHARACTERS} characters")
        document = new_document_id()
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO documents (id, profile, name, content, cuts) VALUES (?, ?, ?, ?, ?)",
                (document, self._profile, name, content, cuts.stored()),
            )
            connection.executemany(
                "INSERT INTO segments (document, number, source, given) VALUES (?, ?, ?, ?)",
                ((document, n, tidied(e.source), e.target.strip()) for n, e in enumerate(entries)),
            )
        return document

    def remove(self, document: str) -> None:
        """What was learned from it stays."""
        if document not in self.names():
            raise Deleted(_NO_SUCH)
        with self._database.erasing() as connection:
            connection.execute("DELETE FROM writers WHERE document = ?", (document,))
            connection.execute("DELETE FROM segments WHERE document = ?", (document,))
            connection.execute("DELETE FROM documents WHERE id = ?", (document,))

    def names(self) -> dict[str, str]:
        query = "SELECT id, name FROM documents WHERE profile = ? ORDER BY rowid DESC"
        return dict(self._database.rows(query, self._profile))

    def open(self, document: str) -> StoredDocument:
        query = "SELECT name FROM documents WHERE profile = ? AND id = ?"
        if not (rows := self._database.rows(query, self._profile, document)):
            raise Deleted(_NO_SUCH)
        outline = _outline(self._database, document, self._engine.languages)
        return StoredDocument(
            self._database, self._engine, self._profile, document, rows[0][0], outline
        )


def _stored_file(database: Database, document: str, languages: Languages) -> StoredFile:
    def read() -> StoredFile:
        query = (
            "SELECT number, coalesce(uncut_source, source), standing FROM segments "
            f"WHERE document = ? AND gap IS NULL ORDER BY {POSITION}"
        )
        sources = [StoredSource(*row) for row in database.rows(query, document)]
        query = "SELECT name, content, cuts FROM documents WHERE id = ?"
        for name, content, cuts in database.rows(query, document):
            return StoredFile.read(document, name, content, languages, sources, cuts)
        raise Deleted(_NO_SUCH)

    with lock_of(document):
        file = read()
        return read() if recut(database, document, file) else file


@functools.lru_cache(maxsize=32)
def _outline(database: Database, document: str, languages: Languages) -> Outline:
    """A stored file never changes, and reading it for each request would be slow."""
    try:
        return _stored_file(database, document, languages).outline()
    except InputError as error:  # Its segments and post-edits can still be shown.
        query = "SELECT number FROM segments WHERE document = ? AND gap IS NULL AND given != ''"
        drafts = {number: InFile(State.DRAFT) for (number,) in database.rows(query, document)}
        return Outline(drafts, notices=[f"It cannot be downloaded: {error}"])
