"""What stands between any two layers of the recurrent model."""

from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.layers import Shape, built, register
from nmt_keras_ol.model.products import Tensor


@register
class Regularizer(keras.layers.Layer):
    """NMT-Keras's `R`: Gaussian noise, "layer" or "batch" normalisation, dropout. All optional."""

    def __init__(
        self, noise: float, normalization: str | None, dropout: float, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.noise = keras.layers.GaussianNoise(noise) if noise else None
        self.normalization = normalization
        self.dropout = keras.layers.Dropout(dropout) if dropout else None

    def build(self, input_shape: Shape) -> None:
        # Keras's normalisation layers are tied to one rank, and search and training use two.
        if self.normalization == "layer":
            self.gamma = self.add_weight(shape=input_shape[-1:], initializer="ones", name="gamma")
            self.beta = self.add_weight(shape=input_shape[-1:], initializer="zeros", name="beta")
        elif self.normalization == "batch":
            self.over_rows = built(keras.layers.BatchNormalization(momentum=0.9), input_shape[-1])

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        if training and self.noise is not None:
            x = self.noise(x, training=True)
        if self.normalization == "layer":
            centred = x - ops.mean(x, axis=-1, keepdims=True)
            variance = ops.mean(ops.square(centred), axis=-1, keepdims=True)
            x = centred * ops.rsqrt(variance + 1e-5) * self.gamma + self.beta
        elif self.normalization == "batch":
            rows = self.over_rows(ops.reshape(x, (-1, x.shape[-1])), training=training)
            x = ops.reshape(rows, ops.shape(x))
        if training and self.dropout is not None:
            x = self.dropout(x, training=True)
        return x

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
