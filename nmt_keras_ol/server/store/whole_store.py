"""What concerns all the journals of a store: opening them, and deleting a profile from them."""

import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.layout import (
    JOURNAL,
    journals_in,
    make_private,
    pair_folders,
    profile_digest,
    weights_folders,
)
from nmt_keras_ol.server.store.profile_names import ProfileNames

_MARK = "deleting-"
_ONE_AT_A_TIME = threading.Lock()  # A journal can be opened only once.


@contextmanager
def opened_store(root: Path, pairs: Sequence[tuple[str, str]]) -> Iterator[list[Database]]:
    """The journal of each pair: checked, private, and with no change left half made."""
    with ExitStack() as stack:
        databases = [
            stack.enter_context(Database(folder / JOURNAL, languages))
            for folder, languages in zip(pair_folders(root, pairs), pairs, strict=True)
        ]
        make_private(root)
        _finish_deletions(root, databases)
        yield databases


@contextmanager
def unserved_journals(root: Path, served: Sequence[Database]) -> Iterator[list[Database]]:
    paths = [path for path in journals_in(root) if all(path != each.path for each in served)]
    with _ONE_AT_A_TIME, ExitStack() as stack:
        yield [stack.enter_context(Database(path, None)) for path in paths]


def erase_everywhere(
    root: Path, profile: str, erasers: Mapping[Database, Callable[[str], None]]
) -> list[str]:
    """A fault in one pair does not stop the others. Returns a message for each.

    No transaction spans the journals, so a file tells the next start to finish after a kill.
    """
    mark, faults = root / f"{_MARK}{profile_digest(profile)}", []
    mark.touch(0o600)
    try:
        for database, erase in erasers.items():
            try:
                erase(profile)
            except InputError as error:
                faults.append(str(error))
            except sqlite3.Error as error:
                faults.append(f"{profile} is still in {database.path} ({error}): delete it again")
    finally:  # After a fault the user knows, and may go on working in what is left.
        mark.unlink(missing_ok=True)
    return faults


def erase_profile(database: Database, profile: str) -> None:
    """From one pair. The weights go first, as the journal can make them again."""
    for folder in weights_folders(database.path.parent):
        erase_folder(folder / profile_digest(profile))
    ProfileNames(database).delete(profile)


def erase_folder(folder: Path) -> None:
    """Weights can give away a client's text, so a fault is an error."""
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise InputError(f"Cannot delete {folder}: {error.strerror or error}") from None


def _finish_deletions(root: Path, served: Sequence[Database]) -> None:
    """Those that a kill has interrupted."""
    for mark in root.glob(f"{_MARK}*"):
        with unserved_journals(root, served) as others:
            for database in [*served, *others]:
                for name in ProfileNames(database).all():
                    if mark.name == f"{_MARK}{profile_digest(name)}":
                        erase_profile(database, name)
        mark.unlink()
