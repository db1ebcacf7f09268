"""Every post-edit and change of a term, in order. Memories and weights are made from it."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from nmt_keras_ol.adaptation.memory.post_edits import source_key
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.hypotheses import Hypotheses
from nmt_keras_ol.server.store.knowledge import Knowledge
from nmt_keras_ol.server.store.profile_names import ProfileNames
from nmt_keras_ol.server.store.records import IN_EFFECT, IS_WHOLE, Deleted, NewRecord, Record
from nmt_keras_ol.server.store.trained_imports import TrainedImports
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.spacing import folded

LAST_ID = 2**63 - 1
_POST_EDITS = "origin != 'term'"
_OWN_WORK = "origin != 'import'"
_LIVE = f"{IN_EFFECT} AND {_POST_EDITS}"
_IS_OUTRANKED = (
    "origin = 'import' AND EXISTS (SELECT 1 FROM post_edits INDEXED BY own_work WHERE "
    f"profile = it.profile AND source_key = it.source_key AND {_OWN_WORK} AND {_LIVE} "
    "AND id < it.id)"
)
_COLUMNS = ", ".join([*Record._fields[:-1], _IS_OUTRANKED])
_CONTAINS = "(? = '' OR instr(folded(source), ?) OR instr(folded(target), ?))"


@dataclass(frozen=True)
class Import:
    first: int
    last: int
    name: str  # Of the file. Release 0.2.0 kept none.
    count: int
    undone: bool
    time: str


class Imports:
    """The files that were imported, so that each can be undone and redone as a whole."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, profile: str, name: str) -> int:
        """Returns its id. It has no effect, and is not listed, until it is finished."""
        with self._database.transaction() as connection:
            query = "INSERT INTO imports (profile, name, unfinished) VALUES (?, ?, 1)"
            return connection.execute(query, (profile, name)).lastrowid or 0

    def require(self, import_id: int) -> None:
        if not self._database.rows("SELECT 1 FROM imports WHERE id = ?", import_id):
            raise Deleted("The profile was deleted during the import")

    def name_of(self, record: Record) -> str:
        """That of the file which brought it, if any."""
        query = (
            "SELECT name FROM imports WHERE id = (SELECT import_id FROM post_edits WHERE id = ?)"
        )
        return next((name for (name,) in self._database.rows(query, record.id)), "")

    def abandon(self, import_id: int) -> None:
        with self._database.erasing() as connection:
            query = "DELETE FROM imports WHERE id = ? AND unfinished"
            if connection.execute(query, (import_id,)).rowcount:
                connection.execute("DELETE FROM post_edits WHERE import_id = ?", (import_id,))

    def of(self, profile: str) -> list[Import]:
        """The newest first. Each is given as the rows that an undo, or else a redo, would take."""
        query = (
            "SELECT import_id, min(post_edits.id), max(post_edits.id), name, count(*), undone, "
            "min(time) FROM imports JOIN post_edits ON import_id = imports.id "
            "WHERE imports.profile = ? AND NOT unfinished GROUP BY import_id, undone "
            "ORDER BY import_id DESC, undone != 0, undone DESC"
        )
        found: dict[int, Import] = {}
        for number, first, last, name, count, undone, time in self._database.rows(query, profile):
            found.setdefault(number, Import(first, last, name, count, bool(undone), time))
        return list(found.values())


