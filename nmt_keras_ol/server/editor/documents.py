"""The documents that are open on the page. A confirmed segment is a post-edit in the journal."""

import functools
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Filling, State
from nmt_keras_ol.formats.pair_files import open_document
from nmt_keras_ol.server.editor.segments import (
    POSITION,
    POSITION_STEP,
    SELECT_SEGMENTS,
    Segment,
    SegmentState,
    runs_of,
)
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
from nmt_keras_ol.server.guard import DOCUMENT_SEGMENTS, TEXT_CHARACTERS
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


def recut(database: Database, document: str, file: StoredFile) -> bool:
    """Make a document whole again if this release cuts its file otherwise. True if it changed.

    No translation moves to another source. A segment that the file no longer has stays on the page
    as an orphan, and each entry that has no segment gets a new one.
    """
    rows = database.rows(SELECT_SEGMENTS.format("1"), None, document)  # With no confirmations
    runs = runs_of(Segment.of_row(row, {}) for row in rows)
    orphans, listed = list[int](), set[int]()
    for run in runs:
        own = [file.numbering.get(row.number) for row in run if not row.is_a_part]
        if None in own:
            orphans += [row.number for row in run if not row.is_orphan]
        else:
            listed.update(entry for entries in own for entry in entries or ())
    missing = [
        number
        for number, entry in enumerate(file.document.entries)
        if number not in listed and entry.source.strip() and entry.state is not State.LOCKED
    ]
    if not (orphans or missing):
        return False

    order: list[dict[int, int]] = []  # Each segment with its parts: by number, how far in it starts
    with database.transaction() as connection:
        if not database.rows("SELECT 1 FROM documents WHERE id = ?", document):
            raise Deleted("This profile has no such document")

        def add_entries_before(end: float) -> None:
            while missing and missing[0] < end:
                entry = file.document.entries[missing.pop(0)]
                added = connection.execute(
                    "INSERT INTO segments (document, number, source, given, standing) SELECT "
                    "document, max(number) + 1, ?, ?, 'added' FROM segments WHERE document = ? "
                    "RETURNING number",
                    (tidied(entry.source), entry.target.strip(), document),
                )
                order.append({added.fetchall()[0][0]: 0})

        for run in runs:
            add_entries_before(min(file.numbering.get(run[0].number) or [-1]))
            for row in run:
                if not row.is_a_part:
                    order.append({})
                    start = row.position
                order[-1][row.number] = row.position - start
        add_entries_before(len(file.document.entries))
        query = "UPDATE segments SET standing = 'orphan' WHERE document = ? AND number = ?"
        connection.executemany(query, ((document, number) for number in orphans))
        query = "SELECT max(revision) + 1 FROM segments WHERE document = ?"
        [(revision,)] = database.rows(query, document)
        connection.executemany(
            "UPDATE segments SET position = ?, revision = ? WHERE document = ? AND number = ?",
            (
                (place * POSITION_STEP + offset, revision, document, number)
                for place, offsets in enumerate(order)
                for number, offset in offsets.items()
            ),
        )
    return True


class OutdatedPage(Exception):
    """The document has changed since the revision that the page shows."""


def download(document: StoredDocument, revision: int) -> bytes:
    """Its file, with each segment's text and state as the page shows them."""
    file, check = document.file(), document.check()
    segments, fillings = document.segments("1"), dict[int, Filling]()
    if revision != max(segment.revision for segment in segments):
        raise OutdatedPage
    for run in runs_of(segments):
        shown = [segment for segment in run if not segment.is_joined]
        if filling := _filling(shown, file.document.takes_drafts):
            first, *others = (n for each in run for n in file.numbering.get(each.number, []))
            # In version 1 two segments may share an entry, and a person's text goes first.
            if first in fillings and not (filling.reviewed or filling.typed):
                continue
            filling = filling._replace(notes=_notes(shown, check))
            fillings |= dict.fromkeys(others, Filling("", True)) | {first: filling}
    return file.document.filled(fillings)


def _filling(segments: Sequence[Segment], takes_drafts: bool) -> Filling | None:
    states = {segment.state for segment in segments}
    is_typed = any(segment.typed is not None or segment.confirmation for segment in segments)
    if SegmentState.LOCKED in states or not (is_typed or SegmentState.SUGGESTED in states):
        return None
    if states == {SegmentState.CONFIRMED}:
        return Filling(_joined(segments, [segment.text for segment in segments]), True)
    if not takes_drafts:
        confirmed = [segment.confirmed_text or "" for segment in segments]
        return Filling(_joined(segments, confirmed), True) if all(confirmed) else None
    if not any(segment.text.strip() for segment in segments):
        return Filling("", False, is_typed) if len(segments) == 1 else None
    # A part with no translation keeps its source, so that nothing is left out unseen.
    texts = [segment.text.strip() or segment.source for segment in segments]
    return Filling(_joined(segments, texts), False, is_typed)


def _notes(segments: Sequence[Segment], check: ProfileCheck) -> tuple[str, ...]:
    """Only the machine's own text gets any."""
    return tuple(
        finding.message
        for segment in segments
        if segment.state is SegmentState.SUGGESTED
        for finding in check.findings(segment.source, segment.text, segment.in_file.plural)
    )


def _joined(segments: Sequence[Segment], texts: Sequence[str]) -> str:
    whole = ""
    for segment, text in zip(segments, texts, strict=True):
        # A source in a script with no spaces may be translated into one that has them.
        whole += (segment.gap or (" " if whole[-1:].isascii() else "")) + tidied(text)
    return whole.strip()
