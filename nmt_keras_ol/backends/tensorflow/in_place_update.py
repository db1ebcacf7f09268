"""The fast update on a CPU: gradients stay factored, and weights change in place.

It gives the weights that `PlainUpdate` gives. A passive sample costs only the forward pass, and
with k = 1 a PA rule is a gradient step of a known size, so θt is never copied.
"""

from collections.abc import Sequence

import keras
import tensorflow as tf

from nmt_keras_ol.backends.interface import SampleLoss
from nmt_keras_ol.backends.tensorflow import in_place
from nmt_keras_ol.backends.tensorflow.factors import Gradient, Whole
from nmt_keras_ol.backends.tensorflow.tape import FactorTape
from nmt_keras_ol.optimizers import PAR, PAS, PPAS, SoftPPAS
from nmt_keras_ol.optimizers.base import SampleOutcome

_PA_RULES = (PAS, PPAS, PAR, SoftPPAS)
_OPTIONS_LEFT_TO_KERAS = (
    "amsgrad",
    "clipnorm",
    "clipvalue",
    "gradient_accumulation_steps",
    "loss_scale_factor",
    "use_ema",
    "weight_decay",
)


class InPlaceUpdate:
    def __init__(self, objective: SampleLoss, optimizer: keras.optimizers.Optimizer) -> None:
        self._objective = objective
        self._optimizer = optimizer
        self._steps = in_place.steps_of(optimizer, objective.variables, objective.tables) or []

    @staticmethod
    def suits(objective: SampleLoss, optimizer: keras.optimizers.Optimizer) -> bool:
        if type(optimizer) in _PA_RULES:  # Not a subclass, which may have changed the rule.
            is_known = optimizer.k == 1
        else:
            is_known = bool(in_place.steps_of(optimizer, objective.variables, objective.tables))
        return (
            is_known
            and not any(getattr(optimizer, option, None) for option in _OPTIONS_LEFT_TO_KERAS)
            and all(v.dtype == "float32" and v.constraint is None for v in objective.variables)
            and not any(v.overwrite_with_gradient for v in objective.variables)
            and not tf.config.list_logical_devices("GPU")
        )

    def __call__(self, *sample: tf.Tensor) -> SampleOutcome:
        tape = FactorTape()
        with tape.recording():
            loss = self._objective.loss(*sample)
        if not isinstance(self._optimizer, _PA_RULES):
            finite = self._step(loss, tape)
            self._optimizer.iterations.assign_add(tf.cast(finite, tf.int64))
            return SampleOutcome(loss, tf.constant(True), finite)
        active = self._optimizer.is_active(loss)
        finite = tf.cond(active, lambda: self._step(loss, tape), lambda: tf.math.is_finite(loss))
        self._optimizer.iterations.assign_add(1)
        return SampleOutcome(loss, active, finite)

    def _step(self, loss: tf.Tensor, tape: FactorTape) -> tf.Tensor:
        """Update unless the gradient is not finite; return whether it is."""
        gradients = tape.gradients(loss, self._objective.variables)
        is_scaled = isinstance(self._optimizer, PPAS) or self._optimizer.global_clipnorm
        squares = [g.squared_norm() if is_scaled else g.squared_norm_bound() for g in gradients]
        norms = tf.sqrt(tf.stack(squares))
        finite = tf.math.is_finite(loss + tf.norm(norms))
        tf.cond(finite, lambda: self._apply(gradients, norms), lambda: None)
        return finite

    def _apply(self, gradients: Sequence[Gradient], norms: tf.Tensor) -> None:
        optimizer, weights = self._optimizer, self._objective.variables
        if limit := optimizer.global_clipnorm:
            shrink = limit / tf.maximum(tf.norm(norms), limit)
            gradients, norms = [g.scaled(shrink) for g in gradients], norms * shrink
        if isinstance(optimizer, _PA_RULES):
            rates = tf.unstack(_first_step_rates(optimizer, norms))
            for weight, gradient, rate in zip(weights, gradients, rates, strict=True):
                in_place.descend(weight, gradient, rate)
                if isinstance(optimizer, PAR) and optimizer.noise:
                    noise = Whole(optimizer.standard_noise(weight))
                    in_place.descend(weight, noise, rate * (optimizer.c * optimizer.noise))
        else:
            for step, gradient in zip(self._steps, gradients, strict=True):
                step(gradient)


def _first_step_rates(rule: PAS | PPAS | PAR, norms: tf.Tensor) -> tf.Tensor:
    """At θ = θt, each weight moves against its gradient at this rate."""
    rates = tf.cast(rule.learning_rate, tf.float32) * tf.ones_like(norms)
    if isinstance(rule, PAR):
        return rates
    if isinstance(rule, PAS):
        return rates * rule.c
    lengths = rates * (norms if rule.projection == "per_tensor" else tf.norm(norms))
    return rates * rule.stretch(lengths)
