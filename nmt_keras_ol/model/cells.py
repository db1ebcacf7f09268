"""Recurrent cells. Their inputs arrive projected, so a step holds only what must be sequential."""

from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.layers import Shape, register
from nmt_keras_ol.model.products import State, Tensor, multiply


@register
class LSTMStep(keras.layers.Layer):
    """One LSTM step, with the gates in Keras's order: input, forget, candidate, output."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.gate_size = 4 * units

    def build(self, input_shape: Shape) -> None:
        self.recurrent_kernel = self.add_weight(
            shape=(self.units, self.gate_size), initializer="orthogonal", name="recurrent_kernel"
        )
        self.bias = self.add_weight(shape=(self.gate_size,), initializer="zeros", name="bias")
        self.bias.assign(ops.repeat(ops.array([0.0, 1.0, 0.0, 0.0]), self.units))  # Remember.

    def add_bias(self, projected: Tensor) -> Tensor:
        """Finish the input's projection. It can be done for all steps before the loop."""
        return ops.add(projected, self.bias)

    def advance(self, state: State, projected: Tensor) -> State:
        """`state` is `(hidden, cell)`, each `(batch, units)`; `projected` is `(batch, 4 units)`."""
        hidden, cell = state
        gates = projected + multiply(hidden, self.recurrent_kernel)
        admit, keep, candidate, emit = ops.split(gates, 4, axis=-1)
        cell = ops.sigmoid(keep) * cell + ops.sigmoid(admit) * ops.tanh(candidate)
        return ops.sigmoid(emit) * ops.tanh(cell), cell
