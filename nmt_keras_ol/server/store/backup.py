"""Copying a store while it is served. The copy is a store, so restoring it takes no tool."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.layout import SERVER_FOLDER, journals_in, make_private
from nmt_keras_ol.server.store.self_check import checked_version
from nmt_keras_ol.storage.replacing import replacing


def back_up(store: Path, copy: Path) -> None:
    """Each journal as it is at one moment. The folder `copy` appears whole, or not at all."""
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
