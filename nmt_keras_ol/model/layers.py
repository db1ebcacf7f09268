"""The small layers that the models are built from."""

from typing import Any, NoReturn

import keras
from keras import ops

from nmt_keras_ol.model.products import Tensor, look_up, multiply

register = keras.saving.register_keras_serializable(package="nmt_keras_ol")
Shape = tuple[int | None, ...]


class MatrixLayer(keras.layers.Layer):
    """A layer with one large matrix. It stands where Keras's `Dense` or `Embedding` would."""

    def enable_lora(self, *args: Any, **kwargs: Any) -> NoReturn:
        name = type(self).__name__
        raise NotImplementedError(f"{name} takes no LoRA: use OnlineLearner(adapter=True)")


@register
class Projection(MatrixLayer):
    """`activation(x @ kernel + bias)`: a `Dense` layer whose product a fast path can take over."""

    def __init__(
        self, units: int, activation: str = "linear", use_bias: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.activation = activation
        self.use_bias = use_bias

    def build(self, input_shape: Shape) -> None:
        self.kernel = self.add_weight(shape=(input_shape[-1], self.units), name="kernel")
        if self.use_bias:
            self.bias = self.add_weight(shape=(self.units,), initializer="zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        y = multiply(x, self.kernel)
        return keras.activations.get(self.activation)(ops.add(y, self.bias) if self.use_bias else y)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], self.units)


@register
class TokenEmbedding(MatrixLayer):
    """Ids to vectors.

    Args:
        scaled: Multiply the vectors by the root of `units`.
        reversible: Calling it with `reverse=True` then turns vectors into logits.
        use_bias: Those logits have a bias.
    """

    def __init__(
        self,
        vocabulary_size: int,
        units: int,
        scaled: bool = False,
        reversible: bool = False,
        use_bias: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size = vocabulary_size
        self.units = units
        self.scaled = scaled
        self.reversible = reversible
        self.use_bias = use_bias

    def build(self, input_shape: Shape) -> None:
        self.table = self.add_weight(
            shape=(self.vocabulary_size, self.units),
            initializer=keras.initializers.RandomNormal(stddev=self.units**-0.5),
            name="table",
        )
        if self.reversible and self.use_bias:
            self.bias = self.add_weight(
                shape=(self.vocabulary_size,), initializer="zeros", name="bias"
            )

    def call(self, x: Tensor, reverse: bool = False) -> Tensor:
        if reverse:
            logits = multiply(x, self.table, transposed=True)
            return ops.add(logits, self.bias) if self.use_bias else logits
        vectors = look_up(self.table, x)
        return vectors * self.units**0.5 if self.scaled else vectors

    def compute_output_spec(self, x: Tensor, reverse: bool = False) -> keras.KerasTensor:
        shape = (*x.shape[:-1], self.vocabulary_size) if reverse else (*x.shape, self.units)
        return keras.KerasTensor(shape, self.compute_dtype)


def built(layer: keras.layers.Layer, input_size: int | None) -> keras.layers.Layer:
    """Create a sublayer's weights now, as loading a checkpoint requires."""
    layer.build((None, input_size))
    return layer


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
