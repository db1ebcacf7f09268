"""The confirmed pairs of a watched file, or of the XLIFF files in a watched folder."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.pair_files import dated_pairs_in, format_of, oldest_first, open_binary
from nmt_keras_ol.text.languages import Languages

_XLIFF_TAG = re.compile(r"</?(?:bpt|bx|ept|ex|g|it|mrk|ph|x)(?: [^<>]*)?/?>")


class _Saved(NamedTuple):
    version: tuple[int, ...]
    pairs: list[Pair] | None  # None if it has never been readable


class WatchedFiles:
    """It looks at names, not at open files, so a save by renaming is seen."""

    def __init__(self, path: Path, languages: Languages, warn: Callable[[str], None]) -> None:
        self._path = path
        self._languages = languages
        self._warn = warn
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
            self._warn(f"not learned, until the file is saved again: {error}")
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
