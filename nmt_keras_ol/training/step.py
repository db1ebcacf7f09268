"""One offline update, on one device or on many: its loss, its weights and their penalty."""

import math

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.backends.interface import IDS, Devices, Spec
from nmt_keras_ol.model.network import Network, network_of
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.optimizers.base import norm
from nmt_keras_ol.optimizers.gradient_rules import gradient_optimizer
from nmt_keras_ol.settings.training import UpdateSettings
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, shift_right

# Memory grows with source length times target length, so a batch of very long pairs is cut up.
_MOST_ATTENTION_CELLS = 60 * 60
_OPTIMIZER_KEYS = {"momentum", "nesterov_momentum", "rho", "beta_1", "beta_2", "amsgrad", "epsilon"}


def smoothed_cross_entropy(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    """The sum over real tokens, with `smoothing` of each label spread over the vocabulary."""
    if smoothing:
        size = logits.shape[-1]
        is_label = labels[..., None] == ops.arange(size, dtype=labels.dtype)
        targets = ops.where(is_label, 1.0 - smoothing + smoothing / size, smoothing / size)
        losses = ops.categorical_crossentropy(targets, logits, from_logits=True)
    else:
        losses = ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)
    return ops.sum(losses * ops.cast(labels != PAD, losses.dtype))


class TrainingStep:
    """One offline update. Called with its pairs, it gives their mean loss, or NaN if skipped.

    The pairs are cut into `accumulate_gradients` batches, and each batch among the devices. The
    update is the same however they are cut, apart from dropout, noise and batch normalisation.
    """

    def __init__(
        self,
        model: keras.Model,
        settings: UpdateSettings,
        devices: Devices | None = None,
    ) -> None:
        self._network = network_of(model)
        self._settings = settings
        self._devices = devices or Devices()
        self._weights = trained_weights(model, settings)
        self._penalty = WeightPenalty(self._network, settings)
        with self._devices.scope():
            options = settings.model_dump(include=_OPTIMIZER_KEYS)
            self.optimizer = gradient_optimizer(settings.optimizer, 0.0, **options)
            self.optimizer.build(self._weights)
        variables, weights = self._network.variables, self._weights
        trainable = set(map(id, model.trainable_variables))
        state = [variable for variable in variables if id(variable) not in trainable]
        signature = [IDS, IDS, IDS, Spec((), "float32")]
        self._differentiate = backend.compile(self._sum, signature, variables, state)
        self._condition = backend.compile(self._penalized_and_clipped, reads=weights)
        changed = [*weights, *self.optimizer.variables]
        self._apply = backend.compile(self._apply_on_each_device, writes=changed)

    def __call__(self, source_text: NDArray[np.int32], labels: NDArray[np.int32]) -> float:
        tokens, total = np.float32(np.count_nonzero(labels != PAD)), None
        cuts = math.ceil(source_text.shape[1] * labels.shape[1] / _MOST_ATTENTION_CELLS)
        batches = min(len(labels), cuts * self._settings.accumulate_gradients)
        for rows in np.array_split(np.arange(len(labels)), batches):
            source, target = self._filled(source_text[rows]), self._filled(labels[rows])
            sums = self._differentiate(source, shift_right(target), target, tokens)
            total = sums if total is None else keras.tree.map_structure(ops.add, total, sums)
        assert total is not None
        loss, gradients = total
        gradients, finite = self._condition(gradients)
        if not finite:  # One infinite gradient would make every weight NaN.
            return np.nan
        self._apply(gradients)
        return float(loss)

    def _filled(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """Without spare columns, and with rows of padding so that no device is left empty."""
        spare_rows = max(0, self._devices.count - len(ids))
        longest = np.count_nonzero(ids != PAD, axis=1).max()
        return np.pad(ids[:, :longest], [(0, spare_rows), (0, 0)])

    def _sum(
        self, source: Tensor, state_below: Tensor, labels: Tensor, tokens: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        network, settings, count = self._network, self._settings, self._devices.count

        def share_of(device: Tensor) -> tuple[Tensor, list[Tensor]]:
            x, below, y = (ids[device::count] for ids in (source, state_below, labels))

            def loss() -> Tensor:
                logits = network.read(x, below, training=True).logits
                return smoothed_cross_entropy(logits, y, settings.label_smoothing) / tokens

            return backend.differentiate(
                loss, self._weights, network.variables, True, settings.mixed_precision
            )

        return self._devices.sum_over(share_of)

    def _penalized_and_clipped(self, gradients: list[Tensor]) -> tuple[list[Tensor], Tensor]:
        settings = self._settings
        gradients = list(map(self._penalty.added_to, gradients, self._weights))
        length = norm(gradients)
        if limit := settings.clip_c:
            shrink = limit / ops.maximum(length, limit)
            gradients = [gradient * shrink for gradient in gradients]
        if limit := settings.clip_v:
            gradients = [ops.clip(gradient, -limit, limit) for gradient in gradients]
        return gradients, ops.isfinite(length)

    def _apply_on_each_device(self, gradients: list[Tensor]) -> None:
        self._devices.apply(self.optimizer, gradients, self._weights)


def trained_weights(model: keras.Model, settings: UpdateSettings) -> list[keras.Variable]:
    network, frozen = network_of(model), set[int]()
    if not settings.trainable_encoder:
        frozen.update(map(id, network.encoder_weights))
    if not settings.trainable_decoder:
        frozen.update(map(id, network.decoder_weights))
    return [weight for weight in model.trainable_variables if id(weight) not in frozen]


class WeightPenalty:
    """The L1 or L2 penalty. As in NMT-Keras, it is part of the loss that the optimizer lowers."""

    def __init__(self, network: Network, settings: UpdateSettings) -> None:
        self._settings = settings
        self._recurrent = set(map(id, network.recurrent_weights))

    def added_to(self, gradient: Tensor, weight: keras.Variable) -> Tensor:
        settings = self._settings
        is_recurrent = id(weight) in self._recurrent
        factor = settings.recurrent_weight_decay if is_recurrent else settings.weight_decay
        if factor and "L2" in settings.regularization_fn:
            gradient += 2 * factor * weight.value
        if factor and "L1" in settings.regularization_fn:
            gradient += factor * ops.sign(weight.value)
        return gradient
