"""Which columns of a glossary's table hold its terms."""

from collections.abc import Sequence
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.formats.bilingual.headings import (
    HEADER_ROWS,
    Heading,
    columns_of,
    read_heading,
    refuse_other_headings,
    refuse_reversed,
)
from nmt_keras_ol.text.languages import same_language


class Line(NamedTuple):
    """A row that is not blank."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell.strip()]


class Target(NamedTuple):
    column: int
    language: str = ""
    statuses: tuple[int, ...] = ()


class Columns(NamedTuple):
    header: Line | None
    sources: list[int]  # More than one hold synonyms.
    targets: list[Target]


def named_columns(lines: Sequence[Line], languages: Languages) -> Columns | None:
    for line in lines[:HEADER_ROWS]:
        headings = [read_heading(cell, languages) for cell in line.cells]
        sources, targets = (columns_of(line.cells, headings, side, languages) for side in (0, 1))
        if sources and targets:
            found = [Target(n, headings[n].language, _statuses(line, headings, n)) for n in targets]
            return Columns(line, sources, found)
    return None


def first_two_columns(lines: Sequence[Line], name: str, languages: Languages) -> Columns:
    """For a table with no header. It is refused if it shows that they hold something else."""
    rows = [line for line in lines if len(line.filled_columns) > 1]
    remedy = f"write {languages[0]} and {languages[1]} above the terms and their translations"
    if not rows:
        raise InputError(
            f"{name} has one column, but a glossary needs two: the {languages[0]} term, and its "
            f"{languages[1]} translation"
        )
    for line in rows[:HEADER_ROWS]:
        refuse_other_headings(line.cells, f"{name}, line {line.number}", languages, line is rows[0])
    # A spreadsheet may leave columns empty.
    source, target = sorted({column for line in rows for column in line.filled_columns})[:2]
    for column in (source, target):
        if 2 * sum(_is_a_number(line.cell(column)) for line in rows) > len(rows):
            raise InputError(f"{name} has numbers in its column {column + 1}: {remedy}")
    refuse_reversed([(line.cell(source), line.cell(target)) for line in rows], name, languages)
    return Columns(None, [source], [Target(target)])


def _statuses(header: Line, headings: Sequence[Heading], target: int) -> tuple[int, ...]:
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
