"""The review state of a table's row, and the cell that records it.

People correct a table in a spreadsheet, which changes no state. So the mark of a machine's draft
has a digest of its text, as in `machine draft (fr 3f9a1c)`, and holds only while that text stands.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from nmt_keras_ol.formats.bilingual.base import Filling, State
from nmt_keras_ol.text.languages import base_language, same_language

_WORDS = {
    **dict.fromkeys(["confirmed", "translated", "reviewed", "approved", "final"], State.CONFIRMED),
    **dict.fromkeys(["ok", "done"], State.CONFIRMED),
    **dict.fromkeys(["machine draft", "draft", "fuzzy", "mt", "rejected"], State.DRAFT),
    **dict.fromkeys(["needs review", "needs editing", "unconfirmed"], State.DRAFT),
    **dict.fromkeys(["untranslated", "not translated", "new"], State.UNTRANSLATED),
    "locked": State.LOCKED,
}
_MARK = re.compile(r"\s*machine draft \((?P<language>\S+) (?P<digest>[0-9a-f]{6})\)\s*")


def stated_state(cells: Iterable[str]) -> State:
    """By the first of a row's cells of states that has a word that we know."""
    states = (_WORDS.get(_words(cell)) for cell in cells)
    return next(filter(None, states), State.CONFIRMED)


def is_a_machines(text: str, language: str, cells: Iterable[str]) -> bool:
    """Whether `text` is as we filled it in. Its mark may be in any of its row's `cells`."""
    return any(
        same_language(mark["language"], language) and mark["digest"] == _digest(text)
        for mark in filter(None, map(_MARK.fullmatch, cells))
    )


def is_a_state(cell: str) -> bool:
    return bool(_MARK.fullmatch(cell)) or _words(cell) in _WORDS


def column_for_state(cells: Sequence[str], columns: Sequence[int], language: str) -> int | None:
    """That of the row's mark, or else one of `columns` where nothing would be lost."""
    for column, mark in enumerate(map(_MARK.fullmatch, cells)):
        if mark and same_language(mark["language"], language):
            return column
    words = {column: _words("".join(cells[column : column + 1])) for column in columns}
    known = [column for column, word in words.items() if word in _WORDS]
    return next(iter(known or [column for column, word in words.items() if not word]), None)


def state_cell(filling: Filling, language: str) -> str:
    if filling.reviewed or filling.typed:
        return "confirmed" if filling.reviewed else "draft"
    return f"machine draft ({base_language(language)} {_digest(filling.text)})"


def _digest(text: str) -> str:
    """It outlasts a spreadsheet's saving, which respells spaces, numbers and dates."""
    has_words = any(map(str.isalpha, text))
    kept = " ".join(unicodedata.normalize("NFC", text).split()) if has_words else ""
    return hashlib.blake2b(kept.encode(), digest_size=3).hexdigest()


def _words(state: str) -> str:
    """The same for Needs review, needs_review and needs-review-translation."""
    return re.sub(r"[-_\s]+", " ", state.strip().lower()).removesuffix(" translation")
