"""Which columns of a table hold its pairs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.formats.bilingual.headings import (
    HEADER_ROWS,
    columns_of,
    read_heading,
    refuse_other_headings,
    refuse_reversed,
)
from nmt_keras_ol.formats.bilingual.table_cells import Row
from nmt_keras_ol.formats.bilingual.table_states import is_a_state
from nmt_keras_ol.text.languages import same_language

_STATE_HEADING = re.compile(r"(?i)(translation )?(status|state|statut)\s*([(\[].*)?")
_KEY = re.compile(r"\d+|(?![^\W\d]\.)\w+(?:[._]\w+)+")  # Not "e.g"


class Header(NamedTuple):
    place: int  # Among the rows that are not blank. It is -1 for a table that has no header.
    source: int
    target: int
    states: Sequence[int]


def find_header(rows: Sequence[Row], languages: Languages) -> Header | None:
    for place, row in enumerate(rows[:HEADER_ROWS]):
        headings = [read_heading(text, languages) for text in row.texts]
        sources, targets = (columns_of(row.texts, headings, side, languages) for side in (0, 1))
        # Among pairs, "English" and "Français" may well be one more pair.
        is_a_pair_too = (
            (sources, targets) == ([0], [1])
            and is_a_pair(row)
            and all(text.strip().isalpha() and len(text.strip()) > 3 for text in row.texts[:2])
            and all(heading.language for heading in headings[:2])
            and any(above.filled_cells > 1 for above in rows[:place])
        )
        if sources and targets and not is_a_pair_too:
            states = [
                column
                for column, (text, heading) in enumerate(zip(row.texts, headings, strict=True))
                if _STATE_HEADING.fullmatch(text.strip())
                and same_language(heading.language or languages[1], languages[1])
            ]
            return Header(place, sources[0], targets[0], states)
    return None


def is_a_pair(row: Row) -> bool:
    """In a table with no header, only its state may follow a pair."""
    return len(row.cells) > 1 and all(not t.strip() or is_a_state(t) for t in row.texts[2:])


def refuse_other_columns(rows: Sequence[Row], name: str, languages: Languages) -> None:
    """For a table with no header, which shows that its first two columns are no pairs."""
    if first := next((row for row in rows if row.filled_cells > 1), None):
        refuse_other_headings(first.texts, f"{name}, line {first.line}", languages)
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
