"""The update for any Keras optimizer: whole gradients, handed to the optimizer's own code."""

from collections.abc import Callable

import keras
from keras import ops

from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.optimizers.base import PassiveAggressive, SampleOutcome, norm
from nmt_keras_ol.optimizers.slots import row_clocks


class PlainUpdate:
    """A backend's own update must equal it. `in_loop` is as in `Backend.differentiate`."""

    def __init__(
        self, objective: Objective, optimizer: keras.optimizers.Optimizer, in_loop: bool = False
    ) -> None:
        self._objective = objective
        self._optimizer = optimizer
        self._in_loop = in_loop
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


def fastest_update(
    objective: Objective, optimizer: keras.optimizers.Optimizer
) -> Callable[..., SampleOutcome]:
    """After this, the optimizer's `variables` are all of its state."""
    if not optimizer.built:
        optimizer.build(objective.variables)
    row_clocks(optimizer, objective.tables)  # On every path, so that snapshots fit any machine.
    own = backend.own_update(objective, optimizer)
    return own or PlainUpdate(objective, optimizer, objective.is_recurrent)
