"""CSV and tab-separated pairs, as typed or as a spreadsheet saves them."""

import itertools
import re
from collections.abc import Mapping, Sequence

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import (
    Document,
    Entry,
    Filling,
    Languages,
    Splice,
    State,
    spliced,
)
from nmt_keras_ol.formats.bilingual.table_cells import Dialect, Row
from nmt_keras_ol.formats.bilingual.table_header import Header, find_header, other_languages
from nmt_keras_ol.text.spacing import spaced_like

_MACHINE_DRAFT = "machine draft"
_STATES = {
    **dict.fromkeys(["confirmed", "translated", "reviewed", "approved", "final"], State.CONFIRMED),
    **dict.fromkeys([_MACHINE_DRAFT, "draft", "fuzzy", "mt", "rejected"], State.DRAFT),
    **dict.fromkeys(["needs review", "needs editing", "unconfirmed"], State.DRAFT),
    **dict.fromkeys(["untranslated", "not translated", "new"], State.UNTRANSLATED),
    "locked": State.LOCKED,
}
_DELIMITERS = {",": "a comma", ";": "a semicolon", "\t": "a tab"}
_SAMPLE_ROWS = 200
_PLAIN_TITLE = re.compile(r"[a-z]{2,3}([-_]\w{2,4})?|source|target|translation", re.IGNORECASE)


class DelimitedFile(Document):
    """The source is the first column and the target the second, unless a header names them."""

    def __init__(
        self, text: str, name: str, languages: Languages, encoding: str, is_csv: bool
    ) -> None:
        self._text, self._name, self._encoding = text, name, encoding
        self._dialect = _csv_dialect(text, name, languages) if is_csv else Dialect.of_tabs(text)
        self._rows = [row for row in self._dialect.rows(text) if not _is_excels_hint(row)]
        if header := find_header(self._rows, languages):
            names = self._rows[header.place].texts
            places = range(header.place + 1, len(self._rows))
            self._places = [n for n in places if self._rows[n].texts != names]
        else:
            self._check_two_columns(languages)
            self._places = list(range(len(self._rows)))
        self._header = header or Header(-1, 0, 1, None)
        self.entries = [self._entry(self._rows[place]) for place in self._places]

    def first_numbering(self) -> list[list[int]]:
        """It took every row for a segment, but for a first row of codes or plain headings."""
        numbers = {place: [number] for number, place in enumerate(self._places)}
        place, source, target, _ = self._header
        titles = (self._rows[0].text(column).strip() for column in (source, target))
        if place == 0 and all(map(_PLAIN_TITLE.fullmatch, titles)):
            return [numbers.get(place, []) for place in range(1, len(self._rows))]
        # With no header, it may have taken the wrong column for the source.
        numbers = numbers if (source, target) == (0, 1) else {}
        return [numbers.get(place, []) for place in range(len(self._rows))]

    def place(self, number: int) -> str:
        return f"line {self._rows[self._places[number]].line}"

    def _check_two_columns(self, languages: Languages) -> None:
        first = next((row for row in self._rows if row.filled_cells > 1), None)
        if first and (codes := other_languages(first, languages)):
            raise InputError(
                f"{self._name}, line {first.line} names the columns {', '.join(codes)}, "
                f"but the model is {' to '.join(languages)}"
            )
        for row in self._rows:
            if len(row.cells) < 2:
                delimiter = _DELIMITERS[self._dialect.delimiter]
                raise InputError(
                    f"{self._name}, line {row.line}: expected a source, {delimiter} and its target"
                )
            if not _is_a_pair(row):
                raise InputError(
                    f"{self._name}, line {row.line} has more than two columns: name them in a "
                    f"first row, with {languages[0]} and {languages[1]} above the text"
                )

    def _entry(self, row: Row) -> Entry:
        source, target = row.text(self._header.source), row.text(self._header.target)
        stated = row.text(self._header.state)
        state = _STATES.get(_words(stated), State.CONFIRMED) if stated else State.CONFIRMED
        if state is State.UNTRANSLATED and target.strip() != source.strip():
            state = State.DRAFT  # Somebody has typed in it.
        return Entry.of(source, target, state)

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        splices = []
        for number, filling in changes.items():
            row = self._rows[self._places[number]]
            texts = {self._header.target: spaced_like(self.entries[number].source, filling.text)}
            splices += self._splices(row, texts | self._state_cell(row, filling))
        try:
            return spliced(self._text, splices).encode(self._encoding)
        except UnicodeEncodeError:
            raise InputError(
                f"{self._name}: {self._encoding} cannot hold the translation: save it as UTF-8"
            ) from None

    def _state_cell(self, row: Row, filling: Filling) -> dict[int, str]:
        """A word that we don't know stays, and a table gains no column."""
        column = self._header.state
        if column is None or _words(row.text(column)) not in ("", *_STATES):
            return {}
        if filling.reviewed:
            return {column: "confirmed"}
        return {column: "draft" if filling.typed else _MACHINE_DRAFT}

    def _splices(self, row: Row, texts: Mapping[int, str]) -> list[Splice]:
        splices = []
        for column, cell in enumerate(row.cells):
            if column in texts:
                was_quoted = self._text.startswith('"', cell.start, cell.end)
                written = self._dialect.written(texts[column], was_quoted)
                splices.append(Splice(cell.start, cell.end, written))
        new = (texts.get(column, "") for column in range(len(row.cells), max(texts) + 1))
        added = "".join(self._dialect.delimiter + self._dialect.written(text) for text in new)
        return [*splices, Splice(row.cells[-1].end, row.cells[-1].end, added)]


def has_columns(text: str, languages: Languages) -> bool:
    """Whether text that is called CSV is a table, and not one column of sentences."""
    # A table with a few short rows is still one, so that its fault is reported.
    return any(
        find_header(rows, languages) or sum(len(row.cells) > 1 for row in rows) > 0.75 * len(rows)
        for rows in _samples(text).values()
    )


def _csv_dialect(text: str, name: str, languages: Languages) -> Dialect:
    """The delimiter that gives a header, or else the one that cuts most rows in two."""
    samples = _samples(text)
    for dialect, rows in samples.items():
        if find_header(rows, languages):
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


def _is_a_pair(row: Row) -> bool:
    return len(row.cells) > 1 and not "".join(row.texts[2:]).strip()


def _is_excels_hint(row: Row) -> bool:
    return row.line == 1 and "".join(row.texts).strip() == "sep="


def _words(state: str) -> str:
    """The same for Needs review, needs_review and needs-review-translation."""
    return re.sub(r"[-_\s]+", " ", state.strip().lower()).removesuffix(" translation")
