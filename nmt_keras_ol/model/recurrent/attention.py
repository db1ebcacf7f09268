"""How much each annotation `A[j]` matters to a decoder state `s`."""

from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.layers import Projection, Shape, built, register
from nmt_keras_ol.model.products import Tensor, multiply


@register
class Attention(keras.layers.Layer):
    """`softmax(e)` over the real tokens, where `e[j]` depends on the mode:

    add:         v · tanh(W s + U A[j] + b)
    dot:         W s · (U A[j] + b)
    scaled-dot:  the same, divided by √units
    """

    def __init__(self, mode: str, units: int, query_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mode = mode
        self.units = units
        self.query_size = query_size

    def build(self, annotations_shape: Shape) -> None:
        self.key_projection = built(Projection(self.units), annotations_shape[-1])
        self.query_kernel = self.add_weight(shape=(self.query_size, self.units), name="query")
        if self.mode == "add":
            self.energy_vector = self.add_weight(shape=(self.units,), name="energy")

    def prepare(self, annotations: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Keys `(sentences, 1, source, units)`, and a penalty that only padding bears."""
        keys = self.key_projection(annotations)
        if self.mode == "scaled-dot":
            keys = keys * self.units**-0.5
        return keys[:, None], (ops.cast(real, keys.dtype)[:, None] - 1.0) * 1e9

    def weigh(self, query: Tensor, keys: Tensor, penalty: Tensor, width: int) -> Tensor:
        """Queries `(sentences · width, size)` to weights `(sentences, width, source)`.

        A sentence's `width` hypotheses are adjacent rows, and share one copy of its keys.
        """
        queries = ops.reshape(multiply(query, self.query_kernel), (-1, width, 1, self.units))
        if self.mode == "add":
            terms = ops.tanh(keys + queries) * self.energy_vector
        else:
            terms = keys * queries
        return ops.softmax(ops.sum(terms, axis=-1) + penalty)
