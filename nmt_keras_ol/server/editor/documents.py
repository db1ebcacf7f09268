"""The documents that are open on the page. A confirmed segment is a post-edit in the journal."""

import functools
import json
import sqlite3
import threading
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import State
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
_USUAL_BEHIND = 2  # The post-edits just confirmed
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

    @property
    def revises(self) -> dict[str, Any] | None:
        """Of the version that it revises: the `id`, the `name`, and how many were `removed`."""
        rows = self.database.rows("SELECT revises FROM documents WHERE id = ?", self.id)
        return json.loads(rows[0][0] or "null") if rows else None

    @property
    def backlog(self) -> int:
        """Post-edits that the weights are learning again, after an undo or with a new model."""
        behind = self.engine.behind(self.profile)
        return behind if behind > _USUAL_BEHIND else 0

    def knowledge(self) -> int:
        """The version of what its profile knows."""
        is_catching_up = bool(self.backlog or self.engine.training(self.profile))
        knowledge = self.engine.journal.knowledge
        return knowledge.version(self.profile, _basis(self.engine), is_catching_up)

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

    def run_of(self, segment: Segment) -> list[Segment]:
        """It, with the other parts of its entry and all that are joined to them."""
        starts = (
            f"SELECT {{}}({POSITION}) FROM segments WHERE document = ?2 "
            f"AND gap IS NULL AND NOT is_joined AND {POSITION} {{}} ?3"
        )
        first, end = starts.format("max", "<="), starts.format("min", ">")
        which = f"{POSITION} >= ({first}) AND {POSITION} < coalesce(({end}), 9e18)"
        return self.segments(which, segment.position)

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
                "INSERT INTO documents (id, profile, name, content, cuts, added) "
                "VALUES (?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))",
                (document, self._profile, name, content, cuts.stored()),
            )
            self._engine.journal.knowledge.track(connection, self._profile)
            connection.executemany(
                "INSERT INTO segments (document, number, source, given) VALUES (?, ?, ?, ?)",
                ((document, n, tidied(e.source), e.target.strip()) for n, e in enumerate(entries)),
            )
        return document

    def remove(self, document: str) -> None:
        """What was learned from it stays."""
        query = "SELECT 1 FROM documents WHERE profile = ? AND id = ?"
        if not self._database.rows(query, self._profile, document):
            raise Deleted(_NO_SUCH)
        with self._database.erasing() as connection:
            connection.execute("DELETE FROM writers WHERE document = ?", (document,))
            connection.execute("DELETE FROM segments WHERE document = ?", (document,))
            connection.execute("DELETE FROM documents WHERE id = ?", (document,))

    def listed(self) -> list[dict[str, Any]]:
        """The newest first, each with how many of its segments are confirmed."""
        query = (
            "SELECT id, name, added, revises IS NOT NULL, progress, "
            "(SELECT max(revision) FROM segments WHERE document = id) "
            "FROM documents WHERE profile = ? ORDER BY rowid DESC"
        )
        found = []
        for document, name, added, revises, kept, revision in self._database.rows(
            query, self._profile
        ):
            counted, confirmed, total = json.loads(kept) if kept else (None, 0, 0)
            if counted != revision:
                confirmed, total = self._progress(document, revision)
            about = {"id": document, "name": name, "added": added, "is_a_revision": bool(revises)}
            found.append(about | {"confirmed": confirmed, "segments": total})
        return found

    def open(self, document: str) -> StoredDocument:
        query = "SELECT name FROM documents WHERE profile = ? AND id = ?"
        if not (rows := self._database.rows(query, self._profile, document)):
            raise Deleted(_NO_SUCH)
        outline = _outline(self._database, document, self._engine.languages)
        return StoredDocument(
            self._database, self._engine, self._profile, document, rows[0][0], outline
        )

    def _progress(self, document: str, revision: int) -> tuple[int, int]:
        """It is stored, since counting has to read the file. A full disk only makes it slower."""
        try:
            states = Counter(segment.state for segment in self.open(document).segments())
        except Deleted:
            return 0, 0
        counts = states[SegmentState.CONFIRMED], states.total() - states[SegmentState.LOCKED]
        with suppress(sqlite3.OperationalError), self._database.transaction() as connection:
            query = "UPDATE documents SET progress = ? WHERE id = ?"
            connection.execute(query, (json.dumps([revision, *counts]), document))
        return counts


@functools.lru_cache(maxsize=8)
def _basis(engine: Engine) -> str:
    return f"{engine.journal.hypotheses.model} {zlib.crc32(bytes(engine.base_memory))}"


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
