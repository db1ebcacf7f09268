"""The log-probability that a model gives to a translation."""

import tensorflow as tf

from nmt_keras_ol.text.tokenizer import PAD


def log_probabilities(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """`log p` of each row of `labels` `(rows, target)`, summed over its tokens and its EOS."""
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
    return -tf.reduce_sum(losses * tf.cast(labels != PAD, losses.dtype), axis=1)
