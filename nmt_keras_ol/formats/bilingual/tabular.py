"""CSV and tab-separated text, as typed or as a spreadsheet saves it."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import webencodings

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual import table_states
from nmt_keras_ol.formats.bilingual.base import Document, Entry, Filling, State
from nmt_keras_ol.formats.bilingual.headings import (
    HEADER_ROWS,
    columns_of,
    read_heading,
    refuse_other_headings,
    refuse_reversed,
)
from nmt_keras_ol.formats.bilingual.table_cells import ONE_COLUMN, Dialect, Row
from nmt_keras_ol.formats.bilingual.table_states import is_a_state
from nmt_keras_ol.text.encoding import MARK
from nmt_keras_ol.text.languages import Languages, same_language
from nmt_keras_ol.text.spacing import spaced_like
from nmt_keras_ol.text.spans import Splice, spliced

_STATE_HEADING = re.compile(r"(?i)(translation )?(status|state|statut)\s*([(\[].*)?")
_KEY = re.compile(r"\d+|(?![^\W\d]\.)\w+(?:[._]\w+)+")  # Not "e.g"
_DELIMITERS = {",": "a comma", ";": "a semicolon", "\t": "a tab"}
_SAMPLE_ROWS = 200
_PLAIN_TITLE = re.compile(r"[a-z]{2,3}([-_]\w{2,4})?|source|target|translation", re.IGNORECASE)
_WITHIN_A_SENTENCE = re.compile(r"[,;] [^\W\d]|\d,\d")


class _Header(NamedTuple):
    place: int  # Among the rows that are not blank. It is -1 for a table that has no header.
    source: int
    target: int
    states: Sequence[int]


def _find_header(rows: Sequence[Row], languages: Languages) -> _Header | None:
    for place, row in enumerate(rows[:HEADER_ROWS]):
        headings = [read_heading(text, languages) for text in row.cells]
        sources, targets = (columns_of(row.cells, headings, side, languages) for side in (0, 1))
        # Among pairs, "English" and "Français" may well be one more pair.
        is_a_pair_too = (
            (sources, targets) == ([0], [1])
            and _is_a_pair(row)
            and all(text.strip().isalpha() and len(text.strip()) > 3 for text in row.cells[:2])
            and all(heading.language for heading in headings[:2])
            and any(len(above.filled_columns) > 1 for above in rows[:place])
        )
        if sources and targets and not is_a_pair_too:
            states = [
                column
                for column, (text, heading) in enumerate(zip(row.cells, headings, strict=True))
                if _STATE_HEADING.fullmatch(text.strip())
                and same_language(heading.language or languages[1], languages[1])
            ]
            return _Header(place, sources[0], targets[0], states)
    return None


def _is_a_pair(row: Row) -> bool:
    """In a table with no header, only its state may follow a pair."""
    return len(row.cells) > 1 and all(not t.strip() or is_a_state(t) for t in row.cells[2:])


def _refuse_other_columns(rows: Sequence[Row], name: str, languages: Languages) -> None:
    """For a table with no header, which shows that its first two columns are no pairs."""
    if first := next((row for row in rows if len(row.filled_columns) > 1), None):
        refuse_other_headings(first.cells, f"{name}, line {first.line}", languages)
    keyed = [
        row
        for row in rows
        if _KEY.fullmatch(row.text(0).strip())
        and not _KEY.fullmatch(row.text(1).strip())
        and any(map(str.isalpha, row.text(1)))
    ]
    if len(keyed) > 1 and 2 * len(keyed) > len(rows):
        raise InputError(
            f"{name} has keys such as {keyed[0].text(0).strip()[:40]} in its first column: write "
            f"{languages[0]} above the text, and {languages[1]} above a column for its translation"
        )
    refuse_reversed([(row.text(0), row.text(1)) for row in rows], name, languages)


class _Table(Document):
    _rows: list[Row]  # Of the entries

    def __init__(self, text: str, encoding: webencodings.Encoding, dialect: Dialect) -> None:
        self._text, self._encoding, self._dialect = text, encoding, dialect

    def place(self, number: int) -> str:
        return f"line {self._rows[number].line}"

    def _splices(self, row: Row, texts: Mapping[int, str]) -> list[Splice]:
        """That put `texts` in those columns of a row, which may be too short."""
        splices = []
        for column, (start, end) in enumerate(row.spans):
            if column in texts:
                was_quoted = self._text.startswith('"', start, end)
                splices.append((start, end, self._dialect.written(texts[column], was_quoted)))
        new = (texts.get(column, "") for column in range(len(row.cells), max(texts) + 1))
        added = "".join(self._dialect.delimiter + self._dialect.written(text) for text in new)
        _, row_end = row.spans[-1]
        return [*splices, (row_end, row_end, added)]

    def _encoded(self, splices: list[Splice]) -> bytes:
        """In its own encoding or, if that lacks a character, as spreadsheets know UTF-8."""
        text = spliced(self._text, splices)
        try:
            return webencodings.encode(text, self._encoding)
        except UnicodeEncodeError:
            return (MARK + text).encode()


class OneColumn(_Table):
    """A table of one column, whose cells are translated in place. They may have bare commas."""

    def __init__(self, text: str, encoding: webencodings.Encoding) -> None:
        super().__init__(text, encoding, Dialect(ONE_COLUMN))
        self._rows = list(self._dialect.rows(text))
        self.entries = [Entry(row.text(0)) for row in self._rows]

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        splices = []
        for number, filling in changes.items():
            splices += self._splices(self._rows[number], {0: filling.text.strip()})
        return self._encoded(splices)


class DelimitedFile(_Table):
    """A table of pairs: in its first two columns, unless a header names others."""

    def __init__(
        self,
        text: str,
        encoding: webencodings.Encoding,
        name: str,
        languages: Languages,
        is_csv: bool,
        as_stored: bool = False,
    ) -> None:
        dialect = _csv_dialect(text, name, languages) if is_csv else Dialect.of_tabs(text)
        super().__init__(text, encoding, dialect)
        self._languages = languages
        self._all_rows = rows = [row for row in dialect.rows(text) if not _is_excels_hint(row)]
        self._width = max((len(row.cells) for row in rows), default=0)
        self._narrowest = max(2, min((len(row.cells) for row in rows), default=0))
        header = _find_header(rows, languages)
        self._header = header or _Header(-1, 0, 1, range(2, self._width))
        self._names = rows[header.place].cells if header else None
        self._rows = [row for row in rows[self._header.place + 1 :] if row.cells != self._names]
        if not (header or as_stored):
            _refuse_other_columns(rows, name, languages)
        for row in self._rows:
            if fault := self._fault_of(row, as_stored):
                raise InputError(f"{name}, line {row.line}{fault}")
        self.entries = list(map(self._entry, self._rows))

    def first_numbering(self) -> list[list[int]]:
        """It took every row for a segment, but for a first row of codes or plain headings."""
        numbers = {row.line: [number] for number, row in enumerate(self._rows)}
        place, source, target, _ = self._header
        titles = (self._all_rows[0].text(column).strip() for column in (source, target))
        if place == 0 and all(map(_PLAIN_TITLE.fullmatch, titles)):
            return [numbers.get(row.line, []) for row in self._all_rows[1:]]
        # With no header, it may have taken the wrong column for the source.
        numbers = numbers if (source, target) == (0, 1) else {}
        return [numbers.get(row.line, []) for row in self._all_rows]

    def _fault_of(self, row: Row, as_stored: bool) -> str:
        delimiter = _DELIMITERS[self._dialect.delimiter]
        if not self._names and len(row.cells) < 2:
            return f": expected a source, {delimiter} and its target"
        if not (self._names or _is_a_pair(row)):
            return (
                f" has more than two columns: put text that has {delimiter} in quotes, or write "
                f"{' and '.join(self._languages)} above their columns"
            )
        width = len(self._names) if self._names else self._narrowest
        if as_stored or self._dialect.delimiter == "\t" or len(row.cells) <= width:
            return ""
        # An empty cell too many does no harm, unless a sentence was cut to make it.
        cuts = (start - 2 for start, _ in row.spans[1:width])
        is_cut = any(_WITHIN_A_SENTENCE.search(self._text, n, n + 4) for n in cuts)
        is_spaced = self._names and self._names[1].startswith(" ")
        if (is_cut and not is_spaced) or (self._names and "".join(row.cells[width:]).strip()):
            return (
                f" has {len(row.cells)} cells, but the table has {width} columns: put text that "
                f"has {delimiter} in quotes, or name each column in a first row"
            )
        return ""

    def _entry(self, row: Row) -> Entry:
        source, target = texts = row.text(self._header.source), row.text(self._header.target)
        state = table_states.stated_state(map(row.text, self._header.states))
        # The table may be read the other way round than it was filled.
        sides = zip(texts, self._languages, strict=True)
        is_a_machines = any(table_states.is_a_machines(*side, row.cells) for side in sides)
        is_typed_in = state is State.UNTRANSLATED and target.strip() != source.strip()
        if is_typed_in or (is_a_machines and state is State.CONFIRMED):
            state = State.DRAFT
        return Entry.of(source, target, state)

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        """A draft that has no cell for its mark adds a column, or it would pass for a person's."""
        language, texts = self._languages[1], {}
        for number, filling in changes.items():
            row, source = self._rows[number], self.entries[number].source
            texts[row.line] = {self._header.target: spaced_like(source, filling.text)}
            column = table_states.column_for_state(row.cells, self._header.states, language)
            if column is not None or not filling.reviewed:
                column = self._width if column is None else column
                texts[row.line][column] = table_states.state_cell(filling, language)
        if any(self._width in cells for cells in texts.values()):
            for row in self._all_rows[max(self._header.place, 0) :]:
                heading = f"status ({language})" if row.cells == self._names else ""
                texts.setdefault(row.line, {}).setdefault(self._width, heading)
        changed = (row for row in self._all_rows if row.line in texts)
        return self._encoded(
            [each for row in changed for each in self._splices(row, texts[row.line])]
        )


