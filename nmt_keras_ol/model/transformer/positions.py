"""The two ways in which a Transformer knows the order of its tokens."""

from typing import Any

import keras
import numpy as np
from keras import ops

from nmt_keras_ol.model.layers import Shape
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.transformer.architecture import Architecture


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
