"""Tab-separated pairs, as typed or as a spreadsheet saves them."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.formats.base import Entry, Filling, Languages, Pair, spaced_like
from nmt_keras_ol.text.languages import language_code

_QUOTED_CELL = re.compile(r'(?<![^\t\n])"[^"]*+(?:""[^"]*+)*+"(?![^\t\n])')
_CODE = re.compile(r"[a-z]{2,3}(?:[-_]\w{2,4})?", re.IGNORECASE)
_HEADINGS = (("source", "src"), ("target", "trg", "tgt", "translation"))


class Table:
    """The source is the first column and the target the second, unless a header names them."""

    def __init__(self, lines: Sequence[str], name: str, languages: Languages) -> None:
        # Quotes are a spreadsheet's only if every one of them is placed as it would place them.
        self._is_quoted = '"' not in _QUOTED_CELL.sub("", "\n".join(lines))
        self._rows = list(self._read(lines, name))
        filled = [(line, row) for line, row in self._rows if "".join(row).strip()]
        header = filled and _columns_named(filled[0][1], languages)
        self._columns = header or (0, 1)
        self._body = filled[bool(header) :]
        for line, row in () if header else self._body:
            if len(row) < 2:
                raise InputError(f"{name}, line {line}: expected a source, a tab and its target")
            if "".join(row[2:]).strip():
                raise InputError(
                    f"{name}, line {line} has more than two columns: name them in a first row, "
                    f"with {languages[0]} and {languages[1]} above the text"
                )
        self.entries = [
            Entry(*("".join(row[column : column + 1]) for column in self._columns))
            for _, row in self._body
        ]

    def pairs(self) -> Iterator[Pair]:
        return ((source, target) for source, target in self.entries)

    def filled(self, fillings: Mapping[int, Filling]) -> bytes:
        for number, filling in fillings.items():
            row, column = self._body[number][1], self._columns[1]
            row += [""] * (column + 1 - len(row))
            row[column] = _inert(spaced_like(self.entries[number].source, filling.text))
        return "".join("\t".join(map(_quoted, row)) + "\n" for _, row in self._rows).encode()

    def _read(self, lines: Sequence[str], name: str) -> Iterator[tuple[int, list[str]]]:
        quoting: Any = csv.QUOTE_MINIMAL if self._is_quoted else csv.QUOTE_NONE
        reader = csv.reader((f"{line}\n" for line in lines), delimiter="\t", quoting=quoting)
        try:
            yield from ((reader.line_num, row) for row in reader)
        except csv.Error as error:
            raise InputError(f"{name}, line {reader.line_num}: {error}") from None


def _columns_named(row: Sequence[str], languages: Languages) -> tuple[int, int] | None:
    cells = [cell.strip().lower() for cell in row]
    codes = [language_code(cell) if _CODE.fullmatch(cell) else cell for cell in cells]
    source, target = (
        next((n for n, code in enumerate(codes) if code in (language_code(language), *words)), None)
        for language, words in zip(languages, _HEADINGS, strict=True)
    )
    return None if source is None or target is None or source == target else (source, target)


def _inert(text: str) -> str:
    """A spreadsheet would run such a cell as a formula."""
    return f" {text}" if text.startswith(("=", "+", "-", "@")) else text


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if re.search(r'["\t\n]', cell) else cell
