"""Cutting a line that is too long for a model into parts that fit."""

import re
from collections.abc import Callable

from rapidfuzz.distance import Levenshtein

# From the most natural place to cut to the least: sentence ends, clause ends, spaces.
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)\]]*\s+|[。！？]")
_WEAKER_BREAKS = (re.compile(r"[,;:]\s+|[，；、]"), re.compile(r"\s+"))


def cut_to_fit(line: str, fits: Callable[[str], bool]) -> list[str]:
    """The line itself if it fits; otherwise its sentences, halved until each part does."""
    if fits(line):
        return [line]
    ends = [match.end() for match in _SENTENCE_END.finditer(line)]
    sentences = (line[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [part for sentence in sentences for part in _halve(sentence.strip(), fits) if part]


def _halve(text: str, fits: Callable[[str], bool]) -> list[str]:
    if len(text) <= 1 or fits(text):
        return [text]
    middle = cut = len(text) // 2
    for pattern in _WEAKER_BREAKS:
        # Only the middle half is searched, so that each cut shrinks the text by a quarter.
        breaks = pattern.finditer(text, middle // 2, middle + middle // 2)
        if places := [match.end() for match in breaks]:
            cut = min(places, key=lambda place: abs(place - middle))
            break
    return _halve(text[:cut].strip(), fits) + _halve(text[cut:].strip(), fits)


def rest_after(typed: str, translation: str) -> str:
    """The part of `translation` that `typed` has not reached, when no search can tell."""
    if translation.startswith(typed):
        return translation[len(typed) :]
    words = translation.split(" ")
    cut = min(range(len(words) + 1), key=lambda n: Levenshtein.distance(typed, " ".join(words[:n])))
    return "".join(f" {word}" for word in words[cut:])[typed.endswith(" ") :]
