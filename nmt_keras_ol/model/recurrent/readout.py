"""The readout: `R(Dense(t))`, where `t = tanh(R(W1 s) + R(W2 z) + R(W3 u))`."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.layers import Projection, Shape, built, register
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.recurrent.regularizer import Regularizer


@register
class Readout(keras.layers.Layer):
    """State, context and previous word to the vector from which the logits are taken.

    Args:
        units: The size at which the three are summed.
        deep_output: `(activation, size)` of each layer after that sum.
        regularizer: The arguments of each `Regularizer`.
    """

    def __init__(
        self,
        units: int,
        deep_output: Sequence[tuple[str, int]],
        regularizer: dict[str, Any],
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.sizes = [units, *(size for _, size in deep_output)]
        self.skips = [Projection(units) for _ in ("state", "context", "word")]
        self.skip_regularizers = [Regularizer(**regularizer) for _ in self.skips]
        self.deep_layers = [Projection(size, activation) for activation, size in deep_output]
        self.deep_regularizers = [Regularizer(**regularizer) for _ in deep_output]

    def build(self, inputs_shape: Sequence[Shape]) -> None:
        input_sizes = [*(shape[-1] for shape in inputs_shape), *self.sizes[:-1]]
        layers = [*self.skips, *self.deep_layers]
        regularizers = [*self.skip_regularizers, *self.deep_regularizers]
        for layer, regularizer, size in zip(layers, regularizers, input_sizes, strict=True):
            built(layer, size)
            built(regularizer, layer.units)

    def call(self, inputs: Sequence[Tensor], training: bool = False) -> Tensor:
        from_state, from_context, from_word = (
            regularize(skip(x), training=training)
            for x, skip, regularize in zip(inputs, self.skips, self.skip_regularizers, strict=True)
        )
        vectors = ops.tanh(from_state + from_context + from_word)
        for layer, regularize in zip(self.deep_layers, self.deep_regularizers, strict=True):
            vectors = regularize(layer(vectors), training=training)
        return vectors
