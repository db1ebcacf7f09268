"""Recurrent cells. Their inputs arrive projected, so a step holds only what must be sequential.

A cell's state is a tuple of `(rows, units)` tensors, of which the first is its output.
"""

from typing import Any, ClassVar

import keras
from keras import ops

from nmt_keras_ol.model.layers import Projection, Shape, built, register
from nmt_keras_ol.model.products import State, Tensor, multiply, scan


class Cell(keras.layers.Layer):
    gates: ClassVar[int]
    state_parts: ClassVar[int]

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.gate_size = self.gates * units

    def add_bias(self, projected: Tensor) -> Tensor:
        """Finish the input's projection. It can be done for all steps before the loop."""
        return ops.add(projected, self.bias)

    def advance(self, state: State, projected: Tensor, keep: Tensor | None = None) -> State:
        """One step. `keep` is a dropout mask for the output that is fed back."""
        raise NotImplementedError

    def _add_recurrent_kernel(self, gates: int, name: str = "recurrent_kernel") -> keras.Variable:
        shape = (self.units, gates * self.units)
        return self.add_weight(shape=shape, initializer="orthogonal", name=name)

    def _add_bias(self, name: str = "bias") -> keras.Variable:
        return self.add_weight(shape=(self.gate_size,), initializer="zeros", name=name)


def masked(x: Tensor, keep: Tensor | None) -> Tensor:
    return x if keep is None else x * keep


@register
class LSTMStep(Cell):
    """The thesis's cell. Its gates are in Keras's order: input, forget, candidate, output."""

    gates, state_parts = 4, 2

    def build(self, input_shape: Shape) -> None:
        self.recurrent_kernel = self._add_recurrent_kernel(4)
        self.bias = self._add_bias()
        self.bias.assign(ops.repeat(ops.array([0.0, 1.0, 0.0, 0.0]), self.units))  # Remember.

    def advance(self, state: State, projected: Tensor, keep: Tensor | None = None) -> State:
        hidden, cell = state
        gates = projected + multiply(masked(hidden, keep), self.recurrent_kernel)
        admit, retain, candidate, emit = ops.split(gates, 4, axis=-1)
        cell = ops.sigmoid(retain) * cell + ops.sigmoid(admit) * ops.tanh(candidate)
        return ops.sigmoid(emit) * ops.tanh(cell), cell


@register
class GRUStep(Cell):
    """The GRU that resets after its product, in Keras's order: update, reset, candidate."""

    gates, state_parts = 3, 1

    def build(self, input_shape: Shape) -> None:
        self.recurrent_kernel = self._add_recurrent_kernel(3)
        self.bias = self._add_bias()
        self.recurrent_bias = self._add_bias("recurrent_bias")

    def advance(self, state: State, projected: Tensor, keep: Tensor | None = None) -> State:
        [hidden] = state
        fed_back = multiply(masked(hidden, keep), self.recurrent_kernel) + self.recurrent_bias
        x_update, x_reset, x_candidate = ops.split(projected, 3, axis=-1)
        h_update, h_reset, h_candidate = ops.split(fed_back, 3, axis=-1)
        candidate = ops.tanh(x_candidate + ops.sigmoid(x_reset + h_reset) * h_candidate)
        return (candidate + ops.sigmoid(x_update + h_update) * (hidden - candidate),)


@register
class ResetFirstGRUStep(Cell):
    """The GRU that resets before its product."""

    gates, state_parts = 3, 1

    def build(self, input_shape: Shape) -> None:
        self.recurrent_kernel = self._add_recurrent_kernel(2)
        self.candidate_kernel = self._add_recurrent_kernel(1, "candidate_recurrent_kernel")
        self.bias = self._add_bias()

    def advance(self, state: State, projected: Tensor, keep: Tensor | None = None) -> State:
        [hidden] = state
        fed_back = masked(hidden, keep)
        x_update, x_reset, x_candidate = ops.split(projected, 3, axis=-1)
        h_update, h_reset = ops.split(multiply(fed_back, self.recurrent_kernel), 2, axis=-1)
        reset = ops.sigmoid(x_reset + h_reset) * fed_back
        candidate = ops.tanh(x_candidate + multiply(reset, self.candidate_kernel))
        return (candidate + ops.sigmoid(x_update + h_update) * (hidden - candidate),)


CELLS: dict[str, type[Cell]] = {
    "LSTM": LSTMStep,
    "GRU": GRUStep,
    "ResetFirstGRU": ResetFirstGRUStep,
}


@register
class Recurrence(keras.layers.Layer):
    """A cell from `CELLS`, with the projection of its input."""

    def __init__(self, cell_type: str, units: int, input_dropout: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.cell = CELLS[cell_type](units)
        self.projection = Projection(self.cell.gate_size, use_bias=False)
        self.dropout = keras.layers.Dropout(input_dropout) if input_dropout else None

    def build(self, input_shape: Shape) -> None:
        built(self.cell, None)
        built(self.projection, input_shape[-1])

    def project(self, x: Tensor, training: bool = False) -> Tensor:
        if training and self.dropout is not None:
            x = self.dropout(x, training=True)
        return self.cell.add_bias(self.projection(x))

    def run(
        self, x: Tensor, first: State | None, training: bool, keep: Tensor | None = None
    ) -> State:
        """The states after each step of `x` `(rows, time, size)`, from `first` or from zeros."""
        if first is None:
            first = (
                ops.zeros((ops.shape(x)[0], self.cell.units), x.dtype),
            ) * self.cell.state_parts
        return scan(lambda s, x: self.cell.advance(s, x, keep), first, self.project(x, training))
