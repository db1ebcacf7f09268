"""Learning from the files that a translator's tool keeps saving."""

import hashlib
import json
import logging
import re
import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nmt_keras_ol.adaptation.memory.post_edits import source_key
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.pair_files import dated_pairs_in, format_of, oldest_first, open_binary
from nmt_keras_ol.server.guard import TEXT_CHARACTERS
from nmt_keras_ol.server.pairs import LanguagePair
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.languages import Languages

_log = logging.getLogger(__name__)
_POLL_SECONDS, _RETRY_SECONDS = 0.5, 5.0
MOST_TRAINED = 64  # More new pairs than this are an import, if there is a memory to take them.
_XLIFF_TAG = re.compile(r"</?(?:bpt|bx|ept|ex|g|it|mrk|ph|x)(?: [^<>]*)?/?>")


class Watcher:
    """Teaches one profile the pairs that are new in a file, or in a folder's XLIFF files."""

    def __init__(self, pair: LanguagePair, profile: str, path: Path) -> None:
        self._pair = pair
        self._profile = profile
        self._path = path
        self._files = WatchedFiles(path, pair.languages)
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
                _log.warning(f"{self._path} is not learned yet, and will be tried again: {error}")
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
            _log.info(f"Learned {learned} new or changed pairs from {self._path}")
        for remark, count in remarks.items():
            _log.warning(f"{self._path}, {count} of {len(records)} new pairs. {remark}")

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


class _Saved(NamedTuple):
    version: tuple[int, ...]
    pairs: list[Pair] | None  # None if it has never been readable


class WatchedFiles:
    """Their confirmed pairs. It looks at names, not open files, so a save by renaming is seen."""

    def __init__(self, path: Path, languages: Languages) -> None:
        self._path = path
        self._languages = languages
        self._files: dict[Path, _Saved] = {}

    def refresh(self) -> bool:
        """Whether any was saved anew. One that is gone or unreadable keeps its last pairs."""
        versions = {path: version for path in self._paths() if (version := _version(path))}
        files = self._files.copy()
        for path in sorted(versions, key=versions.__getitem__):
            old = files.get(path, _Saved((), None))
            if versions[path] != old.version:
                files.pop(path, None)
                files[path] = _Saved(versions[path], self._read(path, old.pairs))
        is_changed, self._files = files != self._files, files
        return is_changed

    @property
    def are_all_read(self) -> bool:
        return all(saved.pairs is not None for saved in self._files.values())

    def pairs(self) -> dict[Pair, Pair]:
        """Each as it stands in its file, and as it is to be learned. The last saved come last."""
        return {
            pair: _as_its_tool_asks(path, pair)
            for path, saved in self._files.items()
            for pair in saved.pairs or []
        }

    def _paths(self) -> list[Path]:
        if not self._path.is_dir():
            return [self._path]
        found = (path for path in self._path.rglob("*") if format_of(path) == "xliff")
        return [path for path in found if not path.name.startswith((".", "~"))]

    def _read(self, path: Path, last_pairs: list[Pair] | None) -> list[Pair] | None:
        try:
            with open_binary(path) as file:
                return oldest_first(dated_pairs_in(file, str(path), self._languages, "utf-8"))
        except InputError as error:
            _log.warning(f"not learned, until the file is saved again: {error}")
            return last_pairs


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None  # Not saved yet, or between two renamings.
    return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size


def _as_its_tool_asks(path: Path, pair: Pair) -> Pair:
    """memoQ's plugin sends a segment without its tags."""
    if path.suffix.lower() != ".mqxliff":
        return pair
    source, target = (re.sub("  +", " ", _XLIFF_TAG.sub("", text)).strip() for text in pair)
    return (source, target) if source and target else pair
