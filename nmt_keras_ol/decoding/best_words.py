"""The few likeliest next words of each hypothesis, out of a whole vocabulary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from nmt_keras_ol.text.tokenizers.tokenizer import EOS

_LARGE_VOCABULARY = 8192


class Candidates(NamedTuple):
    ids: tf.Tensor  # (rows, count), never EOS or a banned word
    log_probabilities: tf.Tensor  # (rows, count)
    ending: tf.Tensor  # (rows,), the log-probability of EOS


def best_words(logits: tf.Tensor, count: int, banned: Sequence[int]) -> Candidates:
    choose = by_blocks if logits.shape[-1] >= _LARGE_VOCABULARY else by_sorting
    return choose(logits, min(count, logits.shape[-1]), [EOS, *banned])


def by_sorting(logits: tf.Tensor, count: int, banned: Sequence[int]) -> Candidates:
    log_probabilities = tf.nn.log_softmax(logits)
    scores, ids = tf.math.top_k(log_probabilities + _ban(banned, logits.shape[-1]), count)
    return Candidates(ids, scores, log_probabilities[:, EOS])


def by_blocks(logits: tf.Tensor, count: int, banned: Sequence[int]) -> Candidates:
    """The same words, for one quick pass over the logits in place of a sort.

    The best `count` words lie in the `count` blocks with the highest maxima. A banned word can
    lend its maximum to a block, so one more block is taken for each that holds one.
    """
    size = logits.shape[-1]
    width = min(range(64, 161), key=lambda width: -size % width)
    padded = tf.pad(logits, [[0, 0], [0, -size % width]], constant_values=-np.inf)
    blocks = tf.reshape(padded if size % width else logits, (-1, -(-size // width), width))
    taken = min(count + len({word // width for word in banned}), blocks.shape[1])
    maxima, chosen = tf.math.top_k(tf.reduce_max(blocks, axis=2), taken)

    scores = tf.reshape(tf.gather(blocks, chosen, batch_dims=1), (-1, taken * width))
    ids = tf.reshape(chosen[:, :, None] * width + tf.range(width), (-1, taken * width))
    allowed = scores + tf.gather(_ban(banned, blocks.shape[1] * width), ids)
    best, places = tf.math.top_k(allowed, count)

    # `softmax` is several times as fast as `log_softmax`, and its largest value cannot underflow.
    likeliest = tf.gather(ids, tf.argmax(scores, axis=1), batch_dims=1)
    normalizer = maxima[:, 0] - tf.math.log(
        tf.gather(tf.nn.softmax(logits), likeliest, batch_dims=1)
    )
    best_ids = tf.minimum(tf.gather(ids, places, batch_dims=1), size - 1)
    return Candidates(best_ids, best - normalizer[:, None], logits[:, EOS] - normalizer)


def _ban(banned: Sequence[int], size: int) -> tf.Tensor:
    return tf.constant(np.where(np.isin(np.arange(size), banned), -np.inf, 0.0), tf.float32)
