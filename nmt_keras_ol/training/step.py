"""One offline update on one batch."""

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from nmt_keras_ol.gradients.tape import FactorTape
from nmt_keras_ol.text.tokenizer import PAD, shift_right


def smoothed_cross_entropy(logits: tf.Tensor, labels: tf.Tensor, smoothing: float) -> tf.Tensor:
    """The mean over real tokens, with `smoothing` of each label spread over the vocabulary."""
    if smoothing:
        size = logits.shape[-1]
        targets = tf.one_hot(labels, size, 1.0 - smoothing + smoothing / size, smoothing / size)
        losses = tf.nn.softmax_cross_entropy_with_logits(targets, logits)
    else:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
    real = tf.cast(labels != PAD, losses.dtype)
    return tf.reduce_sum(losses * real) / tf.reduce_sum(real)


class TrainingStep:
    """Call with a padded batch; returns its loss, or NaN if the update had to be skipped."""

    def __init__(
        self, model: keras.Model, optimizer: keras.optimizers.Optimizer, label_smoothing: float
    ) -> None:
        self._model = model
        self._optimizer = optimizer
        self._label_smoothing = label_smoothing
        optimizer.build(model.trainable_variables)
        signature = [tf.TensorSpec((None, None), tf.int32)] * 3
        self.compiled = tf.function(self._update, input_signature=signature, autograph=False)

    def __call__(self, source_text: NDArray[np.int32], labels: NDArray[np.int32]) -> float:
        return float(self.compiled(source_text, shift_right(labels), labels))

    def _update(self, source: tf.Tensor, state_below: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        variables = self._model.trainable_variables
        tape = FactorTape()
        with tape.recording():
            logits = self._model([source, state_below], training=True)
            loss = smoothed_cross_entropy(logits, labels, self._label_smoothing)
        gradients = [gradient.dense() for gradient in tape.gradients(loss, variables)]

        def apply() -> tf.Tensor:
            self._optimizer.apply(gradients, variables)
            return loss

        # One infinite gradient would make every weight NaN.
        finite = tf.math.is_finite(tf.linalg.global_norm(gradients))
        return tf.cond(finite, apply, lambda: tf.constant(np.nan))
