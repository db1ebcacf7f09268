"""The update for any Keras optimizer: whole gradients, handed to the optimizer's own code."""

import keras
from keras import ops

from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.optimizers.base import PassiveAggressive, SampleOutcome, norm


class PlainUpdate:
    """One update on a sample, written plainly. A backend's own update must equal it.

    `in_loop` is as in `Backend.differentiate`.
    """

    def __init__(
        self, objective: Objective, optimizer: keras.optimizers.Optimizer, in_loop: bool = False
    ) -> None:
        self._in_loop = in_loop
        self._objective = objective
        self._optimizer = optimizer
        self._evaluate = backend.traced_once(self._loss_and_gradients, objective.model_variables)

    def __call__(self, *sample: Tensor) -> SampleOutcome:
        optimizer, weights = self._optimizer, self._objective.variables
        if isinstance(optimizer, PassiveAggressive):
            return optimizer.learn(lambda: self._evaluate(*sample), weights)
        loss, gradients = self._evaluate(*sample)
        finite = ops.isfinite(loss + norm([g for g in gradients if g is not None]))
        changed = [*weights, *optimizer.variables]
        backend.only_if(finite, lambda: optimizer.apply(gradients, weights), changed)
        return SampleOutcome(loss, ops.convert_to_tensor(True), finite)

    def _loss_and_gradients(self, *sample: Tensor) -> tuple[Tensor, list[Tensor | None]]:
        objective = self._objective
        return backend.differentiate(
            lambda: objective.loss(*sample),
            objective.variables,
            objective.model_variables,
            self._in_loop,
        )
