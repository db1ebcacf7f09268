"""Parallel text, whether it lies in two plain files or in one file of pairs."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.bilingual.table_cells import ONE_COLUMN, Dialect
from nmt_keras_ol.formats.bilingual.tabular import has_columns
from nmt_keras_ol.formats.file_kinds import check_kind
from nmt_keras_ol.formats.pair_files import format_of, is_csv, open_binary, read_pairs
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.corpus import LineCount, aligned_length, iterate_lines
from nmt_keras_ol.text.languages import Languages

SOURCE, TARGET = 0, 1
_SAMPLE_LINES = 2000


@dataclass(frozen=True)
class Reader:
    """Reads one side of a corpus as lines, from plain text or from a file of pairs."""

    languages: Languages
    encoding: str = "utf-8"

    def files_named(self, folder: Path, stem: str) -> tuple[Path, Path]:
        """The source and the target file, which are the same if `stem` names a file of pairs."""
        source, target = (stem if format_of(stem) else stem + code for code in self.languages)
        return folder / source, folder / target

    def holds_pairs(self, path: Path) -> bool:
        """A table with one column is plain text."""
        if format_of(path) == "table" and path.is_file():
            _check_is_text(path)
            lines = itertools.islice(iterate_lines(path, self.encoding), _SAMPLE_LINES)
            return has_columns("\n".join(lines), self.languages, is_csv(path))
        return format_of(path) not in (None, "table") and path.suffix[1:] not in self.languages

    def lines(self, path: Path, side: int) -> Iterator[str]:
        if not self.holds_pairs(path):
            _check_is_text(path)
            lines = iterate_lines(path, self.encoding)
            return _cells(lines) if is_csv(path) else lines
        return (clean(pair[side]) for pair in self._pairs(path))

    def no_pairs(self, path: Path) -> InputError:
        direction = " to ".join(self.languages)
        return InputError(f"{path} has no translation from {direction} that is confirmed")

    def _pairs(self, path: Path) -> Iterator[Pair]:
        pair = None
        for pair in read_pairs(path, *self.languages, self.encoding):
            yield pair
        if not pair:
            raise self.no_pairs(path)


def _cells(lines: Iterator[str]) -> Iterator[str]:
    """Those of a table's one column. An empty one is a line too, or the others would shift."""
    text, next_line = "".join(f"{line}\n" for line in lines), 1
    for row in Dialect(ONE_COLUMN).rows(text):
        yield from [""] * (row.line - next_line)
        yield row.text(0).replace("\n", " ")
        next_line = row.line + row.text(0).count("\n") + 1
    yield from [""] * (text.count("\n") + 1 - next_line)


def _check_is_text(path: Path) -> None:
    if path.is_file():
        with open_binary(path) as file:
            check_kind(file, str(path), None)


class ParallelCorpus:
    """Pairs of files, checked once and then read anew for each pass, so that no text is held."""

    def __init__(self, files: Sequence[tuple[Path, Path]], reader: Reader) -> None:
        self._files = files
        self._reader = reader
        self._length = sum(
            aligned_length({p: LineCount.of(reader.lines(p, side)) for side, p in enumerate(pair)})
            for pair in files
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Pair]:
        for pair in self._files:
            sources, targets = (self._reader.lines(path, side) for side, path in enumerate(pair))
            yield from zip(sources, targets, strict=False)
