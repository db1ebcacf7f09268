"""The training corpus as ids, served in batches of similar length."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.text.codec import Codec
from nmt_keras_ol.text.tokenizers.tokenizer import pad


class _PackedIds:
    """Rows of ids laid end to end, at four bytes a token."""

    def __init__(self) -> None:
        self._ids = array("i")
        self._starts = array("q", [0])

    def append(self, row: Sequence[int]) -> None:
        self._ids.extend(row)
        self._starts.append(len(self._ids))

    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self._starts)

    def padded(self, rows: Iterable[int]) -> NDArray[np.int32]:
        return pad([self._ids[self._starts[row] : self._starts[row + 1]] for row in rows])


class TrainingPairs:
    """The pairs that can be learned from. `blank` and `too_long` count those left out."""

    def __init__(self, pairs: Iterable[tuple[str, str]], codec: Codec) -> None:
        self._sources, self._targets = _PackedIds(), _PackedIds()
        self.blank = self.too_long = self._count = 0
        for source, target in pairs:
            source_ids, target_ids = codec.encode_source(source), codec.encode_target(target)
            if not (source.strip() and target.strip()):
                self.blank += 1
            elif not (codec.source_fits(source_ids) and codec.target_fits(target_ids)):
                self.too_long += 1
            else:
                self._sources.append(source_ids)
                self._targets.append(target_ids)
                self._count += 1

    def __len__(self) -> int:
        return self._count

    def plan(self, batch_size: int, pool: int, seed: int, epoch: int) -> list[NDArray[np.int64]]:
        """The rows of each batch of one epoch. The same arguments always give the same plan.

        Pairs are sorted by length within `pool` batches at a time, so that there is little
        padding, and yet the batches differ from one epoch to the next.
        """
        random = np.random.default_rng([seed, epoch])
        order = random.permutation(len(self))
        pools = np.arange(len(self)) // (batch_size * pool)
        keys = (self._sources.lengths()[order], self._targets.lengths()[order], pools)
        batches = np.split(order[np.lexsort(keys)], range(batch_size, len(self), batch_size))
        return [batches[index] for index in random.permutation(len(batches))]

    def batch(self, rows: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Padded `(source_text, labels)`."""
        return self._sources.padded(rows), self._targets.padded(rows)
