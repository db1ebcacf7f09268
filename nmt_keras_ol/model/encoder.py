"""The encoder: `A = R(BiLSTM(R(embed(x))))`."""

from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.cells import LSTMStep
from nmt_keras_ol.model.layers import Projection, Regularizer, Shape, built, register
from nmt_keras_ol.model.products import Tensor, scan


@register
class Encoder(keras.layers.Layer):
    """Embedded source `(batch, source, size)` to annotations `(batch, source, 2 units)`.

    Args:
        units: The size of each direction.
        regularizer: The arguments of each `Regularizer`.
    """

    def __init__(self, units: int, regularizer: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.regularizer = regularizer

    def build(self, embedded_shape: Shape) -> None:
        size = embedded_shape[-1]
        self.input_regularizer = built(Regularizer(**self.regularizer), size)
        self.cells = [built(LSTMStep(self.units), None) for _ in ("forward", "backward")]
        self.projections = [
            built(Projection(cell.gate_size, use_bias=False), size) for cell in self.cells
        ]
        self.output_regularizer = built(Regularizer(**self.regularizer), 2 * self.units)

    def call(self, embedded: Tensor, real: Tensor, training: bool = False) -> Tensor:
        """`real` `(batch, source)` is false at the padding, which must be on the right."""
        x = self.input_regularizer(embedded, training=training)
        mirror = _mirror(real, x.dtype)
        forward = self._read(0, x)
        backward = ops.matmul(mirror, self._read(1, ops.matmul(mirror, x)))
        annotations = ops.concatenate([forward, backward], axis=-1)
        return self.output_regularizer(annotations, training=training)

    def _read(self, direction: int, x: Tensor) -> Tensor:
        cell = self.cells[direction]
        zeros = ops.zeros((ops.shape(x)[0], self.units), x.dtype)
        projected = cell.add_bias(self.projections[direction](x))
        return scan(cell.advance, (zeros, zeros), projected)[0]

    def compute_output_shape(self, embedded_shape: Shape) -> Shape:
        return (*embedded_shape[:-1], 2 * self.units)


def _mirror(real: Tensor, dtype: Any) -> Tensor:
    """Matrices `(batch, source, source)` that reverse each row's real tokens, padding aside.

    Both directions then meet the padding last, so the loop needs no mask.
    """
    position = ops.cumsum(ops.ones_like(real, dtype="int32"), axis=1)
    length = ops.sum(ops.cast(real, "int32"), axis=1)
    opposite = position[:, :, None] + position[:, None, :] == length[:, None, None] + 1
    return ops.cast(opposite, dtype)
