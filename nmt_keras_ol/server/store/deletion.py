"""Deleting a profile from every pair of a store, as one change."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.layout import journals_in, profile_digest, weights_folders
from nmt_keras_ol.server.store.profile_names import ProfileNames

_MARK = "deleting-"


@contextmanager
def unserved_journals(root: Path, served: Sequence[Database]) -> Iterator[list[Database]]:
    paths = [path for path in journals_in(root) if all(path != each.path for each in served)]
    with ExitStack() as stack:
        yield [stack.enter_context(Database(path, None)) for path in paths]


@contextmanager
def deleting(root: Path, profile: str) -> Iterator[None]:
    """No transaction spans the journals, so a file tells the next start to finish the work."""
    mark = root / f"{_MARK}{profile_digest(profile)}"
    mark.touch(0o600)
    try:
        yield
    finally:  # After an error the user knows, and may go on working in what is left.
        mark.unlink(missing_ok=True)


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


def finish_deletions(root: Path, served: Sequence[Database]) -> None:
    """Those that a kill has interrupted."""
    for mark in root.glob(f"{_MARK}*"):
        with unserved_journals(root, served) as others:
            for database in [*served, *others]:
                for name in ProfileNames(database).all():
                    if mark.name == f"{_MARK}{profile_digest(name)}":
                        erase_profile(database, name)
        mark.unlink()
