"""Checking a journal, and backing it up while it is served. A damaged one is never written to."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.layout import SERVER_FOLDER, journals_in, make_private
from nmt_keras_ol.server.store.migrations import JOURNAL_FORMAT
from nmt_keras_ol.storage.replacing import replacing

_FIRST_WITH_CUTS = 5
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def checked_version(connection: sqlite3.Connection, path: Path) -> int:
    """Reads all of the journal, and gives the version of its format."""
    try:
        [(version,)] = connection.execute("PRAGMA user_version")
        if version > JOURNAL_FORMAT:
            raise InputError(f"{path} was written by a newer version of nmt-keras-ol")
        fault = _fault(connection, version)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in _DAMAGE:
            raise
        fault = str(error)
    if fault:
        raise InputError(f"The journal {path} is damaged ({fault}). {_remedy(path)}")
    return int(version)


def refuse_lost_journal(path: Path) -> None:
    """Snapshots or a log show that there was one. SQLite would read that log into a new file."""
    if Path(f"{path}-wal").exists() or any(path.parent.glob("weights-*/*/*.zip")):
        raise InputError(f"The journal {path} is missing, but there was one. {_remedy(path)}")


def _remedy(path: Path) -> str:
    """The folder may hold other pairs, which are whole."""
    return (
        f"Move {path}* and {path.with_name('weights-*')} away. Then put a backup in its place, "
        "or start anew without one"
    )


def _fault(connection: sqlite3.Connection, version: int) -> str | None:
    if not version:
        return "it is empty"
    [(verdict,)] = connection.execute("PRAGMA integrity_check(1)")
    if verdict != "ok":
        return str(verdict).splitlines()[-1]
    if version >= _FIRST_WITH_CUTS:
        # SQLite does not look into the last page of a long row, which is where the cuts are.
        query = "SELECT name FROM documents WHERE cuts IS NOT NULL AND NOT json_valid(cuts)"
        for (name,) in connection.execute(query):
            return f"the document {name} cannot be read"
    return None


def back_up(store: Path, copy: Path) -> None:
    """Copy each journal as it is at one moment. `copy` is a store, and appears only when whole."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", f".{copy.name}.", copy.parent) as folder:
        unfinished = Path(folder, copy.name)
        for journal in journals_in(store / SERVER_FOLDER):
            try:
                _copy_journal(journal, unfinished / journal.relative_to(store))
            except sqlite3.Error as error:
                raise InputError(f"Cannot copy {journal} to {copy}: {error}") from None
        make_private(unfinished)
        unfinished.rename(copy)


def _copy_journal(journal: Path, copy: Path) -> None:
    with (
        replacing(copy, rescue=False) as temporary,
        closing(sqlite3.connect(journal)) as connection,
    ):
        checked_version(connection, journal)
        connection.execute("VACUUM INTO ?", (str(temporary),))
