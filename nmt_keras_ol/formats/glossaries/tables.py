"""Glossaries in delimited text and in spreadsheets."""

import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import python_calamine
import regex

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.bilingual.headings import (
    HEADER_ROWS,
    Heading,
    columns_of,
    read_heading,
    refuse_other_headings,
    refuse_reversed,
)
from nmt_keras_ol.formats.bilingual.table_cells import Dialect, Row
from nmt_keras_ol.formats.bilingual.table_states import is_a_machines
from nmt_keras_ol.formats.glossaries.listing import Concept, Translation, tidied
from nmt_keras_ol.text.encoding import decode
from nmt_keras_ol.text.languages import Languages, same_language
from nmt_keras_ol.text.spans import Span

_SAMPLE_ROWS = 200
_ALTERNATIVES = regex.compile(r"(?<!&#?\w+);|[|\n]| / ")  # Not the end of an entity
_COMMENT = re.compile(r"#(\s|$)|sep=.?$")  # OmegaT's first line, and Excel's
_YES = ("true", "yes", "y", "x", "1", "oui", "vrai")


class _Target(NamedTuple):
    column: int
    language: str = ""
    statuses: tuple[int, ...] = ()


class _Columns(NamedTuple):
    header: Row | None
    sources: list[int]  # More than one hold synonyms.
    targets: list[_Target]


def _named_columns(rows: Sequence[Row], languages: Languages) -> _Columns | None:
    for row in rows[:HEADER_ROWS]:
        headings = [read_heading(cell, languages) for cell in row.cells]
        sources, targets = (columns_of(row.cells, headings, side, languages) for side in (0, 1))
        if sources and targets:
            found = [_Target(n, headings[n].language, _statuses(row, headings, n)) for n in targets]
            return _Columns(row, sources, found)
    return None


def _first_two_columns(rows: Sequence[Row], name: str, languages: Languages) -> _Columns:
    """For a table with no header. It is refused if it shows that they hold something else."""
    rows = [row for row in rows if len(row.filled_columns) > 1]
    remedy = f"write {languages[0]} and {languages[1]} above the terms and their translations"
    if not rows:
        raise InputError(
            f"{name} has one column, but a glossary needs two: the {languages[0]} term, and its "
            f"{languages[1]} translation"
        )
    for row in rows[:HEADER_ROWS]:
        refuse_other_headings(row.cells, f"{name}, line {row.line}", languages, row is rows[0])
    # A spreadsheet may leave columns empty.
    source, target = sorted({column for row in rows for column in row.filled_columns})[:2]
    for column in (source, target):
        if 2 * sum(_is_a_number(row.text(column)) for row in rows) > len(rows):
            raise InputError(f"{name} has numbers in its column {column + 1}: {remedy}")
    refuse_reversed([(row.text(source), row.text(target)) for row in rows], name, languages)
    return _Columns(None, [source], [_Target(target)])


def _statuses(header: Row, headings: Sequence[Heading], target: int) -> tuple[int, ...]:
    """A heading that is repeated belongs each time to the column of terms before it."""
    later_terms = (n for n in range(target + 1, len(headings)) if headings[n].holds_terms)
    end, found = next(later_terms, len(headings)), []
    for column, (language, role) in enumerate(headings):
        is_other_language = language and not same_language(language, headings[target].language)
        is_repeated = header.cells.count(header.cells[column]) > 1
        if (
            role == "status"
            and not is_other_language
            and (target < column < end or not is_repeated)
        ):
            found.append(column)
    return tuple(found)


def _is_a_number(cell: str) -> bool:
    return cell.strip().removesuffix(".").isdecimal()


class _Whole(str):
    """A cell that is one term, whatever signs it has: tab-separated text has it in quotes."""


def text_concepts(
    content: bytes, name: str, languages: Languages, encoding: str
) -> Iterator[Concept]:
    text, _ = decode(content, name, encoding, "Save it as UTF-8, or as XLSX")
    rows = list(_rows(text, _dialect(text, name, languages)))
    columns = _named_columns(rows, languages) or _first_two_columns(rows, name, languages)
    return _concepts(rows, columns, "line", languages[1])


def spreadsheet_concepts(content: bytes, name: str, languages: Languages) -> Iterator[Concept]:
    """Each visible sheet whose header names the languages, or else the first that has text."""
    sheets = _sheets(content, name)
    columns = {title: _named_columns(rows, languages) for title, rows in sheets.items()}
    if sheets and not any(columns.values()):
        first = next(iter(sheets))
        columns[first] = _first_two_columns(sheets[first], name, languages)
    for title, found in columns.items():
        if found:
            yield from _concepts(sheets[title], found, f"{title}, row", languages[1])


