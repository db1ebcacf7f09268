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


def best_joinings(parts: Sequence[list[Hypothesis]], n: int) -> list[Hypothesis]:
    """The `n` best ways to put a line together from its parts, whose scores add up."""
    best = parts[0] if parts else [Hypothesis("", 0.0, 0.0)]
    for options in parts[1:]:
        joined = (
            Hypothesis(
                f"{a.text} {b.text}", a.log_probability + b.log_probability, a.score + b.score
            )
            for a in best
            for b in options
        )
        best = heapq.nlargest(n, joined, key=lambda hypothesis: hypothesis.score)
    return best
