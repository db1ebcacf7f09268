"""Where in the store each language pair keeps its journal and its snapshots."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from nmt_keras_ol.settings.server import pair_name
from nmt_keras_ol.text.languages import language_code

JOURNAL = "journal.sqlite"


def pair_folders(root: Path, pairs: Sequence[tuple[str, str]]) -> list[Path]:
    """The pair that was served first stays in `root`, and any other has a folder in it.

    So each finds its post-edits again, in whatever order the pairs are named.
    """
    folders = [root / pair_name(languages).lower() for languages in pairs]
    in_root = _stored_languages(root / JOURNAL)
    for number, languages in enumerate(pairs):
        is_its_own = in_root in (None, tuple(map(language_code, languages)))
        if is_its_own and not (folders[number] / JOURNAL).exists():
            folders[number] = root
            break
    return folders


def _stored_languages(path: Path) -> tuple[str, ...] | None:
    if not path.is_file():
        return None
    try:
        with closing(sqlite3.connect(path)) as connection:
            return connection.execute("SELECT source, target FROM languages").fetchone()
    except sqlite3.Error:  # Opening it as a journal says what is wrong.
        return None
