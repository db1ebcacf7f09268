"""Inline tags and placeholders, which a model must not translate, drop or repeat.

The model sees neither. A mark that stands for a word becomes a number, which models copy well, and
any other is taken out. `text.placement` puts them back.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from nmt_keras_ol.text.codec import clean

_MARK = re.compile(
    r"""(?P<tag><(?P<closes>/)?(?P<name>[A-Za-z][\w:.-]*)
            (?P<attributes>(?:\s+[\w:.-]+=(?:"[^"]*"|'[^']*'|[^\s"'<>]+))*)\s*(?P<alone>/)?>)
    | (?P<weblate>\[X\d+X\])
    | (?P<printf>(?<!\d)%(?:\(\w+\)|\d+\$)?[-+\#0]?\d*(?:\.\d+)?l{0,2}[sdiufxXr@](?![a-z]{3}))
    | (?<!\d)%[1-9](?!\w) | \{\{\s*[\w.]+\s*\}\} | [$%]?\{(?:\w[\w.]*)?(?:[!:][^{}\s]*)?\}""",
    re.VERBOSE,
)
_POSITIONAL = re.compile(r"%[^($]*[a-zX@]|\{(?:[!:].*)?\}")
_NEVER_TEXT = re.compile(r"br|hr|[a-z]\d+", re.IGNORECASE)  # The last are OmegaT's.


class Mark(NamedTuple):
    text: str
    offset: int  # In the plain source.
    stand_in: str  # Empty if the mark is taken out.
    leans_right: bool  # It goes with the word after it, as an opening tag does.

    @property
    def is_positional(self) -> bool:
        """A program fills these in order, so they must not change places."""
        return bool(_POSITIONAL.fullmatch(self.text))


@dataclass(frozen=True)
class Markup:
    """A source, as its marks and the plain text that the model translates."""

    plain: str
    marks: tuple[Mark, ...] = ()

    @classmethod
    def of(cls, source: str) -> "Markup":
        source = clean(source)
        found = list(_marks_in(source))
        taken = set(re.findall(r"\d+", _MARK.sub("", source))) if found else set()
        numbers = (text for text in map(str, itertools.count(2)) if text not in taken)
        plain, marks, position = "", [], 0
        for match in found:
            plain, position = plain + source[position : match.start()], match.end()
            before, after = source[: match.start()][-1:], source[position : position + 1]
            stand_in = next(numbers) if _is_a_word(match, before, after) else ""
            leans_right = _opens(match) or (not match["closes"] and after.isalnum())
            marks.append(Mark(match[0], len(plain), stand_in, leans_right))
            plain += _in_place_of(match, stand_in, plain[-1:], after)
        return cls(plain + source[position:], tuple(marks))

    def hide(self, translation: str) -> str:
        """A translation of this source, as the model should learn it."""
        waiting, plain, position = list(self.marks), "", 0
        for match in _MARK.finditer(translation) if waiting else ():
            if mark := next((mark for mark in waiting if mark.text == match[0]), None):
                waiting.remove(mark)
                plain, position = plain + translation[position : match.start()], match.end()
                after = translation[position : position + 1]
                plain += _in_place_of(match, mark.stand_in, plain[-1:], after)
        return plain + translation[position:]

    def missing_from(self, translation: str) -> list[Mark]:
        waiting = list(self.marks)
        for match in _MARK.finditer(translation):
            if mark := next((mark for mark in waiting if mark.text == match[0]), None):
                waiting.remove(mark)
        return waiting


def is_mark(text: str) -> bool:
    return bool(_MARK.fullmatch(text))


def without_marks(source: str) -> str:
    """The same for sources that differ only in which tags and placeholders they have."""
    return _MARK.sub("\0", source)


def with_marks_of(source: str, twin: str, translation: str) -> str | None:
    """The `translation` of `twin`, with each of its marks as `source` has it, if that is safe."""
    theirs, ours, written = (
        [match[0] for match in _MARK.finditer(text)] for text in (twin, source, translation)
    )
    in_order = written == theirs or not any(map(_POSITIONAL.fullmatch, ours))
    is_markup = len(ours) == len(list(_marks_in(source))) == len(list(_marks_in(twin)))
    if not (is_markup and in_order and sorted(written) == sorted(theirs)):
        return None

    def swap(match: re.Match[str]) -> str:
        place = theirs.index(match[0])
        theirs[place] = ""
        return ours[place]

    return _MARK.sub(swap, translation)


def _marks_in(text: str) -> Iterator[re.Match[str]]:
    """A bare <word> that nothing closes, such as <none>, is text."""
    for match in _MARK.finditer(text):
        is_bare = match["tag"] and not (match["closes"] or match["attributes"] or match["alone"])
        if not is_bare or _NEVER_TEXT.fullmatch(match["name"]) or f"</{match['name']}>" in text:
            yield match


def _opens(match: re.Match[str]) -> bool:
    return bool(match["tag"]) and not (match["closes"] or match["alone"] or _breaks(match))


def _breaks(match: re.Match[str]) -> bool:
    return (match["name"] or "").lower() in ("br", "hr", "lb")


def _is_a_word(match: re.Match[str], before: str, after: str) -> bool:
    if not (match["tag"] or match["weblate"]):
        return True
    stands_alone = match["weblate"] or (match["alone"] and not _breaks(match))
    return bool(stands_alone) and before in " (\"'" and after in " .,;:!?)\"'"


def _in_place_of(match: re.Match[str], stand_in: str, before: str, after: str) -> str:
    if stand_in:
        return " " * before.isdigit() + stand_in + " " * after.isdigit()
    parts_words = match["weblate"] or match["alone"] or _breaks(match)
    return " " if parts_words and before.strip() and after.isalnum() else ""
