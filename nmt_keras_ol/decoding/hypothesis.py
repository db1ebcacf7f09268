"""A translation with its scores."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Hypothesis:
    """A translation. `score` is its log-probability after the length and coverage terms."""

    text: str
    log_probability: float
    score: float


def distinct(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """The first of each text."""
    by_text: dict[str, Hypothesis] = {}
    for hypothesis in hypotheses:
        by_text.setdefault(hypothesis.text, hypothesis)
    return list(by_text.values())


def certain(text: str) -> Hypothesis:
    """Text that no search had to find."""
    return Hypothesis(text, 0.0, 0.0)


def best_joinings(parts: Sequence[Sequence[Hypothesis]], n: int) -> list[Hypothesis]:
    """`n` ways to put a text together: from the first of each part, and then by their scores."""
    best = [certain("")]
    for options in parts:
        first, *others = (
            Hypothesis(a.text + b.text, a.log_probability + b.log_probability, a.score + b.score)
            for a in best
            for b in options
        )
        best = [first, *heapq.nlargest(n - 1, others, key=lambda hypothesis: hypothesis.score)]
    return best
