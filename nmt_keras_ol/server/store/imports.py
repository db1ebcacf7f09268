"""The files that were imported, so that each can be undone and redone as a whole."""

from dataclasses import dataclass

from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.records import Deleted


@dataclass(frozen=True)
class Import:
    first: int
    last: int
    name: str  # Of the file. Release 0.2.0 kept none.
    count: int
    undone: bool
    time: str


class Imports:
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
