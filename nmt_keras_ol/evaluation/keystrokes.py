"""The effort of a translator who corrects from left to right, and takes each new completion."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix


class Strokes(NamedTuple):
    keys: int
    words: int  # In which a key was struck.
    moves: int  # Of the caret to the next mistake, and one to confirm.


def type_out(reference: str, hypothesis: str, complete: Callable[[str], str]) -> Strokes:
    """At the first wrong character, the right one is typed. One key also cuts off a surplus."""
    keys, moves, caret, words = 0, 1, 0, set()
    while hypothesis != reference:
        place = Prefix.similarity(hypothesis, reference)
        keys, moves, caret = keys + 1, moves + (place > caret), place + 1
        words.add(reference.count(" ", 0, place))
        hypothesis = complete(reference[:caret]) if place < len(reference) else reference
    return Strokes(keys, len(words), moves)


def stroke_ratios(strokes: Sequence[Strokes], references: Sequence[str]) -> dict[str, float]:
    """Per 100 characters of the references, or for `wsr`, per 100 words."""
    keys, words, moves = map(sum, zip(*strokes, strict=True))
    characters = sum(map(len, references))
    return {
        "ksr": 100 * keys / characters,
        "wsr": 100 * words / sum(text.count(" ") + 1 for text in references),
        "ksmr": 100 * (keys + moves) / characters,
        "keystrokes": keys,
    }
