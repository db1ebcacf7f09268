"""Which source words each target word attended to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Alignment:
    """The attention `(target words, source words)` of a pair. Each of its rows sums to 1."""

    source_words: list[str]
    target_words: list[str]
    attention: NDArray[np.float64]

    @classmethod
    def of_words(
        cls, source: Sequence[tuple[str, int]], target: Sequence[tuple[str, int]], by_token: NDArray
    ) -> "Alignment":
        """Pool the attention between tokens into words, each given with its number of tokens."""
        columns, rows = (
            np.repeat(np.eye(len(side)), np.array([count for _, count in side], int), axis=1)
            for side in (source, target)
        )
        pooled = rows @ by_token[: rows.shape[1], : columns.shape[1]] @ columns.T
        pooled /= np.maximum(pooled.sum(axis=1, keepdims=True), 1e-30)
        return cls([word for word, _ in source], [word for word, _ in target], pooled)

    @property
    def links(self) -> list[tuple[int, int]]:
        """`(source index, target index)`: each target word with the one it attended to most."""
        if not self.source_words:
            return []
        return [(int(row.argmax()), target) for target, row in enumerate(self.attention)]
