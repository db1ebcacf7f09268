"""One offline update, on one device or on many."""

import math

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from nmt_keras_ol.gradients.tape import FactorTape
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.optimizers.gradient_rules import gradient_optimizer
from nmt_keras_ol.settings.training import UpdateSettings
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, shift_right
from nmt_keras_ol.training.penalty import WeightPenalty, trained_weights

# Memory grows with source length times target length, so a batch of very long pairs is cut up.
_MOST_ATTENTION_CELLS = 60 * 60
_OPTIMIZER_KEYS = {"momentum", "nesterov_momentum", "rho", "beta_1", "beta_2", "amsgrad", "epsilon"}


def smoothed_cross_entropy(logits: tf.Tensor, labels: tf.Tensor, smoothing: float) -> tf.Tensor:
    """The sum over real tokens, with `smoothing` of each label spread over the vocabulary."""
    if smoothing:
        size = logits.shape[-1]
        targets = tf.one_hot(labels, size, 1.0 - smoothing + smoothing / size, smoothing / size)
        losses = tf.nn.softmax_cross_entropy_with_logits(targets, logits)
    else:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
    return tf.reduce_sum(losses * tf.cast(labels != PAD, losses.dtype))


class TrainingStep:
    """Call with all pairs of one update; returns their mean loss, or NaN if it was skipped.

    The pairs are cut into `accumulate_gradients` batches, and each batch among the devices. The
    update is the same however they are cut, apart from dropout, noise and batch normalisation.
    """

    def __init__(
        self,
        model: keras.Model,
        settings: UpdateSettings,
        strategy: tf.distribute.Strategy | None = None,
    ) -> None:
        self._network = network_of(model)
        self._settings = settings
        self._strategy = strategy or tf.distribute.get_strategy()
        self._replicas = self._strategy.num_replicas_in_sync
        self._weights = trained_weights(model, settings)
        self._penalty = WeightPenalty(self._network, settings)
        with self._strategy.scope():
            options = settings.model_dump(include=_OPTIMIZER_KEYS)
            self.optimizer = gradient_optimizer(settings.optimizer, 0.0, **options)
            self.optimizer.build(self._weights)
        signature = [*[tf.TensorSpec((None, None), tf.int32)] * 3, tf.TensorSpec((), tf.float32)]
        self._differentiate = tf.function(self._sum, input_signature=signature, autograph=False)
        self._condition = tf.function(self._penalized_and_clipped, autograph=False)
        self._apply = tf.function(self._apply_on_each_replica, autograph=False)

    def __call__(self, source_text: NDArray[np.int32], labels: NDArray[np.int32]) -> float:
        tokens, total = np.float32(np.count_nonzero(labels != PAD)), None
        cuts = math.ceil(source_text.shape[1] * labels.shape[1] / _MOST_ATTENTION_CELLS)
        batches = min(len(labels), cuts * self._settings.accumulate_gradients)
        for rows in np.array_split(np.arange(len(labels)), batches):
            source, target = self._filled(source_text[rows]), self._filled(labels[rows])
            sums = self._differentiate(source, shift_right(target), target, tokens)
            total = sums if total is None else tf.nest.map_structure(tf.add, total, sums)
        assert total is not None
        loss, gradients = total
        gradients, finite = self._condition(gradients)
        if not finite:  # One infinite gradient would make every weight NaN.
            return np.nan
        self._apply(gradients)
        return float(loss)

    def _filled(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """Without spare columns, and with rows of padding so that no device is left empty."""
        spare_rows = max(0, self._replicas - len(ids))
        longest = np.count_nonzero(ids != PAD, axis=1).max()
        return np.pad(ids[:, :longest], [(0, spare_rows), (0, 0)])

    def _sum(
        self, source: tf.Tensor, state_below: tf.Tensor, labels: tf.Tensor, tokens: tf.Tensor
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        def on_one_replica() -> tuple[tf.Tensor, list[tf.Tensor]]:
            replica = tf.distribute.get_replica_context()
            first = replica.replica_id_in_sync_group
            x, below, y = (ids[first :: self._replicas] for ids in (source, state_below, labels))
            tape = FactorTape(self._settings.mixed_precision)
            with tape.recording():
                logits = self._network.read(x, below, training=True).logits
                loss = smoothed_cross_entropy(logits, y, self._settings.label_smoothing) / tokens
            gradients = [gradient.dense() for gradient in tape.gradients(loss, self._weights)]
            return replica.all_reduce("SUM", (loss, gradients))

        return self._strategy.experimental_local_results(self._strategy.run(on_one_replica))[0]

    def _penalized_and_clipped(
        self, gradients: list[tf.Tensor]
    ) -> tuple[list[tf.Tensor], tf.Tensor]:
        settings = self._settings
        gradients = list(map(self._penalty.added_to, gradients, self._weights))
        norm = tf.linalg.global_norm(gradients)
        if settings.clip_c:
            gradients = tf.clip_by_global_norm(gradients, settings.clip_c, norm)[0]
        if settings.clip_v:
            gradients = [tf.clip_by_value(g, -settings.clip_v, settings.clip_v) for g in gradients]
        return gradients, tf.math.is_finite(norm)

    def _apply_on_each_replica(self, gradients: list[tf.Tensor]) -> None:
        def apply() -> None:
            # Keras sums over the replicas, and each of them has the whole gradient already.
            shares = [g / self._replicas for g in gradients] if self._replicas > 1 else gradients
            self.optimizer.apply(shares, self._weights)

        self._strategy.run(apply)
