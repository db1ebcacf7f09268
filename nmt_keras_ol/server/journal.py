"""Every post-edit, in order. It is the truth: memories and weights are made from it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from nmt_keras_ol.memory.post_edits import PostEdit, source_key
from nmt_keras_ol.server.database import Database

Origin = Literal["page", "suggest", "weblate", "watch", "import"]
LAST_ID = 2**63 - 1
_COLUMNS = "id, source, target, shown, origin, trains, place, time, hypothesis"


class Lesson(NamedTuple):
    """A post-edit that is yet to be written."""

    source: str
    target: str
    shown: str | None
    origin: Origin
    trains: bool = True  # Otherwise only the memory learns it.
    place: str | None = None  # A segment of a document, or a change in another tool.
    watched_digest: str | None = None  # Names it among the pairs of a watched file.


class Record(NamedTuple):
    id: int
    source: str
    target: str
    shown: str | None  # What the translator saw. It never changes.
    origin: Origin
    trains: bool
    place: str | None
    time: str
    hypothesis: str | None  # What it is learned against. None while that is yet to be made.

    @property
    def post_edit(self) -> PostEdit:
        return PostEdit(self.source, self.target, self.hypothesis)


class Journal:
    """An undone post-edit stays in the file, and only `undone_pairs` and `has_place` see it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, profile: str, lessons: Sequence[Lesson]) -> list[Record]:
        query = (
            "INSERT INTO post_edits "
            "(profile, source, target, shown, origin, trains, place, source_key) "
            "VALUES (:profile, :source, :target, :shown, :origin, :trains, :place, :key)"
        )
        with self._database.transaction() as connection:
            ids = []
            for lesson in lessons:
                row = lesson._asdict() | {"profile": profile, "key": source_key(lesson.source)}
                ids.append(connection.execute(query, row).lastrowid or 0)
            # In the same transaction, so that no fault can have a watched pair learned twice.
            digests = ((profile, each.watched_digest) for each in lessons if each.watched_digest)
            connection.executemany("INSERT INTO watched VALUES (?, ?)", digests)
            return self.between(profile, ids[0]) if ids else []

    def keep_hypothesis(self, record: Record) -> None:
        with self._database.transaction() as connection:
            query = "UPDATE post_edits SET hypothesis = ? WHERE id = ?"
            connection.execute(query, (record.hypothesis, record.id))

    def undo(self, profile: str, first: int, last: int) -> list[Record]:
        """Those from `first` to `last` that came in as `first` did. It cannot be taken back.

        The later post-edits lose their hypotheses, which were made with the undone ones.
        """
        which = "id BETWEEN ? AND ? AND origin = (SELECT origin FROM post_edits WHERE id = ?)"
        with self._database.transaction() as connection:
            records = self._live(profile, which, first, last, first)
            marks = ((record.id,) for record in records)
            connection.executemany("UPDATE post_edits SET undone = 1 WHERE id = ?", marks)
            if records:
                connection.execute(
                    "UPDATE post_edits SET hypothesis = NULL "
                    "WHERE profile = ? AND undone = 0 AND trains AND id > ?",
                    (profile, min(record.id for record in records)),
                )
        return records

    def everything(self, profile: str) -> list[Record]:
        return self._live(profile, "1 ORDER BY id")

    def between(self, profile: str, first: int, before: int = LAST_ID) -> list[Record]:
        return self._live(profile, "id >= ? AND id < ? ORDER BY id", first, before)

    def newest(self, profile: str, count: int, containing: str = "") -> list[Record]:
        which = "(instr(source, ?) OR instr(target, ?)) ORDER BY id DESC LIMIT ?"
        return self._live(profile, which, containing, containing, count)

    def newest_of(self, profile: str, source: str, before: int = LAST_ID) -> Record | None:
        which = "source_key = ? AND id < ?"
        records = self._live(profile, which, source_key(source), before, index="by_source")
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

    def to_train(self, profile: str) -> list[Record]:
        return self._live(profile, "trains ORDER BY id", index="to_train")

    def watched(self, profile: str) -> set[str]:
        """The digests of the pairs that were taught from its watched file, and are still in it."""
        rows = self._database.rows("SELECT pair FROM watched WHERE profile = ?", profile)
        return {digest for (digest,) in rows}

    def unwatch(self, profile: str, digests: Iterable[str]) -> None:
        with self._database.transaction() as connection:
            rows = ((profile, digest) for digest in digests)
            connection.executemany("DELETE FROM watched WHERE profile = ? AND pair = ?", rows)

    def counts(self) -> dict[str, int]:
        query = "SELECT profile, count(*) FROM post_edits WHERE undone = 0 GROUP BY profile"
        return dict(self._database.rows(query))

    def _live(
        self, profile: str, which: str, *values: Any, index: str = "by_profile"
    ) -> list[Record]:
        table = f"post_edits INDEXED BY {index}"
        query = f"SELECT {_COLUMNS} FROM {table} WHERE profile = ? AND undone = 0 AND {which}"
        return [Record(*row) for row in self._database.rows(query, profile, *values)]
