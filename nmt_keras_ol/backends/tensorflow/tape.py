"""A gradient tape that defers the gradients of weight matrices past the loops.

Plain backpropagation through a recurrent loop writes a gradient the size of each matrix at every
time step. Here a matrix is a constant to TensorFlow. The tape notes each product's input `x` and
asks for the gradient `dy` of its output; the matrix's gradient is then `x.T @ dy` over all steps.

In a loop, each product gets a probe: zeros, added to its output. The probe's gradient is `dy` for
all steps at once, and the loop stacks the inputs `x`. The other operand is a constant to the
loop, and its gradient is the one product `x.T @ dy`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import keras
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow import compiled_loop
from nmt_keras_ol.backends.tensorflow.factors import Gradient, Outer, Rows, Whole, total
from nmt_keras_ol.backends.tensorflow.matmul import Constants, as_matrix, blended
from nmt_keras_ol.model.products import Products, State, Step


class _Use(NamedTuple):
    weight: keras.Variable
    kind: Literal["product", "transposed", "look-up"]
    inputs: tf.Tensor
    outputs: tf.Tensor  # Or a stand-in that receives the same gradient.


class FactorTape(Products):
    """A gradient tape: `with tape.recording(): loss = ...`, then `tape.gradients(loss, weights)`.

    Args:
        mixed_precision: The products with weights are computed in bfloat16.
        compiled: XLA compiles the loops. It needs float32, one source, and a fixed number of rows.
    """

    def __init__(self, mixed_precision: bool = False, compiled: bool = False) -> None:
        self._compiled = compiled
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
        states, products = deferring_scan(
            step, state, inputs, self._constants, self._tape, self._compiled
        )
        for each in products:
            self._note_product(each.operand, each.transposed, each.inputs, each.probe)
        return states

    def pad_source(self, x: tf.Tensor, axis: int, fill: float) -> tf.Tensor:
        if not self._compiled:
            return x
        return compiled_loop.padded(x, axis, compiled_loop.SOURCE_MULTIPLE, fill)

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


@dataclass
class Deferred:
    """One product of a step. After the loop, `inputs` and `probe` cover all steps."""

    operand: Any  # A weight, or the values of a blend.
    transposed: bool
    inputs: tf.Tensor
    probe: tf.Tensor


def deferring_scan(
    step: Step,
    state: State,
    inputs: tf.Tensor,
    constants: Constants,
    tape: tf.GradientTape,
    compiled: bool,
) -> tuple[State, list[Deferred]]:
    """The stacked states, and the products with weights. Blends get their gradient unaided."""
    # One step outside the loop shows which products it makes; its results are never computed.
    rehearsal = _StepProducts(constants, None)
    with tape.stop_recording(), rehearsal.in_use():
        step(state, inputs[0])
    products, length = rehearsal.made, tf.shape(inputs)[0]
    shapes = [tensor.shape for tensor in (*state, *(product.inputs for product in products))]
    for product in products:
        zeros = tf.zeros((length, tf.shape(state[0])[0], product.probe.shape[-1]), inputs.dtype)
        zeros.set_shape((None, state[0].shape[0], product.probe.shape[-1]))
        tape.watch(zeros)
        product.probe = zeros if _is_weight(product) else _leading_to_values(zeros, product)

    def probed_step(state: State, x: tf.Tensor, *probes: tf.Tensor) -> tuple[State, State]:
        in_loop = _StepProducts(constants, probes)
        with in_loop.in_use():
            state = step(state, x)
        return state, (*state, *(tf.stop_gradient(product.inputs) for product in in_loop.made))

    probes = [product.probe for product in products]
    if compiled:
        stacked = compiled_loop.run(step, state, inputs, probes, constants, tape)
    else:
        stacked = _loop(probed_step, state, [inputs, *probes], shapes)
    for product, all_inputs in zip(products, stacked[len(state) :], strict=True):
        product.inputs = all_inputs
    return tuple(stacked[: len(state)]), list(filter(_is_weight, products))


def _is_weight(product: Deferred) -> bool:
    return isinstance(product.operand, keras.Variable)


class _StepProducts(Products):
    """Notes each product of one step, and adds the next of `probes` to its output."""

    def __init__(self, constants: Constants, probes: Sequence[tf.Tensor] | None) -> None:
        self._constants = constants
        self._probes = probes
        self.made: list[Deferred] = []

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        y = self._constants.multiply(x, kernel, transposed)
        return self._probed(Deferred(kernel, transposed, x, y))

    def blend(self, weights: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
        y = blended(weights, self._constants.stopped(values))
        return self._probed(Deferred(values, False, weights, y))

    def _probed(self, product: Deferred) -> tf.Tensor:
        self.made.append(product)
        if self._probes is None:
            return product.probe
        return tf.raw_ops.AddN(inputs=[product.probe, self._probes[len(self.made) - 1]])


def _leading_to_values(zeros: tf.Tensor, blend: Deferred) -> tf.Tensor:
    """A blend's probe, which hands its gradient on to the values."""

    @tf.custom_gradient
    def probe(values: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        def backward(dy: tf.Tensor) -> tf.Tensor:
            weights = blend.inputs  # By now those of all steps: (time, sentences, width, source).
            dy = tf.reshape(dy, tf.concat([tf.shape(weights)[:3], [-1]], axis=0))
            return tf.reshape(tf.einsum("tnws,tnwg->nsg", weights, dy), tf.shape(values))

        return tf.identity(zeros), backward

    return probe(blend.operand)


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