def tsv_file(terms: Iterable[Pair], languages: Languages) -> bytes:
    dialect = Dialect("\t")

    def cell(text: str) -> str:
        is_ambiguous = bool(_ALTERNATIVES.search(text) or _COMMENT.match(text))
        return dialect.written(text, always_quoted=is_ambiguous)

    rows = ("\t".join(map(cell, pair)) for pair in (languages, *terms))
    return "".join(f"{row}\n" for row in rows).encode()


def _rows(text: str, dialect: Dialect) -> Iterator[Row]:
    # In a file that has them round every cell, quotes mean nothing.
    quotes_tell = dialect.delimiter == "\t" and not text.lstrip("\ufeff").startswith('"')
    for row in dialect.rows(text):
        cells = [
            _Whole(cell) if quotes_tell and _is_quoted(cell, span, text) else cell
            for cell, span in zip(row.cells, row.spans, strict=True)
        ]
        # "#" alone may head a column of row numbers.
        is_heading = row.text(0) == "#" and len(row.filled_columns) > 1
        if is_heading or isinstance(cells[0], _Whole) or not _COMMENT.match(row.text(0)):
            yield row._replace(cells=cells)


def _is_quoted(cell: str, span: Span, text: str) -> bool:
    """And not just because it has a line break."""
    start, end = span
    return end - start > len(cell) and text[start] == '"' and "\n" not in cell


def _dialect(text: str, name: str, languages: Languages) -> Dialect:
    """The one that gives a header. Or else tabs, or the delimiter that cuts most rows."""
    tabs, commas, semicolons = Dialect.of_tabs(text), Dialect(","), Dialect(";")
    shares = {}
    for dialect in (tabs, commas, semicolons):
        sample = list(itertools.islice(_rows(text, dialect), _SAMPLE_ROWS))
        if _named_columns(sample, languages):
            return dialect
        shares[dialect] = sum(len(row.cells) > 1 for row in sample) / max(len(sample), 1)
    # In one column of terms, a few may have a comma.
    if shares[tabs] >= 0.5 or max(shares.values()) <= 0.5:
        return tabs
    if shares[commas] == shares[semicolons]:
        raise InputError(
            f"{name} can be cut at a comma or at a semicolon: put {' and '.join(languages)} in a "
            "first row"
        )
    return max(shares, key=shares.__getitem__)


def _sheets(content: bytes, name: str) -> dict[str, list[Row]]:
    sheets = {}
    try:
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            is_visible = sheet.visible == python_calamine.SheetVisibleEnum.Visible
            if is_visible and sheet.typ == python_calamine.SheetTypeEnum.WorkSheet:
                grid = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                numbered = enumerate(grid.to_python(skip_empty_area=False), 1)
                rows = (Row(n, list(map(_text, cells)), []) for n, cells in numbered if any(cells))
                sheets[sheet.name] = [row for row in rows if row.filled_columns]
    except python_calamine.CalamineError as error:
        raise InputError(f"{name} cannot be read as a spreadsheet: {error}") from None
    return {title: rows for title, rows in sheets.items() if rows}


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _concepts(
    rows: Sequence[Row], columns: _Columns, unit: str, language: str
) -> Iterator[Concept]:
    header = columns.header
    for row in rows:
        if header and (row.line < header.line or row.cells == header.cells):
            continue
        # In a source, a line break is more likely a wrapped phrase, and a wrong guess is silent.
        sources = [_tidied(row.text(column)) for column in columns.sources]
        targets = {target: row.text(target.column) for target in columns.targets}
        translations = [
            Translation(
                part,
                target.language,
                _status(row, header, target),
                is_a_machines(text, language, row.cells),
            )
            for target, text in targets.items()
            for part in _alternatives(text, sources)
        ]
        sources = [part for text in sources for part in _alternatives(text, targets.values())]
        yield Concept(f"{unit} {row.line}", sources, translations)


def _tidied(cell: str) -> str:
    return cell if isinstance(cell, _Whole) else tidied(cell)


def _alternatives(cell: str, other_side: Iterable[str]) -> list[str]:
    """There are two in "bouton; touche", but one in "On / Off" beside "Marche / Arrêt"."""
    if isinstance(cell, _Whole) or (" / " in cell and any("/" in text for text in other_side)):
        return [cell]
    return _ALTERNATIVES.split(cell.strip())


def _status(row: Row, header: Row | None, target: _Target) -> str:
    """A yes under "Forbidden" is the status "forbidden"."""
    words = []
    for column in target.statuses:
        value = row.text(column).strip().lower()
        words.append(header.text(column).lower() if header and value in _YES else value)
    return " ".join(words)
