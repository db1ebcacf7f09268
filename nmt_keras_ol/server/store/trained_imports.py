"""Which imported pairs a profile's adapter has learned, and when, so that it can be replayed."""

from typing import NamedTuple

from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.records import IN_EFFECT, Record


class TrainedPair(NamedTuple):
    after: int  # It comes after the post-edits up to this id, and before all others.
    record: Record


class TrainedImports:
    """A pair keeps its place while its import is undone, and so a redo gives the same adapter."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, profile: str) -> list[TrainedPair]:
        """Those in effect, in the order of training."""
        query = (
            f"SELECT after, {', '.join(Record._fields[:-1])} FROM trained_imports AS trained "
            f"JOIN post_edits ON id = pair WHERE trained.profile = ? AND {IN_EFFECT} "
            "ORDER BY serial"
        )
        rows = self._database.rows(query, profile)
        return [TrainedPair(after, Record(*fields)) for after, *fields in rows]

    def has(self, record: Record) -> bool:
        return bool(self._database.rows("SELECT 1 FROM trained_imports WHERE pair = ?", record.id))

    def add(self, profile: str, record: Record, next_id: int) -> None:
        """`next_id` is the first row that the adapter has not seen: it may be here already."""
        query = (
            "INSERT INTO trained_imports (profile, pair, after) VALUES (:profile, :pair, max("
            "(SELECT coalesce(max(id), 0) FROM post_edits INDEXED BY to_train "
            "WHERE profile = :profile AND trains AND id < :next_id), "
            "(SELECT coalesce(max(after), 0) FROM trained_imports WHERE profile = :profile)))"
        )
        with self._database.transaction() as connection:
            connection.execute(query, {"profile": profile, "pair": record.id, "next_id": next_id})
