"""Opening a store to serve it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.deletion import finish_deletions
from nmt_keras_ol.server.store.layout import JOURNAL, make_private, pair_folders


@contextmanager
def opened_store(root: Path, pairs: Sequence[tuple[str, str]]) -> Iterator[list[Database]]:
    """The journal of each pair: checked, private, and with no change left half made."""
    with ExitStack() as stack:
        databases = [
            stack.enter_context(Database(folder / JOURNAL, languages))
            for folder, languages in zip(pair_folders(root, pairs), pairs, strict=True)
        ]
        make_private(root)
        finish_deletions(root, databases)
        yield databases
