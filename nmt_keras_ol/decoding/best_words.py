"""The few likeliest next words of each hypothesis, out of a whole vocabulary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nmt_keras_ol.decoding.arrays import backend, ops
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.tokenizers.tokenizer import EOS

_LARGE_VOCABULARY = 8192


class Candidates(NamedTuple):
    ids: Tensor  # (rows, count), never EOS or a banned word
    log_probabilities: Tensor  # (rows, count)
    ending: Tensor  # (rows,), the log-probability of EOS


def best_words(logits: Tensor, count: int, banned: Sequence[int]) -> Candidates:
    choose = by_blocks if logits.shape[-1] >= _LARGE_VOCABULARY else by_sorting
    if isinstance(logits, np.ndarray):
        choose = by_maxima
    return choose(logits, min(count, logits.shape[-1]), [EOS, *banned])


def by_sorting(logits: Tensor, count: int, banned: Sequence[int]) -> Candidates:
    log_probabilities = ops.log_softmax(logits)
    scores, ids = ops.top_k(log_probabilities + _ban(banned, logits.shape[-1]), count)
    return Candidates(ids, scores, log_probabilities[:, EOS])


def by_blocks(logits: Tensor, count: int, banned: Sequence[int]) -> Candidates:
    """The same words, for one quick pass over the logits in place of a sort.

    The best `count` words lie in the `count` blocks with the highest maxima. A banned word can
    lend its maximum to a block, so one more block is taken for each that holds one.
    """
    size = logits.shape[-1]
    width = min(range(64, 161), key=lambda width: -size % width)
    padded = ops.pad(logits, [[0, 0], [0, -size % width]], constant_values=-np.inf)
    blocks = ops.reshape(padded if size % width else logits, (-1, -(-size // width), width))
    taken = min(count + len({word // width for word in banned}), blocks.shape[1])
    maxima, chosen = ops.top_k(ops.max(blocks, axis=2), taken)

    scores = ops.reshape(backend.take(blocks, chosen, 1, 1), (-1, taken * width))
    ids = ops.reshape(
        chosen[:, :, None] * width + ops.arange(width, dtype="int32"), (-1, taken * width)
    )
    allowed = scores + backend.take(_ban(banned, blocks.shape[1] * width), ids)
    best, places = ops.top_k(allowed, count)

    # `softmax` is several times as fast as `log_softmax`, and its largest value cannot underflow.
    likeliest = backend.take(ids, ops.top_k(scores, 1)[1][:, 0], 1, 1)
    normalizer = maxima[:, 0] - ops.log(backend.take(ops.softmax(logits), likeliest, 1, 1))
    best_ids = ops.minimum(backend.take(ids, places, 1, 1), size - 1)
    return Candidates(best_ids, best - normalizer[:, None], logits[:, EOS] - normalizer)


def by_maxima(logits: np.ndarray, count: int, banned: Sequence[int]) -> Candidates:
    """The same words, one after the other. In NumPy, a few passes cost less than any sort."""
    left, rows = ops.log_softmax(logits), np.arange(len(logits))
    ending = left[:, EOS].copy()
    left[:, banned] = -np.inf
    ids, scores = np.empty((len(rows), count), np.int32), np.empty((len(rows), count), np.float32)
    for place in range(count):
        ids[:, place] = best = left.argmax(axis=1)
        scores[:, place] = left[rows, best]
        left[rows, best] = -np.inf
    return Candidates(ids, scores, ending)


def _ban(banned: Sequence[int], size: int) -> Tensor:
    return ops.array(np.where(np.isin(np.arange(size), banned), -np.inf, 0.0), "float32")
