"""Sums of multiples of gradients, on which a PA rule computes its step without any large tensor."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import keras
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow.factors import Gradient, Whole
from nmt_keras_ol.optimizers.base import squared_norm

Scalar: TypeAlias = float | tf.Tensor


class Term(NamedTuple):
    factor: Scalar
    gradient: Gradient
    square: tf.Tensor | None = None  # The gradient's squared norm, if that is known


@dataclass(frozen=True)
class Combination:
    """Stands for a tensor of the weight's shape. With no terms, that is zero.

    It can be added, subtracted, multiplied by a scalar and measured. Anything else is an error.
    """

    weight: keras.Variable
    terms: tuple[Term, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.weight.shape

    @property
    def dtype(self) -> str:
        return self.weight.dtype

    def __add__(self, other: "Combination | tf.Tensor") -> "Combination":
        if isinstance(other, Combination):
            return Combination(self.weight, self.terms + other.terms)
        tf.TensorShape(self.shape).assert_is_compatible_with(other.shape)
        return Combination(self.weight, (*self.terms, Term(1.0, Whole(other))))

    def __sub__(self, other: "Combination | tf.Tensor") -> "Combination":
        return self + other * -1.0

    def __mul__(self, factor: Scalar) -> "Combination":
        if not (isinstance(factor, int | float) or (tf.is_tensor(factor) and factor.shape == ())):
            raise TypeError("A combination can be multiplied only by a scalar")
        terms = (term._replace(factor=term.factor * factor) for term in self.terms)
        return Combination(self.weight, tuple(terms))

    __radd__, __rmul__ = __add__, __mul__


@squared_norm.register
def _squared_norm(combination: Combination) -> tf.Tensor:
    if len(combination.terms) == 1:
        [(factor, gradient, square)] = combination.terms
        return factor * factor * (gradient.squared_norm() if square is None else square)
    total = sum(term.factor * term.gradient.dense() for term in combination.terms)
    return 2.0 * tf.nn.l2_loss(tf.cast(total, tf.float32))
