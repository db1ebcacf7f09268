"""The encoder. In the thesis it is `A = R(BiLSTM(R(embed(x))))`."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.layers import Regularizer, Shape, built, register
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.recurrent.cells import Recurrence

_MERGES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "concat": lambda forward, backward: ops.concatenate([forward, backward], axis=-1),
    "sum": ops.add,
    "mul": ops.multiply,
    "ave": lambda forward, backward: (forward + backward) / 2,
}


@register
class Encoder(keras.layers.Layer):
    """The embedded source `(batch, source, size)` to annotations `(batch, source, output size)`.

    A layer above the first is added to the one below it, if their sizes agree.

    Args:
        cell_type: A name in `cells.CELLS`.
        units: The size of each direction.
        bidirectional: For each layer, whether it also reads backward.
        merge: How two directions are joined: concat, sum, mul or ave.
        regularizer: The arguments of each `Regularizer`.
        input_dropout: Dropout on each cell's input.
    """

    def __init__(
        self,
        cell_type: str,
        units: int,
        bidirectional: Sequence[bool],
        merge: str,
        regularizer: dict[str, Any],
        input_dropout: float,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.merge = merge
        self.sizes = [units * (1 + (both and merge == "concat")) for both in bidirectional]
        self.input_regularizer = Regularizer(**regularizer)
        self.levels = [
            [Recurrence(cell_type, units, input_dropout) for _ in range(1 + both)]
            for both in bidirectional
        ]
        self.regularizers = [Regularizer(**regularizer) for _ in bidirectional]

    def build(self, embedded_shape: Shape) -> None:
        size = embedded_shape[-1]
        built(self.input_regularizer, size)
        for directions, regularizer, output_size in zip(
            self.levels, self.regularizers, self.sizes, strict=True
        ):
            for direction in directions:
                built(direction, size)
            size = output_size
            built(regularizer, size)

    @property
    def recurrent_weights(self) -> list[keras.Variable]:
        return [w for directions in self.levels for each in directions for w in each.weights]

    def call(self, embedded: Tensor, real: Tensor, training: bool = False) -> Tensor:
        """`real` `(batch, source)` is false at the padding, which must be on the right."""
        x = self.input_regularizer(embedded, training=training)
        mirror = _mirror(real, x.dtype)
        for level, (forward, *backward) in enumerate(self.levels):
            y = forward.run(x, None, training)[0]
            if backward:
                mirrored = backward[0].run(ops.matmul(mirror, x), None, training)[0]
                y = _MERGES[self.merge](y, ops.matmul(mirror, mirrored))
            y = self.regularizers[level](y, training=training)
            x = x + y if level and self.sizes[level] == self.sizes[level - 1] else y
        return x

    def compute_output_shape(self, embedded_shape: Shape) -> Shape:
        return (*embedded_shape[:-1], self.sizes[-1])


def _mirror(real: Tensor, dtype: Any) -> Tensor:
    """Matrices `(batch, source, source)` that reverse each row's real tokens, padding aside.

    Both directions then meet the padding last, so the loop needs no mask.
    """
    position = ops.cumsum(ops.ones_like(real, dtype="int32"), axis=1)
    length = ops.sum(ops.cast(real, "int32"), axis=1)
    opposite = position[:, :, None] + position[:, None, :] == length[:, None, None] + 1
    return ops.cast(opposite, dtype)
