"""The updates for any Keras optimizer: whole gradients, handed to the optimizer's own code."""

import keras
import tensorflow as tf

from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.optimizers.base import PassiveAggressive, SampleOutcome, dense


class PlainUpdate:
    """One ordinary tape, and so right for any layer. The fast updates must equal it."""

    def __init__(self, objective: Objective, optimizer: keras.optimizers.Optimizer) -> None:
        self._objective = objective
        self._optimizer = optimizer
        # A function of its own, so that the network is traced once however many steps there are.
        self._evaluate = tf.function(self._loss_and_gradients, autograph=False)

    def __call__(self, *sample: tf.Tensor) -> SampleOutcome:
        variables = self._objective.variables
        if isinstance(self._optimizer, PassiveAggressive):
            return self._optimizer.learn(lambda: self._evaluate(*sample), variables)
        loss, gradients = self._evaluate(*sample)
        finite = tf.math.is_finite(loss + tf.linalg.global_norm(gradients))
        tf.cond(finite, lambda: self._optimizer.apply(gradients, variables), lambda: None)
        return SampleOutcome(loss, tf.constant(True), finite)

    def _loss_and_gradients(self, *sample: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor | None]]:
        """A weight that the loss does not use has None, which an optimizer passes over."""
        variables = self._objective.variables
        with tf.GradientTape() as tape:
            loss = self._objective.loss(*sample)
        pairs = zip(tape.gradient(loss, variables), variables, strict=True)
        return loss, [None if gradient is None else dense(gradient, v) for gradient, v in pairs]


class FactoredUpdate(PlainUpdate):
    """For a recurrent network, where an ordinary tape writes each gradient at every time step."""

    def _loss_and_gradients(self, *sample: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor | None]]:
        loss, tape = self._objective.record(*sample)
        return loss, [g.dense() for g in tape.gradients(loss, self._objective.variables)]
