"""Text as the words and signs that terms are made of."""

from typing import NamedTuple

import regex

from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.text.dictionary import stop_words

# Scripts that put no space between words are taken a character at a time.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# A hyphen parts words, as a space does. Not so after a prefix as in "e-mail", or a dot in a name.
_LETTERS = rf"[\w--{_UNSPACED}]"
_WORD = regex.compile(
    rf"(?V1){_UNSPACED}\p{{M}}*|(?:{_LETTERS}-)?{_LETTERS}+(?:\.{_LETTERS}+)*|[^\s\-‐‑]"
)
_LONGEST_FUNCTION_WORD = 3
# They are among the English stop words.
_SHORT_AND_TELLING = {"big", "end", "low", "net", "new", "old", "run", "set", "sub", "top", "use"}

Key = tuple[str, ...]


class Word(NamedTuple):
    key: str  # In lower case, with one kind of apostrophe.
    start: int
    end: int

    @property
    def has_letters(self) -> bool:
        return any(map(str.isalpha, self.key))


def words_of(text: str) -> list[Word]:
    return [Word(_folded(found[0]), *found.span()) for found in _WORD.finditer(text)]


def key_of(text: str) -> Key:
    return tuple(_WORD.findall(_folded(text)))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def without_marks(text: str) -> str:
    """Of the same length, with spaces for its tags, placeholders and addresses."""
    return blanked(text).replace("\0", " ")


def _folded(text: str) -> str:
    return text.replace("İ", "i").lower().replace("’", "'")


def is_function_word(word: str, language: str) -> bool:
    is_short = len(word) <= _LONGEST_FUNCTION_WORD and word not in _SHORT_AND_TELLING
    return is_short and word in stop_words(language)
