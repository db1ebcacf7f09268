"""Post-editing effort: whether a word, once given or corrected, comes out right next time."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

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
