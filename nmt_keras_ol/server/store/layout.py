"""Where in the store each language pair keeps its journal and its snapshots."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.settings.server import pair_name
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.languages import language_code

SERVER_FOLDER = "server"  # In STORE_PATH
JOURNAL = "journal.sqlite"


def pair_folders(root: Path, pairs: Sequence[tuple[str, str]]) -> list[Path]:
    """The pair that was served first stays in `root`, and any other has a folder in it.

    So each finds its post-edits again, in whatever order the pairs are named.
    """
    folders = [root / pair_name(languages).lower() for languages in pairs]
    homeless = [number for number, folder in enumerate(folders) if not (folder / JOURNAL).exists()]
    if name := _stored(root / JOURNAL, "SELECT value FROM facts WHERE name = 'pair'"):
        owners = [number for number in homeless if folders[number].name == name.lower()]
    elif name := pair_of(root / JOURNAL):  # Up to release 0.3.0, it has no regions.
        owners = [n for n in homeless if "-".join(map(language_code, pairs[n])) == name]
        if len(owners) > 1:
            names = " or ".join(pair_name(pairs[number]) for number in owners)
            raise InputError(
                f"{root / JOURNAL} does not say whether it is of {names}: start the server once "
                "with only the pair that it belongs to"
            )
    else:
        owners = homeless[:1]
    return [root if number in owners else folder for number, folder in enumerate(folders)]


def journals_in(root: Path) -> list[Path]:
    """Those of all pairs, served or not."""
    return [*root.glob(JOURNAL), *sorted(root.glob(f"*/{JOURNAL}"))]


def pair_of(journal: Path) -> str | None:
    """The name of its pair, if it can be read."""
    exact = _stored(journal, "SELECT value FROM facts WHERE name = 'pair'")
    return exact or _stored(journal, "SELECT source || '-' || target FROM languages")


def weights_folders(pair_folder: Path) -> list[Path]:
    return list(pair_folder.glob("weights-*"))


def profile_digest(name: str) -> str:
    """What stands for a profile in a file's name, since some systems take two names for one."""
    return fingerprint([name])


def make_private(folder: Path) -> None:
    """Only its owner may read what is in it."""
    for path in [folder, *folder.rglob("*")]:
        with suppress(OSError):  # A memory stick has no modes.
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)


def _stored(path: Path, query: str) -> str | None:
    if path.is_file():
        # Opening it as a journal says what is wrong.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as connection:
            for (value,) in connection.execute(query).fetchall():
                return str(value)
    return None
