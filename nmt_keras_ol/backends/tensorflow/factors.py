"""The gradient of one weight, kept in the form that is cheapest to hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import tensorflow as tf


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
