"""Spaces and invisible characters, on the way into a model, out of it, and in a look-up."""

import re
import unicodedata

import regex

# Soft hyphens, zero-width spaces and marks of direction. The two joiners are part of the spelling
# in Persian, Indic scripts and emoji, so they go only from alphabets that never use them.
_ALPHABET = r"[\p{Latin}\p{Greek}\p{Cyrillic}]"
_INVISIBLE = regex.compile(
    r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
    rf"|(?<={_ALPHABET})[\u200c\u200d]+|(?<!\S)[\u200c\u200d]+(?={_ALPHABET})"
)
_APOSTROPHES = re.compile("[’‘ʼ`´′＇]")


def gap_after(sentence: str) -> str:
    """What parts it from the next. Chinese and Japanese punctuation brings its own space."""
    return "" if sentence.endswith(tuple("。！？，；：、」』）")) else " "


def spaced_like(source: str, translation: str) -> str:
    """Programs join strings and segments by their outer spaces and line breaks."""
    before = source[: len(source) - len(source.lstrip())]
    return before + translation.strip() + source[len(source.rstrip()) :]


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def folded(text: str) -> str:
    """The same whatever its capitals, its spaces and its kind of apostrophe."""
    text = unicodedata.normalize("NFC", text.casefold())
    return " ".join(_APOSTROPHES.sub("'", text).split())
