"""The parts of a stack other than attention: a block and its layers, and the tokens' positions."""

import functools
from typing import Any

import keras
import numpy as np
from keras import ops

from nmt_keras_ol.model.layers import Projection, Shape, built
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.transformer.architecture import Architecture
from nmt_keras_ol.model.transformer.attention import (
    CrossAttention,
    KeysAndValues,
    Past,
    SelfAttention,
)

_ACTIVATIONS = {
    "relu": ops.relu,
    "swish": ops.silu,
    "gelu": functools.partial(ops.gelu, approximate=False),
    "gelu_tanh": functools.partial(ops.gelu, approximate=True),
}


class Norm(keras.layers.Layer):
    """Normalisation over the last axis. Keras's own is tied to one rank, and search uses two."""

    def __init__(self, architecture: Architecture, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._centres = architecture.normalization == "layer"
        self._epsilon = architecture.norm_epsilon

    def build(self, input_shape: Shape) -> None:
        self.gamma = self.add_weight(shape=input_shape[-1:], initializer="ones", name="gamma")
        if self._centres:
            self.beta = self.add_weight(shape=input_shape[-1:], initializer="zeros", name="beta")

    def call(self, x: Tensor) -> Tensor:
        if self._centres:
            x = x - ops.mean(x, axis=-1, keepdims=True)
        mean_square = ops.mean(ops.square(x), axis=-1, keepdims=True)
        x = x * ops.rsqrt(mean_square + self._epsilon) * self.gamma
        return x + self.beta if self._centres else x


class FeedForward(keras.layers.Layer):
    """A block's two projections. If gated, the first half of `expansion` is the gate."""

    def __init__(self, architecture: Architecture, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.architecture = architecture

    def build(self, input_shape: Shape) -> None:
        size, biases = self.architecture.feed_forward_size, self.architecture.biases
        columns = 2 * size if self.architecture.gated else size
        self.expansion = built(Projection(columns, use_bias=biases), input_shape[-1])
        self.contraction = built(Projection(self.architecture.model_size, use_bias=biases), size)

    def call(self, x: Tensor) -> Tensor:
        activate, expanded = _ACTIVATIONS[self.architecture.activation], self.expansion(x)
        if not self.architecture.gated:
            return self.contraction(activate(expanded))
        gate, linear = ops.split(expanded, 2, axis=-1)
        return self.contraction(activate(gate) * linear)


class Block(keras.layers.Layer):
    """Self-attention, cross-attention in a decoder, and a feed-forward layer. Each is residual."""

    def __init__(self, architecture: Architecture, in_decoder: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._norm_first = architecture.norm_first
        self.self_attention = SelfAttention(architecture)
        self.self_attention_norm = Norm(architecture)
        self._in_decoder = in_decoder
        if in_decoder:
            self.cross_attention = CrossAttention(architecture)
            self.cross_attention_norm = Norm(architecture)
        self.feed_forward = FeedForward(architecture)
        self.feed_forward_norm = Norm(architecture)
        self.dropout = keras.layers.Dropout(architecture.dropout)

    def build(self, input_shape: Shape) -> None:
        parts = [self.self_attention, self.self_attention_norm]
        if self._in_decoder:
            parts += [self.cross_attention, self.cross_attention_norm]
        for part in (*parts, self.feed_forward, self.feed_forward_norm):
            built(part, input_shape[-1])

    def attend_to_self(
        self, x: Tensor, past: Past | None, bias: Tensor, training: bool
    ) -> tuple[Tensor, KeysAndValues]:
        norm = self.self_attention_norm
        y, seen = self.self_attention.attend(self._before(x, norm), past, bias, training)
        return self._after(x, y, norm, training), seen

    def attend_to_source(
        self, x: Tensor, source: KeysAndValues, bias: Tensor, training: bool
    ) -> tuple[Tensor, Tensor]:
        norm = self.cross_attention_norm
        y, weights = self.cross_attention.attend(self._before(x, norm), source, bias, training)
        return self._after(x, y, norm, training), weights

    def transform(self, x: Tensor, training: bool) -> Tensor:
        norm = self.feed_forward_norm
        return self._after(x, self.feed_forward(self._before(x, norm)), norm, training)

    def _before(self, x: Tensor, norm: Norm) -> Tensor:
        return norm(x) if self._norm_first else x

    def _after(self, x: Tensor, y: Tensor, norm: Norm, training: bool) -> Tensor:
        total = x + (self.dropout(y, training=True) if training else y)
        return total if self._norm_first else norm(total)


def sinusoids(positions: Tensor, size: int, dtype: str) -> Tensor:
    """`(positions, size)`: sines in the first half, and cosines in the second."""
    rates = ops.convert_to_tensor(10_000.0 ** (-np.arange(0, size, 2) / size), dtype)
    angles = ops.cast(positions, dtype)[:, None] * rates
    return ops.concatenate([ops.sin(angles), ops.cos(angles)[:, : size // 2]], axis=1)


def offset_buckets(count: int, max_distance: int, two_way: bool) -> np.ndarray:
    """The bucket of each offset of a key from its query, from -max_distance to max_distance.

    Near offsets have a bucket each, and the others share buckets that grow with the distance.
    """
    offsets = np.arange(-max_distance, max_distance + 1)
    if two_way:
        count //= 2
        first, distances = np.where(offsets > 0, count, 0), np.abs(offsets)
    else:
        first, distances = np.zeros_like(offsets), np.maximum(-offsets, 0)
    near = count // 2
    share = np.log2(np.maximum(distances, near) / near) / np.log2(max_distance / near)
    far = np.minimum(near + (share * (count - near)).astype(int), count - 1)
    return (first + np.where(distances < near, distances, far)).astype(np.int32)


class RelativePositions(keras.layers.Layer):
    """Biases `(buckets, heads)` by distance, for all layers of a stack (Raffel et al. 2020)."""

    def __init__(self, architecture: Architecture, two_way: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._shape = architecture.position_buckets, architecture.heads
        self._reach = architecture.max_distance
        self._buckets = offset_buckets(architecture.position_buckets, self._reach, two_way)

    def build(self, input_shape: Shape) -> None:
        self.biases = self.add_weight(shape=self._shape, initializer="zeros", name="biases")

    def bias(self, offsets: Tensor) -> Tensor:
        """Offsets `(queries, keys)` to `(heads, queries, keys)`."""
        places = ops.clip(offsets, -self._reach, self._reach) + self._reach
        biases = ops.take(self.biases, ops.take(self._buckets, places), axis=0)
        return ops.transpose(biases, (2, 0, 1))
