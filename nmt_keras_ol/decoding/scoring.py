"""Running a model over given translations, on any backend."""

import functools
from collections.abc import Callable, Sequence

import keras
import numpy as np

from nmt_keras_ol.backends.interface import IDS
from nmt_keras_ol.decoding.arrays import compiled, ops
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.chunking import groups_of_similar_length
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, pad, shift_right

BATCH_TOKENS = 2048  # A batch holds this many rows of logits.


def log_probabilities(logits: Tensor, labels: Tensor) -> Tensor:
    """`log p` of each row of `labels` `(rows, target)`, summed over its tokens and its EOS."""
    losses = ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)
    return -ops.sum(losses * ops.cast(labels != PAD, losses.dtype), axis=1)


class PairReader:
    """Applies `read(source_text, state_below, labels)` to pairs, in batches of similar length."""

    def __init__(
        self,
        read: Callable[[Tensor, Tensor, Tensor], Tensor],
        network: Network,
        multiple: int = 1,
        batch_tokens: int = BATCH_TOKENS,
    ) -> None:
        self._compiled = functools.cache(lambda: compiled(read, [IDS] * 3, network))
        # Outside Keras a call costs less than padding, and no pair then depends on another.
        self._batch_tokens, self._multiple = (
            (1, 1) if network.own_backend else (batch_tokens, multiple)
        )

    def __call__(
        self, sources: Sequence[list[int]], targets: Sequence[list[int]]
    ) -> list[np.ndarray]:
        """Each pair's row of the result, padded as its batch was."""
        rows: dict[int, np.ndarray] = {}
        lengths = [max(len(s), len(t)) for s, t in zip(sources, targets, strict=True)]
        for batch in groups_of_similar_length(lengths, self._batch_tokens):
            labels = pad([targets[index] for index in batch], self._multiple)
            source_text = pad([sources[index] for index in batch], self._multiple)
            result = self._compiled()(source_text, shift_right(labels), labels)
            rows.update(zip(batch, keras.ops.convert_to_numpy(result), strict=False))
        return [rows[index] for index in range(len(lengths))]
