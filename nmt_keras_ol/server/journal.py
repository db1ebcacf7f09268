"""Every post-edit, in order. It is the truth: memories and weights are made from it."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from nmt_keras_ol.memory.post_edits import source_key
from nmt_keras_ol.server.database import Database

Origin = Literal["page", "suggest", "weblate", "watch", "import"]
_COLUMNS = "id, source, target, shown, origin, trains, place, time"


class Lesson(NamedTuple):
    """A post-edit that is yet to be written."""

    source: str
    target: str
    shown: str | None
    origin: Origin
    trains: bool = True  # Otherwise only the memory learns it.
    place: str | None = None  # A segment of a document, or a change in another tool.


class Record(NamedTuple):
    id: int
    source: str
    target: str
    shown: str | None
    origin: Origin
    trains: bool
    place: str | None
    time: str


class Journal:
    """An undone post-edit stays in the file, and only `undone_pairs` and `has_place` see it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, profile: str, lessons: Sequence[Lesson]) -> list[int]:
        query = (
            "INSERT INTO post_edits (profile, source, target, shown, origin, trains, place, "
            "source_key) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        )
        with self._database.transaction() as connection:
            rows = ((profile, *lesson, source_key(lesson.source)) for lesson in lessons)
            return [connection.execute(query, row).lastrowid or 0 for row in rows]

    def undo(self, profile: str, first: int, last: int) -> list[Record]:
        """Those from `first` to `last` that came in as `first` did. It cannot be taken back."""
        which = "id BETWEEN ? AND ? AND origin = (SELECT origin FROM post_edits WHERE id = ?)"
        with self._database.transaction() as connection:
            records = self._live(profile, which, first, last, first)
            marks = ((record.id,) for record in records)
            connection.executemany("UPDATE post_edits SET undone = 1 WHERE id = ?", marks)
        return records

    def everything(self, profile: str) -> list[Record]:
        return self._live(profile, "1 ORDER BY id")

    def newest(self, profile: str, count: int, containing: str = "") -> list[Record]:
        which = "(instr(source, ?) OR instr(target, ?)) ORDER BY id DESC LIMIT ?"
        return self._live(profile, which, containing, containing, count)

    def newest_of(self, profile: str, source: str) -> Record | None:
        records = self._live(profile, "source_key = ?", source_key(source), index="by_source")
        return max(records, default=None)

    def at_places(self, profile: str, prefix: str) -> list[Record]:
        which = "place >= ? AND place < ? ORDER BY id"
        return self._live(profile, which, prefix, f"{prefix}~", index="by_place")

    def has_place(self, profile: str, place: str) -> bool:
        query = "SELECT 1 FROM post_edits WHERE profile = ? AND place = ?"
        return bool(self._database.rows(query, profile, place))

    def undone_pairs(self, profile: str) -> set[tuple[str, str]]:
        query = "SELECT source_key, target FROM post_edits WHERE profile = ? AND undone = 1"
        return set(self._database.rows(query, profile))

    def to_train(self, profile: str, after: int) -> list[Record]:
        return self._live(profile, "trains AND id > ? ORDER BY id", after, index="to_train")

    def trained_count(self, profile: str, last: int) -> int:
        which = "profile = ? AND undone = 0 AND trains AND id <= ?"
        query = f"SELECT count(*) FROM post_edits WHERE {which}"
        return int(self._database.rows(query, profile, last)[0][0])

    def counts(self) -> dict[str, int]:
        query = "SELECT profile, count(*) FROM post_edits WHERE undone = 0 GROUP BY profile"
        return dict(self._database.rows(query))

    def _live(
        self, profile: str, which: str, *values: Any, index: str = "by_profile"
    ) -> list[Record]:
        table = f"post_edits INDEXED BY {index}"
        query = f"SELECT {_COLUMNS} FROM {table} WHERE profile = ? AND undone = 0 AND {which}"
        return [Record(*row) for row in self._database.rows(query, profile, *values)]
