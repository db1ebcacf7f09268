"""Learning from the files that a translator's tool keeps saving."""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from nmt_keras_ol.adaptation.memory.post_edits import source_key
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.connectors.watched_files import WatchedFiles
from nmt_keras_ol.server.limits import TEXT_CHARACTERS
from nmt_keras_ol.server.pairs import LanguagePair
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.text.chunking import chunks

_POLL_SECONDS, _RETRY_SECONDS = 0.5, 5.0
MOST_TRAINED = 64  # More new pairs than this are an import, if there is a memory to take them.


class Watcher:
    def __init__(
        self,
        pair: LanguagePair,
        profile: str,
        path: Path,
        log: Callable[[str], None],
        warn: Callable[[str], None],
    ) -> None:
        self._pair = pair
        self._profile = profile
        self._path = path
        self._log = log
        self._warn = warn
        self._files = WatchedFiles(path, pair.languages, warn)
        self._has_news = False
        self._failure: str | None = None

    def run(self, stopped: threading.Event) -> None:
        while not stopped.wait(_RETRY_SECONDS if self._failure else _POLL_SECONDS):
            self.look(stopped)

    def look(self, stopped: threading.Event) -> None:
        """A fault in the file waits for its next save. After any other, it is tried again."""
        try:
            self._learn_if_saved(stopped)
        except Exception as error:  # The server goes on, so its watcher must too.
            if self._failure != str(error):
                self._warn(f"{self._path} is not learned yet, and will be tried again: {error}")
            self._failure = str(error)
        else:
            self._failure = None

    def _learn_if_saved(self, stopped: threading.Event) -> None:
        self._has_news = self._files.refresh() or self._has_news
        if self._has_news:
            self._learn_what_is_new(stopped)
            self._has_news = False

    def _learn_what_is_new(self, stopped: threading.Event) -> None:
        """New since the last save, so that an old pair never overrides a later correction."""
        journal, profile = self._pair.journal, self._profile
        before, undone = journal.watched(profile), journal.undone_pairs(profile)
        by_digest = {_digest(saved): pair for saved, pair in self._files.pairs().items()}
        if self._files.are_all_read:
            journal.unwatch(profile, before - by_digest.keys())
        new = {
            digest: (source, target)
            for digest, (source, target) in by_digest.items()
            if digest not in before and (source_key(source), target) not in undone
        }
        if not new:
            return  # So the model need not be loaded.
        trains = len(new) <= MOST_TRAINED or not self._pair.engine().has_memory
        records = [
            NewRecord(source, target, None, "watch", trains, watched_digest=digest)
            for digest, (source, target) in new.items()
        ]
        learned, remarks = 0, Counter[str]()
        for chunk in chunks(records, 1 if trains else 512):
            if stopped.is_set():
                break
            learned += self._teach(chunk, remarks)
        if learned:
            self._log(f"Learned {learned} new or changed pairs from {self._path}")
        for remark, count in remarks.items():
            self._warn(f"{self._path}, {count} of {len(records)} new pairs. {remark}")

    def _teach(self, records: Sequence[NewRecord], remarks: Counter[str]) -> int:
        """Returns how many were stored, and counts what there is to say of them in `remarks`."""
        engine, short = self._pair.engine(), []
        for record in records:
            if max(len(record.source), len(record.target)) > TEXT_CHARACTERS:
                remarks[f"Not learned. A text has at most {TEXT_CHARACTERS} characters"] += 1
            else:
                short.append(record)
        try:
            engine.teach(self._profile, short)
        except InputError as refusal:
            remarks[f"Not learned. {refusal}"] += len(short)
            return 0
        for record in short:
            if record.trains and (warning := engine.warning(record.source, record.target)):
                remarks[warning] += 1
        return len(short)


def _digest(pair: tuple[str, str]) -> str:
    return hashlib.sha256(json.dumps(pair).encode()).hexdigest()[:24]