class Journal:
    """An undone post-edit stays in the file. Its `undone` is higher for a later undo."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.hypotheses = Hypotheses(database)
        self.imports = Imports(database)
        self.knowledge = Knowledge(database)
        self.trained_imports = TrainedImports(database)
        self.profile_names = ProfileNames(database)

    def append(self, profile: str, records: Sequence[NewRecord]) -> list[int]:
        """All of them or none. Returns their ids."""
        if not records:
            return []
        with self.database.transaction() as connection:
            for document in {record.document for record in records} - {None}:
                if not self.database.rows("SELECT 1 FROM documents WHERE id = ?", document):
                    raise Deleted("This profile has no such document")
            self.profile_names.add(profile, connection)
            self.knowledge.advance(connection, profile)
            # In the same transaction, so that no fault can have a watched pair learned twice.
            digests = ((profile, each.watched_digest) for each in records if each.watched_digest)
            connection.executemany("INSERT INTO watched VALUES (?, ?)", digests)
            return _insert(connection, _rows(profile, records))

    @contextmanager
    def importing(
        self, profile: str, name: str, records: Sequence[NewRecord]
    ) -> Iterator[tuple[int, list[int]]]:
        """Stores them in parts, so that others can write meanwhile, but with no effect.

        Yields the import's id, for `finish_import`, and theirs. After an error they are deleted.
        """
        import_id, ids = self.imports.begin(profile, name), []
        try:
            for chunk in chunks(record._replace(import_id=import_id) for record in records):
                rows = _rows(profile, chunk)
                with self.database.transaction() as connection:
                    self.imports.require(import_id)
                    ids += _insert(connection, rows)
            yield import_id, ids
        except BaseException:
            with suppress(InputError, sqlite3.Error):  # Then the next start deletes them.
                self.imports.abandon(import_id)
            raise

    def finish_import(self, profile: str, import_id: int, first: int) -> None:
        with self.database.transaction() as connection:
            self.imports.require(import_id)
            self.profile_names.add(profile, connection)
            self.knowledge.advance(connection, profile)
            with self.hypotheses.changing_past(connection, profile, first):
                connection.execute("UPDATE imports SET unfinished = 0 WHERE id = ?", (import_id,))

    def undo(self, profile: str, first: int, last: int) -> list[Record]:
        """Those from `first` to `last` that came in as `first` did."""
        with self.database.transaction() as connection:
            records = self._span(profile, first, last, undone=0)
            self._mark(connection, profile, records, self._last_undo(profile, first, last) + 1)
        return records

    def redo(self, profile: str, first: int, last: int) -> list[Record]:
        """Take back the last undo among those, and no earlier one."""
        with self.database.transaction() as connection:
            undone = self._last_undo(profile, first, last)
            records = self._span(profile, first, last, undone) if undone else []
            self._mark(connection, profile, records, 0)
        return records

    def everything(self, profile: str) -> list[Record]:
        return self._live(profile, "1 ORDER BY id")

    def between(
        self, profile: str, first: int, before: int = LAST_ID, count: int = LAST_ID
    ) -> list[Record]:
        """The changes to the glossary too."""
        which = f"{IN_EFFECT} AND id >= ? AND id < ? ORDER BY id LIMIT ?"
        return self._select(profile, which, first, before, count)

    def first_without_hypothesis(self, profile: str) -> int:
        """Its id, or else one after all rows. From there on, rows must be learned one by one."""
        [(next_id,)] = self.database.rows("SELECT coalesce(max(id), 0) + 1 FROM post_edits")
        which = "trains AND hypothesis IS NULL ORDER BY id LIMIT 1"
        return min([next_id, *(each.id for each in self._live(profile, which, index="to_train"))])

    def term_changes(self, profile: str, before: int) -> list[Record]:
        which = f"{IN_EFFECT} AND origin = 'term' AND id < ? ORDER BY id"
        return self._select(profile, which, before)

    def has_later_term(self, profile: str, targets: Sequence[str], after: int) -> bool:
        """Whether the glossary was given one of these translations after that row."""
        which = f"{IN_EFFECT} AND origin = 'term' AND id > ? AND target IN "
        which += "(SELECT value FROM json_each(?)) LIMIT 1"
        return bool(self._select(profile, which, after, json.dumps(targets), index="term_changes"))

    def terms_version(self, profile: str) -> str | None:
        """It differs whenever `term_changes` does, and is quicker to read."""
        query = (
            "SELECT group_concat(id) FROM post_edits INDEXED BY term_changes "
            f"WHERE profile = ? AND origin = 'term' AND {IN_EFFECT}"
        )
        return self.database.rows(query, profile)[0][0]

    def newest(
        self, profile: str, count: int, containing: str = "", before: int = LAST_ID
    ) -> list[Record]:
        which, text = f"id < ? AND {_CONTAINS} ORDER BY id DESC LIMIT ?", folded(containing)
        return self._live(profile, which, before, text, text, text, count)

    def in_force(self, profile: str, source: str, before: int = LAST_ID) -> Record | None:
        """One's own newest translation of it, or else the newest import."""
        which = f"source_key = ? AND id < ? ORDER BY {_OWN_WORK} DESC, id DESC LIMIT 1"
        records = self._live(profile, which, source_key(source), before, index="by_source")
        return records[0] if records else None

    def has_pair(self, profile: str, source: str, target: str) -> bool:
        """Whether it was ever taught, and not undone."""
        values = source_key(source), unicodedata.normalize("NFC", target).strip()
        return bool(
            self._live(profile, "source_key = ? AND target = ?", *values, index="by_source")
        )

    def known_sources(self, profile: str, sources: Iterable[str]) -> set[str]:
        """Those of them that have a translation in force."""
        by_key = {source_key(source): source for source in sources}
        which = "source_key IN (SELECT value FROM json_each(?))"
        records = self._live(profile, which, json.dumps(list(by_key)), index="by_source")
        return {by_key[source_key(record.source)] for record in records}

    def in_force_containing(self, profile: str, text: str, count: int) -> list[Record]:
        best = (
            "SELECT id FROM post_edits INDEXED BY by_source WHERE profile = it.profile AND "
            f"source_key = it.source_key AND {_LIVE} ORDER BY {_OWN_WORK} DESC, id DESC LIMIT 1"
        )
        which = f"{_CONTAINS} AND id = ({best}) ORDER BY {_OWN_WORK} DESC, id DESC LIMIT ?"
        return self._live(profile, which, *[folded(text)] * 3, count)

    def sources(self, profile: str) -> list[str]:
        """The newest first."""
        query = f"SELECT source_key FROM post_edits WHERE profile = ? AND {_LIVE} ORDER BY id DESC"
        return [source for (source,) in self.database.rows(query, profile)]

    def imported_sources(self, profile: str, count: int) -> list[str]:
        """The newest first."""
        records = self._live(profile, "origin = 'import' ORDER BY id DESC LIMIT ?", count)
        return [source_key(record.source) for record in records]

    def at_places(self, profile: str, prefix: str) -> list[Record]:
        which = "place >= ? AND place < ? ORDER BY id"
        return self._live(profile, which, prefix, f"{prefix}~", index="by_place")

    def has_place(self, profile: str, place: str) -> bool:
        query = "SELECT 1 FROM post_edits WHERE profile = ? AND place = ?"
        return bool(self.database.rows(query, profile, place))

    def undone_pairs(self, profile: str) -> set[tuple[str, str]]:
        which = f"profile = ? AND undone > 0 AND {_POST_EDITS}"
        query = f"SELECT source_key, target FROM post_edits WHERE {which}"
        return set(self.database.rows(query, profile))

    def to_train(self, profile: str) -> list[Record]:
        return self._live(profile, "trains ORDER BY id", index="to_train")

    def watched(self, profile: str) -> set[str]:
        """The digests of the pairs that were taught from its watched file, and are still in it."""
        rows = self.database.rows("SELECT pair FROM watched WHERE profile = ?", profile)
        return {digest for (digest,) in rows}

    def unwatch(self, profile: str, digests: Iterable[str]) -> None:
        with self.database.transaction() as connection:
            rows = ((profile, digest) for digest in digests)
            connection.executemany("DELETE FROM watched WHERE profile = ? AND pair = ?", rows)

    def counts(self) -> dict[str, int]:
        query = f"SELECT profile, count(*) FROM post_edits WHERE {_LIVE} GROUP BY profile"
        return dict(self.database.rows(query))

    def _mark(
        self, connection: sqlite3.Connection, profile: str, records: Sequence[Record], undone: int
    ) -> None:
        if records:
            self.knowledge.advance(connection, profile)
            with self.hypotheses.changing_past(connection, profile, records[0].id):
                marks = ((undone, record.id) for record in records)
                connection.executemany("UPDATE post_edits SET undone = ? WHERE id = ?", marks)

    def _span(self, profile: str, first: int, last: int, undone: int) -> list[Record]:
        which, values = self._span_condition(first, last)
        which = f"undone = ? AND {IS_WHOLE} AND {which} ORDER BY id"
        return self._select(profile, which, undone, *values)

    def _last_undo(self, profile: str, first: int, last: int) -> int:
        which, values = self._span_condition(first, last)
        query = f"SELECT max(undone) FROM post_edits WHERE profile = ? AND undone > 0 AND {which}"
        return self.database.rows(query, profile, *values)[0][0] or 0

    def _span_condition(self, first: int, last: int) -> tuple[str, list[int]]:
        which = "id BETWEEN ? AND ? AND origin = (SELECT origin FROM post_edits WHERE id = ?)"
        query = "SELECT import_id FROM post_edits WHERE id IN (?, ?)"
        ends = {import_id for (import_id,) in self.database.rows(query, first, last)}
        if len(ends) == 1 and None not in ends:  # Another import may have run at the same time.
            return f"{which} AND import_id = ?", [first, last, first, *ends]
        return which, [first, last, first]

    def _live(
        self, profile: str, which: str, *values: Any, index: str = "by_profile"
    ) -> list[Record]:
        return self._select(profile, f"{_LIVE} AND {which}", *values, index=index)

    def _select(
        self, profile: str, which: str, *values: Any, index: str = "by_profile"
    ) -> list[Record]:
        table = f"post_edits AS it INDEXED BY {index}"
        query = f"SELECT {_COLUMNS} FROM {table} WHERE profile = ? AND {which}"
        return [Record(*row) for row in self.database.rows(query, profile, *values)]


def _rows(profile: str, records: Iterable[NewRecord]) -> list[dict[str, Any]]:
    return [
        each._asdict() | {"profile": profile, "key": source_key(each.source)} for each in records
    ]


def _insert(connection: sqlite3.Connection, rows: Sequence[dict[str, Any]]) -> list[int]:
    query = (
        "INSERT INTO post_edits "
        "(profile, source, target, shown, origin, trains, place, source_key, import_id) VALUES "
        "(:profile, :source, :target, :shown, :origin, :trains, :place, :key, :import_id)"
    )
    return [connection.execute(query, row).lastrowid or 0 for row in rows]
