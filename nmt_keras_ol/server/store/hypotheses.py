"""The translation that each post-edit is learned against.

It follows from the model and from the rows before it. When those change it is put aside, and it
comes back with them, so that a redo has nothing to translate again.
"""

import array
import bisect
import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.records import IN_EFFECT, Record

_PASTS_KEPT = 4  # For each post-edit


class Hypotheses:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def model(self) -> str | None:
        """The name of the model and rule that made them. Release 0.3.0 kept none."""
        return self._database.fact("model")

    def set_model(self, name: str, made_these: bool) -> None:
        with self._database.transaction() as connection:
            self._database.set_fact(connection, "model", name)
            if not made_these:
                connection.execute("DELETE FROM earlier_hypotheses")
                connection.execute(
                    "UPDATE post_edits SET hypothesis = NULL, corrections = NULL WHERE trains"
                )

    def keep(self, record: Record) -> None:
        with self._database.transaction() as connection:
            query = "UPDATE post_edits SET hypothesis = ?, corrections = ? WHERE id = ?"
            connection.execute(query, (record.hypothesis, record.corrections, record.id))

    @contextmanager
    def changing_past(
        self, connection: sqlite3.Connection, profile: str, first: int
    ) -> Iterator[None]:
        """For a transaction in which rows from `first` on come into effect, or go out of it."""
        connection.executemany(
            "INSERT OR REPLACE INTO earlier_hypotheses SELECT profile, id, ?, hypothesis, "
            "corrections FROM post_edits WHERE id = ? AND hypothesis IS NOT NULL",
            self._pasts(profile, first),
        )
        yield
        connection.executemany(
            "UPDATE post_edits SET (hypothesis, corrections) = (SELECT hypothesis, corrections "
            "FROM earlier_hypotheses WHERE post_edit = id AND past = ?) WHERE id = ?",
            self._pasts(profile, first),
        )
        connection.execute(
            "DELETE FROM earlier_hypotheses WHERE rowid IN (SELECT row FROM (SELECT rowid AS row, "
            "rank() OVER (PARTITION BY post_edit ORDER BY rowid DESC) AS age "
            "FROM earlier_hypotheses WHERE post_edit >= ?) WHERE age > ?)",
            (first, _PASTS_KEPT),
        )

    def _pasts(self, profile: str, first: int) -> list[tuple[str, int]]:
        """Each post-edit from `first` on: a digest of the rows in effect before it, and its id."""
        query = f"SELECT id FROM post_edits WHERE profile = ? AND {IN_EFFECT} AND {{}} ORDER BY id"
        later = self._database.rows(query.format("trains AND id >= ?"), profile, first)
        rows = self._database.rows(query.format("1"), profile) if later else []
        ids = array.array("q", (number for (number,) in rows))
        digest, done, pasts = hashlib.blake2b(digest_size=12), 0, []
        for (number,) in later:
            end = bisect.bisect_left(ids, number)
            digest.update(ids[done:end])
            done = end
            pasts.append((digest.hexdigest(), number))
        return pasts
