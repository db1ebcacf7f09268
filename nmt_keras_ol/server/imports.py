"""The files that were imported, so that each can be undone and redone as a whole."""

from dataclasses import dataclass

from nmt_keras_ol.server.database import Database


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
        """Returns the `import_id` for its lessons."""
        with self._database.transaction() as connection:
            query = "INSERT INTO imports (profile, name) VALUES (?, ?)"
            return connection.execute(query, (profile, name)).lastrowid or 0

    def of(self, profile: str) -> list[Import]:
        """The newest first. Each is given as the rows that an undo, or else a redo, would take."""
        query = (
            "SELECT import_id, min(post_edits.id), max(post_edits.id), name, count(*), undone, "
            "min(time) FROM imports JOIN post_edits ON import_id = imports.id "
            "WHERE imports.profile = ? GROUP BY import_id, undone "
            "ORDER BY import_id DESC, undone != 0, undone DESC"
        )
        found: dict[int, Import] = {}
        for number, first, last, name, count, undone, time in self._database.rows(query, profile):
            found.setdefault(number, Import(first, last, name, count, bool(undone), time))
        return list(found.values())
