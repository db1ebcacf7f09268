"""The fast update on a CPU: gradients stay factored, and weights change in place.

It gives the weights that `PlainUpdate` gives, and a passive sample costs only the forward pass. No
PA rule is repeated here: with k = 1, its own `next_drift` runs on the factored gradients.
"""

import math
from collections.abc import Sequence

import keras
import tensorflow as tf

from nmt_keras_ol.backends.interface import SampleLoss
from nmt_keras_ol.backends.tensorflow import in_place, xla
from nmt_keras_ol.backends.tensorflow.factors import Combination, Term, Whole
from nmt_keras_ol.backends.tensorflow.tape import FactorTape
from nmt_keras_ol.optimizers import PPAS
from nmt_keras_ol.optimizers.base import PassiveAggressive, SampleOutcome

FEWEST_WEIGHTS_TO_COMPILE = 2**20  # A smaller model is a toy, and would not repay the seconds.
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
        if isinstance(optimizer, PassiveAggressive):
            is_known = optimizer.k == 1 and _stays_factored(optimizer, objective.variables[0])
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
        size = sum(math.prod(weight.shape) for weight in self._objective.variables)
        is_large = self._objective.is_recurrent and size >= FEWEST_WEIGHTS_TO_COMPILE
        tape = FactorTape(compiled=is_large and xla.is_available())
        with tape.recording():
            loss = self._objective.loss(*sample)
        if not isinstance(self._optimizer, PassiveAggressive):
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
        # Norms that the step is sure to need are computed once. A bound shows finiteness as well.
        exact = isinstance(self._optimizer, PPAS) or bool(self._optimizer.global_clipnorm)
        squares = [g.squared_norm() if exact else g.squared_norm_bound() for g in gradients]
        terms = [
            Term(1.0, g, s if exact else None) for g, s in zip(gradients, squares, strict=True)
        ]
        length = tf.sqrt(tf.add_n(squares))
        finite = tf.math.is_finite(loss + length)
        tf.cond(finite, lambda: self._apply(loss, terms, length), lambda: None)
        return finite

    def _apply(self, loss: tf.Tensor, terms: Sequence[Term], length: tf.Tensor) -> None:
        optimizer, weights = self._optimizer, self._objective.variables
        limit = optimizer.global_clipnorm
        shrink = limit / tf.maximum(length, limit) if limit else 1.0
        if isinstance(optimizer, PassiveAggressive):
            gradients = [Combination(w, (t,)) * shrink for w, t in zip(weights, terms, strict=True)]
            for drift in _first_drift(optimizer, gradients, loss):
                for factor, gradient, _ in drift.terms:
                    in_place.descend(drift.weight, gradient, -factor)
        else:
            for step, (_, gradient, _) in zip(self._steps, terms, strict=True):
                step(gradient.scaled(shrink) if limit else gradient)


def _first_drift(
    rule: PassiveAggressive, gradients: Sequence[Combination], loss: tf.Tensor
) -> list[Combination]:
    none = [Combination(gradient.weight) for gradient in gradients]
    return rule.next_drift(none, gradients, tf.cast(rule.learning_rate, tf.float32), loss)


def _stays_factored(rule: PassiveAggressive, weight: keras.Variable) -> bool:
    """Whether the rule only scales, adds and measures. It is traced to find out, and not run."""
    drift: list[Combination] = []

    def trace(gradient: tf.Tensor, loss: tf.Tensor) -> None:
        drift.extend(_first_drift(rule, [Combination(weight, (Term(1.0, Whole(gradient)),))], loss))

    specs = tf.TensorSpec(weight.shape), tf.TensorSpec(())
    try:
        tf.function(trace, autograph=False).get_concrete_function(*specs)
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return type(rule).learn is PassiveAggressive.learn and isinstance(drift[0], Combination)