def has_columns(text: str, languages: Languages, is_csv: bool) -> bool:
    """Whether it is a table of pairs, and not one column of sentences."""
    if not is_csv:
        return "\t" in text or any(
            _find_header(rows, languages) for rows in _samples(text).values()
        )
    # A table with a few short rows is still one, so that its fault is reported.
    return any(
        _find_header(rows, languages) or sum(len(row.cells) > 1 for row in rows) > 0.75 * len(rows)
        for rows in _samples(text).values()
    )


def _csv_dialect(text: str, name: str, languages: Languages) -> Dialect:
    """The delimiter that gives a header or states, or else the one that cuts most rows in two."""
    samples = _samples(text)
    for dialect, rows in samples.items():
        if _find_header(rows, languages):
            return dialect
    for dialect, rows in samples.items():
        if any(table_states.is_a_state(row.text(2)) and _is_a_pair(row) for row in rows):
            return dialect
    counts = {dialect: sum(map(_is_a_pair, rows)) for dialect, rows in samples.items()}
    best, second, _ = sorted(counts, key=counts.__getitem__, reverse=True)
    if counts[best] and counts[best] == counts[second]:
        raise InputError(
            f"{name} can be cut at {_DELIMITERS[best.delimiter]} or at "
            f"{_DELIMITERS[second.delimiter]}: put {languages[0]} and {languages[1]} in a first row"
        )
    if counts[best]:
        return best
    return max(samples, key=lambda dialect: sum(len(row.cells) > 1 for row in samples[dialect]))


def _samples(text: str) -> dict[Dialect, Sequence[Row]]:
    dialects = [Dialect(","), Dialect(";"), Dialect.of_tabs(text)]
    return {d: list(itertools.islice(d.rows(text), _SAMPLE_ROWS)) for d in dialects}


def _is_excels_hint(row: Row) -> bool:
    return row.line == 1 and "".join(row.cells).strip() == "sep="
