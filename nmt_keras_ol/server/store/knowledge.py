"""A number for the state of what a profile knows. A stored suggestion holds for just one."""

import sqlite3
from contextlib import suppress

from nmt_keras_ol.server.store.database import Database


class Knowledge:
    """The version grows with each post-edit, term, import, undo and redo."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def track(self, connection: sqlite3.Connection, profile: str) -> None:
        """Only a profile with a document needs a version."""
        connection.execute("INSERT OR IGNORE INTO knowledge (profile) VALUES (?)", (profile,))

    def advance(self, connection: sqlite3.Connection, profile: str) -> None:
        query = "UPDATE knowledge SET version = version + 1 WHERE profile = ?"
        connection.execute(query, (profile,))

    def version(self, profile: str, basis: str, is_catching_up: bool) -> int:
        """It also grows with what changes outside the journal.

        Args:
            basis: Names the model and what every profile starts with.
            is_catching_up: The weights are learning in the background. The end of that counts.
        """
        query = "SELECT version, basis, is_catching_up FROM knowledge WHERE profile = ?"
        rows = self._database.rows(query, profile)
        if rows and rows[0][1:] != (basis, is_catching_up):
            # On a full disk, a document must still open.
            with suppress(sqlite3.OperationalError), self._database.transaction() as connection:
                connection.execute(
                    "UPDATE knowledge SET basis = :basis, is_catching_up = :now, version = version "
                    "+ (coalesce(basis, :basis) != :basis OR is_catching_up > :now) "
                    "WHERE profile = :profile",
                    {"basis": basis, "now": is_catching_up, "profile": profile},
                )
            rows = self._database.rows(query, profile)
        return rows[0][0] if rows else 0
