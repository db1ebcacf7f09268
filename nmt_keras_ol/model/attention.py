"""Additive attention: `e[j] = v · tanh(W s + U A[j] + b)`, `z = Σ softmax(e)[j] A[j]`."""

from typing import Any, NamedTuple

import keras
from keras import ops

from nmt_keras_ol.model.layers import Projection, Shape, built, register
from nmt_keras_ol.model.products import Tensor, multiply


class Source(NamedTuple):
    """An encoded batch of sentences, with all that does not change from step to step."""

    annotations: Tensor  # (sentences, source, size)
    keys: Tensor  # (sentences, 1, source, units): U A + b
    penalty: Tensor  # (sentences, 1, source): 0 at a token, and very negative at padding


@register
class AdditiveAttention(keras.layers.Layer):
    def __init__(self, units: int, query_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.query_size = query_size

    def build(self, annotations_shape: Shape) -> None:
        self.key_projection = built(Projection(self.units), annotations_shape[-1])
        self.query_kernel = self.add_weight(shape=(self.query_size, self.units), name="query")
        self.energy_vector = self.add_weight(shape=(self.units,), name="energy")

    def prepare(self, annotations: Tensor, real: Tensor) -> Source:
        penalty = (ops.cast(real, annotations.dtype) - 1.0) * 1e9
        return Source(annotations, self.key_projection(annotations)[:, None], penalty[:, None])

    def attend(self, query: Tensor, source: Source, width: int) -> Tensor:
        """Queries `(sentences · width, size)` to contexts.

        A sentence's `width` hypotheses are adjacent rows, and share one copy of its source.
        """
        queries = ops.reshape(multiply(query, self.query_kernel), (-1, width, 1, self.units))
        energies = ops.sum(ops.tanh(source.keys + queries) * self.energy_vector, axis=-1)
        weights = ops.softmax(energies + source.penalty)
        context = ops.matmul(weights, source.annotations)
        return ops.reshape(context, (-1, source.annotations.shape[-1]))
