"""A recurrent loop whose large gradients are left until it has ended.

Each product in a step gets a probe: zeros, added to its output. The probe's gradient is `dy` for
all steps at once, and the loop stacks the inputs `x`. The other operand is a constant to the
loop, and its gradient is the one product `x.T @ dy`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow.matmul import Constants, blended
from nmt_keras_ol.model.products import Products, State, Step


@dataclass
class Deferred:
    """One product of a step. After the loop, `inputs` and `probe` cover all steps."""

    operand: Any  # A weight, or the values of a blend.
    transposed: bool
    inputs: tf.Tensor
    probe: tf.Tensor


def deferring_scan(
    step: Step, state: State, inputs: tf.Tensor, constants: Constants, tape: tf.GradientTape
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

    stacked = _loop(probed_step, state, [inputs, *(product.probe for product in products)], shapes)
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
