"""A translator's effort: corrections that have to be made again, and keystrokes with completion."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from nmt_keras_ol.text.dictionary import stop_words

_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True)
class Effort:
    """Recall and corrections of words. A share is from 0 to 100, or `None` with no cases."""

    r0: float | None  # Recall of content words in the first segment that has them
    r1: float | None  # The same in the second (Simianer et al. 2019)
    corrections: int  # Content words of a post-edit that its hypothesis lacked
    repeated_corrections: int  # Those that an earlier segment had needed too
    repeated_share: float | None  # Of the times that a corrected word came back


def measure_effort(hypotheses: Sequence[str], post_edits: Sequence[str], language: str) -> Effort:
    """A content word has two letters or more and is no stop word. Each segment counts it once."""
    seen: Counter[str] = Counter()
    needed: Counter[int] = Counter()
    recalled: Counter[int] = Counter()
    corrected: set[str] = set()
    corrections = repeated = returns = 0
    for hypothesis, post_edit in zip(hypotheses, post_edits, strict=True):
        wanted = set(_WORD.findall(post_edit.lower())) - stop_words(language)
        missing = wanted - set(_WORD.findall(hypothesis.lower()))
        needed.update(seen[word] for word in wanted)
        recalled.update(seen[word] for word in wanted - missing)
        corrections += len(missing)
        repeated += len(missing & corrected)
        returns += len(wanted & corrected)
        seen.update(wanted)
        corrected |= missing
    r0, r1 = (_share(recalled[earlier], needed[earlier]) for earlier in (0, 1))
    return Effort(r0, r1, corrections, repeated, _share(repeated, returns))


def _share(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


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
