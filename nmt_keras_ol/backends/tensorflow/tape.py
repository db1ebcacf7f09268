"""A gradient tape that defers the gradients of weight matrices past the loops.

Plain backpropagation through a recurrent loop writes a gradient the size of each matrix at every
time step. Here a matrix is a constant to TensorFlow. The tape notes each product's input `x` and
asks for the gradient `dy` of its output; the matrix's gradient is then `x.T @ dy` over all steps.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

import keras
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow.factors import Gradient, Outer, Rows, Whole, total
from nmt_keras_ol.backends.tensorflow.loop import deferring_scan
from nmt_keras_ol.backends.tensorflow.matmul import Constants, as_matrix
from nmt_keras_ol.model.products import Products, State, Step


class _Use(NamedTuple):
    weight: keras.Variable
    kind: Literal["product", "transposed", "look-up"]
    inputs: tf.Tensor
    outputs: tf.Tensor  # Or a stand-in that receives the same gradient.


class FactorTape(Products):
    """A gradient tape: `with tape.recording(): loss = ...`, then `tape.gradients(loss, weights)`.

    With `mixed_precision`, the products with weights are computed in bfloat16.
    """

    def __init__(self, mixed_precision: bool = False) -> None:
        self._tape = tf.GradientTape()
        self._constants = Constants(mixed_precision)
        self._uses: list[_Use] = []

    @contextmanager
    def recording(self) -> Iterator[None]:
        with self.in_use(), self._tape:
            yield

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        y = self._constants.multiply(x, kernel, transposed)
        self._note_product(kernel, transposed, x, y)
        return y

    def look_up(self, table: keras.Variable, ids: tf.Tensor) -> tf.Tensor:
        rows = tf.gather(tf.stop_gradient(tf.convert_to_tensor(table.value)), ids)
        self._note(_Use(table, "look-up", ids, rows))
        return rows

    def scan(self, step: Step, state: State, inputs: tf.Tensor) -> State:
        states, products = deferring_scan(step, state, inputs, self._constants, self._tape)
        for each in products:
            self._note_product(each.operand, each.transposed, each.inputs, each.probe)
        return states

    def gradients(self, loss: tf.Tensor, variables: Sequence[keras.Variable]) -> list[Gradient]:
        """A weight may also be used directly, as Keras's own layers use theirs, or not at all."""
        output_gradients, direct_gradients = self._tape.gradient(
            loss, ([use.outputs for use in self._uses], [v.value for v in variables])
        )
        parts = defaultdict(list)
        for use, dy in zip(self._uses, output_gradients, strict=True):
            if dy is not None:
                dy = tf.convert_to_tensor(dy)
                dy.set_shape(use.outputs.shape)  # Inside `tf.cond`, a broadcast may have lost it.
                parts[id(use.weight)].append(self._part(use, as_matrix(dy)))
        for variable, direct in zip(variables, direct_gradients, strict=True):
            if direct is not None:
                parts[id(variable)].append(_direct_part(direct, variable))
        return [total(parts[id(v)] or [Whole(tf.zeros(v.shape, v.dtype))]) for v in variables]

    def _note_product(
        self, kernel: keras.Variable, transposed: bool, x: tf.Tensor, y: tf.Tensor
    ) -> None:
        self._note(_Use(kernel, "transposed" if transposed else "product", x, y))

    def _note(self, use: _Use) -> None:
        self._tape.watch(use.outputs)
        self._uses.append(use)

    def _part(self, use: _Use, dy: tf.Tensor) -> Gradient:
        """What one use adds to its weight's gradient, given the gradient of its output."""
        if use.kind == "look-up":
            return Rows.merged(tf.reshape(use.inputs, (-1,)), dy, use.weight.shape[0])
        x, dy = map(self._constants.narrowed, (as_matrix(use.inputs), dy))
        return Outer(x, dy) if use.kind == "product" else Outer(dy, x)


def _direct_part(gradient: tf.Tensor | tf.IndexedSlices, variable: keras.Variable) -> Gradient:
    if isinstance(gradient, tf.IndexedSlices) and variable.ndim == 2:
        return Rows.merged(gradient.indices, gradient.values, variable.shape[0])
    return Whole(tf.reshape(gradient, variable.shape))
