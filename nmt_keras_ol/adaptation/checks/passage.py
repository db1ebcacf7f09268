"""A text as the check reads it."""

import functools
from dataclasses import dataclass

import regex

from nmt_keras_ol.markup.marks import find_marks, with_letters_spelt
from nmt_keras_ol.text.languages import base_language

MARK = "\ufffc"  # Stands for a placeholder or an address.
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*")
_WORD_KINDS = ("kept", "address", "placeholder", "weblate")
_LONGEST_QUOTED = 40  # Characters


@dataclass(frozen=True)
class Passage:
    """Its text has no tags, and its language no region."""

    text: str
    language: str

    @classmethod
    def of(cls, text: str, language: str) -> "Passage":
        parts, position = [], 0
        for mark in find_marks(text):
            stand_in = MARK if mark.kind in _WORD_KINDS else " "
            parts += [text[position : mark.start], stand_in]
            position = mark.end
        plain = with_letters_spelt("".join(parts) + text[position:])
        return cls(regex.sub(r"  +", " ", plain).strip(), base_language(language))

    @functools.cached_property
    def words(self) -> list[str]:
        words: list[str] = WORD.findall(self.text)
        return words

    @functools.cached_property
    def keys(self) -> list[str]:
        """Its words in lower case."""
        return [word.lower() for word in self.words]

    @functools.cached_property
    def size(self) -> int:
        """Its letters and digits: languages space and punctuate in their own ways."""
        return sum(map(len, self.words)) + self.text.count(MARK)


def quoted(text: str, from_the_end: bool = False) -> str:
    """Enough of it to find the place, on one line."""
    words = text.replace(MARK, "…").split()
    if len(text := " ".join(words)) <= _LONGEST_QUOTED:
        return f"“{text}”"
    if from_the_end:
        return f"“…{text[-_LONGEST_QUOTED:].split(' ', 1)[-1]}”"
    return f"“{text[:_LONGEST_QUOTED].rsplit(' ', 1)[0]}…”"
