"""A gradient tape that defers the gradients of weight matrices past the loops.

Plain backpropagation through a recurrent loop writes a gradient the size of each matrix at every
time step. Here a matrix is a constant to TensorFlow. The tape notes each product's input `x` and
asks for the gradient `dy` of its output; the matrix's gradient is then `x.T @ dy` over all steps.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

import keras
import tensorflow as tf

from nmt_keras_ol.gradients.factors import Gradient, Outer, Rows, Whole
from nmt_keras_ol.gradients.matmul import as_matrix, product
from nmt_keras_ol.model.products import Products, State, Step


class _Use(NamedTuple):
    weight: keras.Variable
    kind: Literal["product", "transposed", "look-up"]
    inputs: tf.Tensor
    outputs: tf.Tensor  # Or a stand-in that receives the same gradient.


class FactorTape(Products):
    """Use as `with tape.recording(): loss = ...`, then `tape.gradients(loss, variables)`."""

    def __init__(self) -> None:
        self._tape = tf.GradientTape()
        self._uses: list[_Use] = []

    @contextmanager
    def recording(self) -> Iterator[None]:
        with self.in_use(), self._tape:
            yield

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        y = _product_with_constant(x, _constant(kernel), transposed)
        self._note(_Use(kernel, "transposed" if transposed else "product", x, y))
        return y

    def look_up(self, table: keras.Variable, ids: tf.Tensor) -> tf.Tensor:
        rows = tf.gather(_constant(table), ids)
        self._note(_Use(table, "look-up", ids, rows))
        return rows

    def scan(self, step: Step, state: State, inputs: tf.Tensor) -> State:
        # One step outside the loop shows which products it makes; its results are never used.
        rehearsal = FactorTape()
        with self._tape.stop_recording(), rehearsal.recording():
            step(state, inputs[0])
        uses = rehearsal._uses
        matrices = [_constant(use.weight) for use in uses]
        length = tf.shape(inputs)[0]
        # Zeros added to each product's output: their gradient is `dy`, for all steps at once.
        probes = [_zeros_for_each_step(use.outputs, length, state[0]) for use in uses]
        self._tape.watch(probes)

        def probed_step(state: State, x: tf.Tensor, *probe: tf.Tensor) -> tuple[State, State]:
            products = _StepProducts(matrices, probe)
            with products.in_use():
                state = step(state, x)
            return state, (*state, *products.inputs)

        shapes = [tensor.shape for tensor in (*state, *(use.inputs for use in uses))]
        stacked = _loop(probed_step, state, [inputs, *probes], shapes)
        for use, x, probe in zip(uses, stacked[len(state) :], probes, strict=True):
            self._uses.append(use._replace(inputs=x, outputs=probe))
        return tuple(stacked[: len(state)])

    def gradients(self, loss: tf.Tensor, variables: Sequence[keras.Variable]) -> list[Gradient]:
        deferred = {id(use.weight) for use in self._uses}
        small = {id(v): v.value for v in variables if id(v) not in deferred}
        output_gradients, small_gradients = self._tape.gradient(
            loss, ([use.outputs for use in self._uses], small)
        )
        by_weight = defaultdict(list)
        for use, dy in zip(self._uses, output_gradients, strict=True):
            by_weight[id(use.weight)].append((use, as_matrix(tf.convert_to_tensor(dy))))
        return [
            _combine(by_weight[id(v)]) if id(v) in deferred else Whole(small_gradients[id(v)])
            for v in variables
        ]

    def _note(self, use: _Use) -> None:
        self._tape.watch(use.outputs)
        self._uses.append(use)


class _StepProducts(Products):
    """The products of one step inside the loop, in the order of the rehearsal."""

    def __init__(self, matrices: Sequence[tf.Tensor], probes: Sequence[tf.Tensor]) -> None:
        self._pending = zip(matrices, probes, strict=True)
        self.inputs: list[tf.Tensor] = []

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        matrix, probe = next(self._pending)
        self.inputs.append(tf.stop_gradient(x))
        return tf.raw_ops.AddN(inputs=[_product_with_constant(x, matrix, transposed), probe])


def _constant(weight: keras.Variable) -> tf.Tensor:
    return tf.stop_gradient(tf.convert_to_tensor(weight.value))


def _product_with_constant(x: tf.Tensor, matrix: tf.Tensor, transposed: bool) -> tf.Tensor:
    @tf.custom_gradient
    def apply(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        y = product(x, matrix, transposed)

        def backward(dy: tf.Tensor) -> tf.Tensor:
            dy = tf.convert_to_tensor(dy)
            dy.set_shape(y.shape)
            return product(dy, matrix, not transposed)

        return y, backward

    return apply(x)


def _zeros_for_each_step(output: tf.Tensor, length: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
    zeros = tf.zeros((length, tf.shape(state)[0], output.shape[-1]), output.dtype)
    zeros.set_shape((None, *output.shape))
    return zeros


def _loop(
    step: Callable[..., tuple[State, State]],
    state: State,
    sequences: Sequence[tf.Tensor],
    output_shapes: Sequence[tf.TensorShape],
) -> list[tf.Tensor]:
    """Run `step` along time-major `sequences`, and stack each of its outputs."""
    length, dtype = tf.shape(sequences[0])[0], state[0].dtype
    reads = [tf.TensorArray(dtype, length, element_shape=x.shape[1:]).unstack(x) for x in sequences]
    writes = [tf.TensorArray(dtype, length, element_shape=shape) for shape in output_shapes]

    def body(time: tf.Tensor, state: State, writes: list[tf.TensorArray]) -> tuple[object, ...]:
        following, outputs = step(state, *(read.read(time) for read in reads))
        for old, new in zip(state, following, strict=True):
            new.set_shape(old.shape)
        return time + 1, following, [w.write(time, y) for w, y in zip(writes, outputs, strict=True)]

    _, _, writes = tf.while_loop(lambda time, *_: time < length, body, (0, state, writes))
    return [write.stack() for write in writes]


def _combine(uses: Sequence[tuple[_Use, tf.Tensor]]) -> Gradient:
    """One weight's gradient, from its uses and the gradients of their outputs."""
    parts: list[Gradient] = []
    for use, dy in uses:
        if use.kind == "look-up":
            parts.append(Rows.merged(tf.reshape(use.inputs, (-1,)), dy, use.weight.shape[0]))
        else:
            x = as_matrix(use.inputs)
            parts.append(Outer(x, dy) if use.kind == "product" else Outer(dy, x))
    return parts[0] if len(parts) == 1 else Whole(tf.add_n([part.dense() for part in parts]))
