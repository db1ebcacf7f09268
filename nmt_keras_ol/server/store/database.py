"""The SQLite file that holds one pair's journal and documents."""

import queue
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self

import filelock

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.integrity import checked_version, refuse_lost_journal
from nmt_keras_ol.server.store.layout import make_private
from nmt_keras_ol.server.store.migrations import JOURNAL_FORMAT, MIGRATIONS
from nmt_keras_ol.settings.server import pair_name
from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.text.languages import language_code
from nmt_keras_ol.text.spacing import folded

# The pair's name with its regions; the model that made the hypotheses; a deletion to be scrubbed
Fact = Literal["pair", "model", "has_traces"]
_BUSY_SECONDS = 60


class Database:
    """One server has the file at a time. In it, one thread writes while any number read.

    Opening it checks it, migrates it, and completes or takes back what a kill has interrupted.

    Args:
        languages: The pair that it must be of. None opens an existing file, whatever its pair.
    """

    def __init__(self, path: Path, languages: tuple[str, str] | None) -> None:
        self.path = path
        self._writing = threading.RLock()
        self._in_transaction = threading.local()
        self._idle_readers: queue.SimpleQueue[sqlite3.Connection] = queue.SimpleQueue()
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(filelock.FileLock(path.with_suffix(".lock"), timeout=0))
                if languages and not path.exists():
                    _create(path, languages)
                make_private(path.parent)
                self._writer = stack.enter_context(closing(self._connect()))
                stack.callback(self._close_readers)
                self._prepare(languages)
            except filelock.Timeout:
                raise InputError(
                    f"Another server is using {path}: stop it, or set another STORE_PATH"
                ) from None
            except sqlite3.Error as error:
                raise InputError(f"Cannot open the journal {path}: {error}") from None
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._writing:
            self._resources.close()

    @property
    def changes(self) -> int:
        """A number that grows with whatever is written."""
        with self._writing:
            return self._writer.total_changes

    def rows(self, query: str, *values: Any) -> list[Any]:
        """What has been committed or, within a transaction, what it has made of that."""
        if getattr(self._in_transaction, "is_true", False):
            return self._writer.execute(query, values).fetchall()
        try:
            reader = self._idle_readers.get_nowait()
        except queue.Empty:
            reader = self._connect()
        try:
            return reader.execute(query, values).fetchall()
        finally:
            self._idle_readers.put(reader)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """What is done in it is on disk when it ends, or else none of it is."""
        with self._writing, self._writer:
            self._in_transaction.is_true = True
            try:
                yield self._writer
            finally:
                self._in_transaction.is_true = False

    @contextmanager
    def erasing(self) -> Iterator[sqlite3.Connection]:
        """A transaction after which the files have no byte of what it deleted."""
        with self._writing:
            with self.transaction() as connection:
                yield connection
                self.set_fact(connection, "has_traces", "yes")
            try:
                self._scrub()
            except sqlite3.Error as error:
                raise InputError(
                    f"It is deleted, but {self.path} has traces of it until the next start: {error}"
                ) from None

    def fact(self, name: Fact) -> str | None:
        found = self.rows("SELECT value FROM facts WHERE name = ?", name)
        return found[0][0] if found else None

    def set_fact(self, connection: sqlite3.Connection, name: Fact, value: str) -> None:
        connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, _BUSY_SECONDS, check_same_thread=False)
        connection.create_function("folded", 1, folded, deterministic=True)
        return connection

    def _close_readers(self) -> None:
        while not self._idle_readers.empty():
            self._idle_readers.get().close()

    def _scrub(self) -> None:
        """Even with `secure_delete`, rows leave copies in the log and in pages that they left."""
        self._writer.execute("VACUUM")
        [(is_busy, _, _)] = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if is_busy:
            raise sqlite3.OperationalError("another program is reading it")
        with self.transaction() as connection:
            connection.execute("DELETE FROM facts WHERE name = 'has_traces'")

    def _prepare(self, languages: tuple[str, str] | None) -> None:
        version = checked_version(self._writer, self.path)
        self._writer.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; "
            "PRAGMA temp_store = MEMORY;"
        )
        stored = self.rows("SELECT source, target FROM languages")
        if languages and stored not in ([], [tuple(map(language_code, languages))]):
            raise InputError(
                f"{self.path} has post-edits from {' to '.join(stored[0])}, but the model is "
                f"{' to '.join(languages)}: set another STORE_PATH"
            )
        _migrate(self._writer, version)
        unfinished = "SELECT id FROM imports WHERE unfinished"
        with self.transaction() as connection:
            connection.execute(f"DELETE FROM post_edits WHERE import_id IN ({unfinished})")
            if connection.execute("DELETE FROM imports WHERE unfinished").rowcount:
                self.set_fact(connection, "has_traces", "yes")
            if languages and not self.fact("pair"):
                self.set_fact(connection, "pair", pair_name(languages))
        if self.fact("has_traces"):
            with suppress(sqlite3.Error):  # A full disk must not keep the server from starting.
                self._scrub()


def _create(path: Path, languages: tuple[str, str]) -> None:
    """It appears whole, so that an empty file is always a damaged one."""
    refuse_lost_journal(path)
    with (
        replacing(path, rescue=False) as temporary,
        closing(sqlite3.connect(temporary)) as connection,
    ):
        _migrate(connection, 0)
        with connection:
            connection.execute(
                "INSERT INTO languages VALUES (?, ?)", list(map(language_code, languages))
            )


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    if steps := "".join(MIGRATIONS[version:]):
        connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {JOURNAL_FORMAT}; COMMIT;")
