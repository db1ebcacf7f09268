"""Finding the row that names a table's columns."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from babel import localedata
from babel.core import Locale

from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.formats.bilingual.table_cells import Row
from nmt_keras_ol.text.languages import base_language, language_tag, same_language

HEADER_ROWS = 10  # A title, a date and the like may stand above it.
_CODE = re.compile(r"[a-z]{2,3}(?:[-_@]\w{2,8}){0,2}")
_HEADINGS = (("source", "src"), ("target", "trg", "tgt", "translation"))
_STATE_HEADINGS = ("status", "state")


class Header(NamedTuple):
    place: int  # Among the rows that are not blank
    source: int
    target: int
    state: int | None


def find_header(rows: Sequence[Row], languages: Languages) -> Header | None:
    is_below_text = False
    for place, row in enumerate(rows[:HEADER_ROWS]):
        cells = [text.strip().lower() for text in row.texts]
        # Among pairs, "English" and "Français" may well be one more pair.
        names = [set() if is_below_text else _names(each, languages) for each in languages]
        source, target = (_column(cells, side, languages, names[side]) for side in (0, 1))
        if source is not None and target is not None and source != target:
            state = next((n for n, cell in enumerate(cells) if cell in _STATE_HEADINGS), None)
            return Header(place, source, target, state)
        is_below_text = is_below_text or row.filled_cells > 1
    return None


def other_languages(row: Row, languages: Languages) -> list[str]:
    """The codes in a row that names one of our languages, and another that is not ours."""
    cells = (text.strip() for text in row.texts)
    codes = [c for c in cells if _CODE.fullmatch(c.lower()) and localedata.exists(base_language(c))]
    has_one_of_ours = any(base_language(c) in map(base_language, languages) for c in codes)
    return codes if has_one_of_ours and len(codes) > 1 else []


def _column(cells: Sequence[str], side: int, languages: Languages, names: set[str]) -> int | None:
    """By the very code, a code of the same language, its name, or a heading such as "source"."""
    ranks = {}
    for column, cell in enumerate(cells):
        # Such as "French (Canada)" or "Target (fr-CA)"
        match = re.fullmatch(r"(.*?)\s*[(\[](.*)[)\]]", cell)
        title, aside = match.groups() if match else (cell, "")
        code = aside if title in (*names, *_HEADINGS[0], *_HEADINGS[1]) else title
        code = code if _CODE.fullmatch(code) else ""
        if language_tag(code) == language_tag(languages[side]).lower():
            ranks[column] = 0
        elif same_language(code, languages[side]):
            ranks[column] = 1
        elif title in names or aside in names:
            ranks[column] = 2
        elif title.removesuffix(" text") in _HEADINGS[side] and not code:
            ranks[column] = 3
    return min(ranks, key=ranks.__getitem__, default=None)


@functools.cache
def _names(language: str, languages: Languages) -> set[str]:
    """What the language is called in English, and in each of `languages`."""
    readers = filter(localedata.exists, ("en", *map(base_language, languages)))
    names = (Locale(reader).languages.get(base_language(language)) for reader in readers)
    return {name.lower() for name in names if name}
