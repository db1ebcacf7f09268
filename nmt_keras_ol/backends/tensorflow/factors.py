"""A weight's gradient in its cheapest form, and the sums of those on which a PA rule computes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import keras
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow import noise
from nmt_keras_ol.optimizers.base import normal_like, squared_norm

Scalar: TypeAlias = float | tf.Tensor


@dataclass(frozen=True)
class Whole:
    """An ordinary gradient, of the weight's own shape."""

    value: tf.Tensor

    def dense(self) -> tf.Tensor:
        return self.value

    def scaled(self, factor: tf.Tensor) -> "Whole":
        return Whole(self.value * factor)

    def squared_norm(self) -> tf.Tensor:
        return 2.0 * tf.nn.l2_loss(self.value)

    squared_norm_bound = squared_norm


@dataclass(frozen=True)
class Outer:
    """The gradient of a matrix, `left.T @ right`, with one row of each factor for each token."""

    left: tf.Tensor
    right: tf.Tensor

    def dense(self) -> tf.Tensor:
        product = tf.matmul(self.left, self.right, transpose_a=True)
        return tf.cast(product, tf.float32) if product.dtype == tf.bfloat16 else product

    def scaled(self, factor: tf.Tensor) -> "Outer":
        return Outer(self.left * factor, self.right)

    def squared_norm(self) -> tf.Tensor:
        # ‖LᵀR‖² = Σ (L Lᵀ) ∘ (R Rᵀ), which never forms the matrix.
        left, right = (tf.matmul(f, f, transpose_b=True) for f in (self.left, self.right))
        return tf.abs(tf.reduce_sum(left * right))

    def squared_norm_bound(self) -> tf.Tensor:
        """Much quicker than the norm, and enough to tell whether the gradient is finite."""
        return 4.0 * tf.nn.l2_loss(self.left) * tf.nn.l2_loss(self.right)


@dataclass(frozen=True)
class Rows:
    """The gradient of an embedding table: zero but for the rows `ids`, which are distinct."""

    ids: tf.Tensor
    values: tf.Tensor
    table_size: int

    @classmethod
    def merged(cls, ids: tf.Tensor, values: tf.Tensor, table_size: int) -> "Rows":
        """Sum the rows of repeated ids. Unmerged, they make every square and norm wrong."""
        distinct, places = tf.unique(ids)
        sums = tf.math.unsorted_segment_sum(values, places, tf.size(distinct))
        return cls(distinct, sums, table_size)

    def dense(self) -> tf.Tensor:
        return tf.math.unsorted_segment_sum(self.values, self.ids, self.table_size)

    def scaled(self, factor: tf.Tensor) -> "Rows":
        return Rows(self.ids, self.values * factor, self.table_size)

    def squared_norm(self) -> tf.Tensor:
        return 2.0 * tf.nn.l2_loss(self.values)

    squared_norm_bound = squared_norm


Gradient: TypeAlias = Whole | Outer | Rows


def total(parts: Sequence[Gradient]) -> Gradient:
    """The gradient of a weight with several uses, such as a table that is also the output layer."""
    if len(parts) == 1:
        return parts[0]
    looked_up = [part for part in parts if isinstance(part, Rows)]
    others = [part.dense() for part in parts if not isinstance(part, Rows)]
    if not looked_up:
        return Whole(tf.add_n(others))
    ids = tf.concat([tf.cast(part.ids, tf.int32) for part in looked_up], axis=0)
    values = tf.concat([part.values for part in looked_up], axis=0)
    if not others:
        return Rows.merged(ids, values, looked_up[0].table_size)
    return Whole(tf.tensor_scatter_nd_add(tf.add_n(others), ids[:, None], values))


class Term(NamedTuple):
    factor: Scalar
    gradient: Gradient
    square: tf.Tensor | None = None  # The gradient's squared norm, if that is known


@dataclass(frozen=True)
class Combination:
    """A sum of multiples of gradients, standing for a tensor of the weight's shape. Empty is 0.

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


@normal_like.register
def _normal_like(combination: Combination, generator: keras.random.SeedGenerator) -> tf.Tensor:
    return noise.normal(combination.shape, generator)
