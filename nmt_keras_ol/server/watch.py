"""Learning from a TMX file that a translator's tool keeps saving."""

import hashlib
import json
import threading
from collections.abc import Callable
from pathlib import Path

from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.memory.post_edits import source_key
from nmt_keras_ol.server.database import Database
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.journal import Lesson
from nmt_keras_ol.server.limits import TEXT_CHARACTERS
from nmt_keras_ol.text.pair_files import read_pairs

_POLL_SECONDS = 0.5
_MOST_TRAINED = 64  # More new pairs than this are an import, which only the memory learns.


class Watcher:
    """It looks at the name, not at an open file, so a save by renaming is seen."""

    def __init__(
        self,
        engine: Engine,
        database: Database,
        profile: str,
        path: Path,
        log: Callable[[str], None],
    ) -> None:
        self._engine = engine
        self._database = database
        self._profile = profile
        self._path = path
        self._log = log
        self._seen: tuple[int, ...] = ()

    def run(self, stopped: threading.Event) -> None:
        while not stopped.wait(_POLL_SECONDS):
            try:
                status = self._path.stat()
                if self._seen != (now := (status.st_ino, status.st_mtime_ns, status.st_size)):
                    self._seen = now
                    self._learn_what_is_new(stopped)
            except FileNotFoundError:
                pass  # Not saved yet, or between two renamings.
            except (InputError, OSError) as error:
                self._log(f"Not learned, until the file is saved again: {error}")

    def _learn_what_is_new(self, stopped: threading.Event) -> None:
        """New since the last save, so that an old pair never overrides a later correction."""
        engine, profile = self._engine, self._profile
        pairs = {_digest(pair): pair for pair in read_pairs(self._path, *engine.languages)}
        rows = self._database.rows("SELECT pair FROM watched WHERE profile = ?", profile)
        before, undone = {digest for (digest,) in rows}, engine.journal.undone_pairs(profile)
        new = [
            (digest, source, target)
            for digest, (source, target) in pairs.items()
            if digest not in before
            and (source_key(source), target) not in undone
            and max(len(source), len(target)) <= TEXT_CHARACTERS
        ]
        trains = len(new) <= _MOST_TRAINED
        for chunk in chunks(new, 1 if trains else 512):
            if stopped.is_set():
                return
            engine.teach(profile, [Lesson(s, t, None, "watch", trains) for _, s, t in chunk])
            self._note("INSERT INTO watched VALUES (?, ?)", {digest for digest, *_ in chunk})
        self._note("DELETE FROM watched WHERE profile = ? AND pair = ?", before - pairs.keys())
        if new:
            self._log(f"Learned {len(new)} new or changed pairs from {self._path}")

    def _note(self, query: str, digests: set[str]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(query, ((self._profile, digest) for digest in digests))


def _digest(pair: tuple[str, str]) -> str:
    return hashlib.sha256(json.dumps(pair).encode()).hexdigest()[:24]
