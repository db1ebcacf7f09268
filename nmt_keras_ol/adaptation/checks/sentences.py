"""Pairing the sentences of a text with those of its translation, after Gale and Church (1993)."""

import itertools
import math

from nmt_keras_ol.adaptation.checks.passage import Passage
from nmt_keras_ol.adaptation.checks.vocabulary import are_known, length_ratio

_BEADS = {(1, 1): 0.0, (2, 1): 2.0, (1, 2): 2.0, (3, 1): 4.0, (1, 3): 4.0, (2, 2): 4.0, (4, 1): 6.0}
_WIDTH = 8  # Paths that are kept after each sentence of the source
_ANCHOR = 0.7  # What a word that both sides have takes off a pairing's cost

Pairs = list[tuple[Passage, Passage]]


def paired(source: Passage, target: Passage) -> Pairs:
    """In order, and with all of both texts.

    A sentence that has no translation goes with a neighbour, and makes that pair lopsided.
    """
    if not are_known(source.language, target.language):
        return [(source, target)]
    ours, theirs = source.sentences, target.sentences
    ratio = length_ratio(source.language, target.language)
    if min(len(ours), len(theirs)) < 2:
        return [(source, target)]
    # For each count of source sentences: by the count of target sentences, cost and last bead
    paths: list[dict[int, tuple[float, tuple[int, int]]]] = [{} for _ in range(len(ours) + 1)]
    paths[0][0] = 0.0, (0, 0)
    for i, row in enumerate(paths[:-1]):
        for j, ((n, m), penalty) in itertools.product(
            sorted(row, key=row.__getitem__)[:_WIDTH], _BEADS.items()
        ):
            if i + n <= len(ours) and j + m <= len(theirs):
                cost = row[j][0] + penalty + _cost(ours[i : i + n], theirs[j : j + m], ratio)
                if cost < paths[i + n].get(j + m, (math.inf,))[0]:
                    paths[i + n][j + m] = cost, (n, m)
    i, j, pairs = len(ours), len(theirs), []
    if j not in paths[i]:
        return [(source, target)]
    while i:
        n, m = paths[i][j][1]
        pairs.append((Passage.joined(ours[i - n : i]), Passage.joined(theirs[j - m : j])))
        i, j = i - n, j - m
    return pairs[::-1]


def _cost(ours: list[Passage], theirs: list[Passage], ratio: float) -> float:
    expected, size = ratio * sum(each.size for each in ours), sum(each.size for each in theirs)
    stems = [set().union(*(each.stems for each in side)) for side in (ours, theirs)]
    return abs(size - expected) / math.sqrt(expected + 10) - _ANCHOR * len(stems[0] & stems[1])
