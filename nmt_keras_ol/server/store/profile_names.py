"""Which profiles there are. One exists once it is made, or has stored anything."""

import sqlite3
import unicodedata

from pydantic import TypeAdapter, ValidationError

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.records import IN_EFFECT
from nmt_keras_ol.settings.server import DEFAULT_PROFILE, ProfileName

_PROFILE_NAME: TypeAdapter[str] = TypeAdapter(ProfileName)


class ProfileNames:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[str]:
        rows = self._database.rows(
            "SELECT name FROM profiles UNION SELECT profile FROM documents "
            "UNION SELECT profile FROM imports WHERE unfinished"
        )
        names = {DEFAULT_PROFILE, *(name for (name,) in rows)}
        return sorted(names, key=lambda name: (name.casefold(), name))

    def checked(self, name: str) -> str:
        """A new name that differs from another only by its capitals is taken for a slip."""
        name = well_formed(name)
        alike = [each for each in self.all() if each.casefold() == name.casefold()]
        if alike and name not in alike:
            raise InputError(
                f"There is no profile {name}, but there is {alike[0]}: use that name, or one "
                "that differs by more than its capitals"
            )
        return name

    def add(self, name: str, connection: sqlite3.Connection) -> None:
        """As a part of the caller's transaction."""
        self.checked(name)
        connection.execute("INSERT OR IGNORE INTO profiles VALUES (?)", (name,))

    def create(self, name: str) -> str:
        with self._database.transaction() as connection:
            self.add(name := self.checked(name), connection)
        return name

    def contents(self, name: str) -> tuple[int, list[str]]:
        """How many post-edits its history lists, and the ids of its documents."""
        which = f"profile = ? AND origin != 'term' AND {IN_EFFECT}"
        query = f"SELECT count(*) FROM post_edits WHERE {which}"
        documents = self._database.rows("SELECT id FROM documents WHERE profile = ?", name)
        return self._database.rows(query, name)[0][0], [document for (document,) in documents]

    def delete(self, name: str) -> None:
        """With every row that belongs to it or to one of its documents, in whatever table."""
        tables = (
            "SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS "
            "columns WHERE tables.type = 'table' AND columns.name = ?"
        )
        documents = "SELECT id FROM documents WHERE profile = ?"
        with self._database.erasing() as connection:
            for (table,) in self._database.rows(tables, "document"):
                connection.execute(f"DELETE FROM {table} WHERE document IN ({documents})", (name,))
            for (table,) in self._database.rows(tables, "profile"):
                connection.execute(f"DELETE FROM {table} WHERE profile = ?", (name,))
            connection.execute("DELETE FROM profiles WHERE name = ?", (name,))


def well_formed(name: str) -> str:
    try:
        return _PROFILE_NAME.validate_python(unicodedata.normalize("NFC", name))
    except ValidationError:
        raise InputError("A profile's name has up to 64 letters, digits, . _ or -") from None
