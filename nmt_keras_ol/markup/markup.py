"""A source without its marks, which a model must not translate, drop or repeat.

A mark that stands for a word becomes a number, which models copy well, and any other is taken out.
`placement` puts them back.
"""

import html
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from nmt_keras_ol.markup.marks import (
    FoundMark,
    blanked,
    find_marks,
    unused_numbers,
    with_letters_spelt,
)
from nmt_keras_ol.text.codec import clean

AMPERSAND = "&"
# A model knows the word better than the sign.
AND = {
    "en": "and", "fr": "et", "de": "und", "es": "y", "it": "e", "pt": "e", "nl": "en", "sv": "och",
    "da": "og", "nb": "og", "pl": "i", "fi": "ja", "tr": "ve", "ro": "și", "ru": "и", "el": "και",
}  # fmt: skip
_WORD_KINDS = ("kept", "address", "placeholder")
_LINE_BREAK_TAGS = ("br", "hr", "lb")


class Mark(NamedTuple):
    """A tag, placeholder or the like that was taken out of a source, and how to put it back."""

    text: str
    offset: int  # In the plain source.
    stand_in: str  # Empty if the mark is taken out.
    leans_right: bool  # It goes with the word after it, as an opening tag does.
    kind: str = "placeholder"
    spaced: tuple[bool, bool] = (False, False)  # It was parted from the text before, and after.

    @property
    def is_a_space(self) -> bool:
        return self.kind == "entity" and html.unescape(self.text).isspace()


@dataclass(frozen=True)
class Markup:
    """A source, as its marks and the plain text that the model translates."""

    plain: str
    marks: tuple[Mark, ...] = ()

    @classmethod
    def of(cls, source: str, language: str = "", numbered: bool = True) -> "Markup":
        """Unless `numbered`, a mark that stands for a word is taken out like any other."""
        source = clean(source)
        if not (found := find_marks(source)):
            return cls(with_letters_spelt(source))
        taken = set(re.findall(r"\d+", with_letters_spelt(blanked(source))))
        stand_ins = unused_numbers(taken, first=2) if numbered else itertools.repeat("")
        plain, marks, position = "", [], 0
        for mark in found:
            plain += with_letters_spelt(source[position : mark.start])
            before, after = source[mark.start - 1 : mark.start], source[mark.end : mark.end + 1]
            stand_in = _stand_in(mark, before, after, stand_ins)
            leans_right = _leans_right(mark, plain, before, after)
            spaced = (False, False)
            if mark.kind in _WORD_KINDS and not stand_in:
                spaced = not before.isalnum(), not after.isalnum()
            elif not stand_in and (mark.kind != "tag" or (mark.alone and not numbered)):
                spaced = before == " ", after == " "
            marks.append(Mark(mark.text, len(plain), stand_in, leans_right, mark.kind, spaced))
            if stand_in == AMPERSAND and before == after == " ":
                stand_in = AND.get(language, AMPERSAND)
            filler, position = _in_place_of(mark, stand_in, plain, source)
            plain += filler
        return cls(plain + with_letters_spelt(source[position:]), tuple(marks))

    def hide(self, translation: str) -> str:
        """A translation of this source, as the model should learn it.

        An address is hidden even if the source lacks it, so that it never comes back elsewhere.
        """
        plain, position = "", 0
        for found, mark in self._matched(translation):
            if mark or found.kind == "address":
                plain += with_letters_spelt(translation[position : found.start])
                stand_in = mark.stand_in if mark else ""
                filler, position = _in_place_of(found, stand_in, plain, translation)
                plain += filler
        return plain + with_letters_spelt(translation[position:])

    def missing_from(self, translation: str) -> list[Mark]:
        present = Counter(mark for _, mark in self._matched(translation))
        missing = []
        for mark in self.marks:
            present[mark] -= 1
            missing += [mark] * (present[mark] < 0)
        return missing

    def _matched(self, translation: str) -> list[tuple[FoundMark, Mark | None]]:
        """Each mark of the translation with its own in the source. An address may be localised."""
        found = find_marks(translation, bare_tags=True)
        waiting: dict[str, deque[int]] = {}
        for number, mark in enumerate(self.marks):
            waiting.setdefault(mark.text, deque()).append(number)
        own = {each: same.popleft() for each in found if (same := waiting.get(each.text))}
        left = sorted(
            n for same in waiting.values() for n in same if self.marks[n].kind == "address"
        )
        localised = [each for each in found if each.kind == "address" and each not in own]
        own.update(zip(localised, left, strict=False))
        return [(each, self.marks[own[each]] if each in own else None) for each in found]


def _stand_in(mark: FoundMark, before: str, after: str, numbers: Iterator[str]) -> str:
    if mark.kind == "entity":
        return AMPERSAND if html.unescape(mark.text) == AMPERSAND else ""
    is_empty_tag = mark.kind == "weblate" or (mark.alone and mark.name and not _breaks(mark))
    stands_as_a_word = is_empty_tag and before in " (\"'" and after in " .,;:!?)\"'"
    return next(numbers) if mark.kind in _WORD_KINDS or stands_as_a_word else ""


def _leans_right(mark: FoundMark, plain: str, before: str, after: str) -> bool:
    if mark.kind == "tag":
        is_opening = not (mark.closes or mark.alone or _breaks(mark))
        return is_opening or (not mark.closes and after.isalnum())
    if mark.kind in ("emoji", "entity"):
        is_space = html.unescape(mark.text).isspace()
        return not is_space and (
            not plain or plain.isspace() or (after.isalnum() and not before.isalnum())
        )
    return after.isalnum()


def _breaks(mark: FoundMark) -> bool:
    return mark.name.lower() in _LINE_BREAK_TAGS


def _in_place_of(mark: FoundMark, stand_in: str, plain: str, text: str) -> tuple[str, int]:
    """What the plain text gets for the mark, and where in `text` it goes on."""
    before, after = plain[-1:], text[mark.end : mark.end + 1]
    if stand_in:
        left, right = (" " if neighbour.isdigit() else "" for neighbour in (before, after))
        return left + stand_in + right, mark.end
    is_tag = mark.kind == "tag"
    if not is_tag and after == " " and not before.strip():
        return "", mark.end + 1  # One space is left of the two round it.
    parts_words = not is_tag or mark.alone or _breaks(mark)
    return " " if parts_words and before.strip() and after.isalnum() else "", mark.end
