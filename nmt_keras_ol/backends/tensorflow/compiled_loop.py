"""The loop over one sentence's tokens and its gradient, each compiled whole by XLA.

With one or two rows, TensorFlow spends as long between a step's operations as in them. Its own
gradient of a loop cannot cross XLA's border, so the backward loop is made here: it replays each
step under a tape, with the results of the products that the forward loop kept.

XLA takes about a second for each new shape, so time and the source are padded to few sizes. The
steps of the padding are not run.
"""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow import xla
from nmt_keras_ol.backends.tensorflow.matmul import Constants, blended, product
from nmt_keras_ol.model.products import Products, State, Step

TIME_MULTIPLE = 64
SOURCE_MULTIPLE = 32  # Smaller, because every step does attend to this padding


def run(
    step: Step,
    state: State,
    inputs: tf.Tensor,
    probes: Sequence[tf.Tensor],
    constants: Constants,
    tape: tf.GradientTape,
) -> list[tf.Tensor]:
    """Each part of the state and then each product's input, stacked over time.

    The gradient of each product's output goes to its probe, whose value is not read.
    """

    def forward_step(state: State, x: tf.Tensor) -> tuple[State, State]:
        products = _Keeping(constants)
        with products.in_use():
            state = step(state, x)
        return state, (*state, *products.inputs, *products.outputs)

    specs = tuple(tf.TensorSpec(part.shape) for part in state), tf.TensorSpec(inputs.shape[1:])
    traced = tf.function(forward_step, autograph=False).get_concrete_function(*specs)
    shapes = [output.shape for output in traced.structured_outputs[1]]
    # What the step closes over, such as attention's keys, needs a gradient too.
    shared = [x for x in traced.captured_inputs if x.dtype.is_floating and not constants.holds(x)]
    parts, results = len(state), len(state) + len(probes)

    @tf.custom_gradient
    def loop(*_: tf.Tensor) -> tuple[list[tf.Tensor], Callable[..., Any]]:
        with tape.stop_recording():
            _, stacked = _scan(forward_step, state, [inputs], shapes)

        def backward(*d_stacked: tf.Tensor, variables: Sequence[tf.Variable] = ()) -> Any:
            history = [tf.concat([a[None], b], 0) for a, b in zip(state, stacked, strict=False)]
            d_sums, d_sequences = _backward_loop(
                step,
                constants,
                states=[part[:-1] for part in history],
                d_states=d_stacked[:parts],
                sequences=[inputs, *stacked[results:]],
                shared=[*shared, *variables],
            )
            cut = parts + len(shared)
            d_arguments = [*d_sums[:cut], *d_sequences]
            return (d_arguments, list(d_sums[cut:])) if variables else d_arguments

        return stacked[:results], backward

    stacked = loop(*state, *shared, inputs, *probes)
    return [*stacked[:parts], *map(tf.stop_gradient, stacked[parts:])]


def padded(x: tf.Tensor, axis: int, multiple: int, fill: float = 0.0) -> tf.Tensor:
    """`x`, made a multiple long on one axis. This is several times as quick as `tf.pad`."""
    shape = [-size % multiple if n == axis else size for n, size in enumerate(keras.ops.shape(x))]
    return tf.concat([x, tf.fill(shape, fill)], axis)


def _backward_loop(
    step: Step,
    constants: Constants,
    states: Sequence[tf.Tensor],
    d_states: Sequence[tf.Tensor],
    sequences: Sequence[tf.Tensor],
    shared: Sequence[tf.Tensor | tf.Variable],
) -> tuple[State, list[tf.Tensor]]:
    """The gradients of the first state and of `shared`, and those of `sequences`.

    Args:
        step: As in `run`.
        constants: As in `run`.
        states: The state before each step.
        d_states: The gradient that the state after each step gets from outside the loop.
        sequences: Each step's input, and then the output of each of its products.
        shared: What all steps read.
    """
    parts = len(states)

    def backward_step(d_sums: State, *now: tf.Tensor) -> tuple[State, State]:
        before, d_after, (x, *kept) = now[:parts], now[parts : 2 * parts], now[2 * parts :]
        with tf.GradientTape() as replay, _Replaying(constants, kept).in_use():
            replay.watch([*before, x, *kept, *shared])
            after = step(before, x)
        d_before, d_shared, d_now = replay.gradient(
            list(after),
            (before, shared, (x, *kept)),
            list(map(tf.add, d_after, d_sums)),
            unconnected_gradients="zero",
        )
        return (*d_before, *map(tf.add, d_shared, d_sums[parts:])), d_now

    d_states = [tf.ensure_shape(d, part.shape) for d, part in zip(d_states, states, strict=True)]
    zeros = tuple(map(tf.zeros_like, (*(part[0] for part in states), *shared)))
    shapes = [x.shape[1:] for x in sequences]
    return _scan(backward_step, zeros, [*states, *d_states, *sequences], shapes, reverse=True)


def _scan(
    step: Callable[..., tuple[State, State]],
    state: State,
    sequences: Sequence[tf.Tensor],
    output_shapes: Sequence[tf.TensorShape],
    reverse: bool = False,
) -> tuple[State, list[tf.Tensor]]:
    """Run `step` along time-major `sequences`: the last state, and each output stacked."""

    @xla.compiled()
    def scan(length: tf.Tensor, state: State, sequences: list[tf.Tensor]) -> Any:
        def body(done: tf.Tensor, state: State, writes: list[tf.TensorArray]) -> Any:
            time = length - 1 - done if reverse else done
            following, outputs = step(state, *(tf.gather(x, time) for x in sequences))
            for old, new in zip(state, following, strict=True):
                new.set_shape(old.shape)
            writes = [write.write(time, y) for write, y in zip(writes, outputs, strict=True)]
            return done + 1, following, writes

        capacity = tf.shape(sequences[0])[0]
        writes = [tf.TensorArray(tf.float32, capacity, element_shape=s) for s in output_shapes]
        _, state, writes = tf.while_loop(lambda done, *_: done < length, body, (0, state, writes))
        return state, [write.stack() for write in writes]

    length = tf.shape(sequences[0])[0]
    state, stacked = scan(length, state, [padded(x, 0, TIME_MULTIPLE) for x in sequences])
    return state, [x[:length] for x in stacked]


def _product(x: tf.Tensor, matrix: tf.Tensor, transposed: bool) -> tf.Tensor:
    """With a transposed matrix, XLA is quick only for a single row."""
    if not transposed:
        return product(x, matrix, transposed)
    return tf.concat([product(row, matrix, transposed) for row in tf.split(x, x.shape[0])], 0)


class _Keeping(Products):
    """Keeps the input and the output of each product of a step."""

    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self.inputs: list[tf.Tensor] = []
        self.outputs: list[tf.Tensor] = []

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        return self._kept(x, _product(x, self._constants.stopped(kernel), transposed))

    def blend(self, weights: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
        return self._kept(weights, blended(weights, self._constants.stopped(values)))

    def _kept(self, x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        self.inputs.append(x)
        self.outputs.append(y)
        return y


class _Replaying(Products):
    """Gives back the outputs that were kept, and passes their gradients on to the inputs."""

    def __init__(self, constants: Constants, outputs: Sequence[tf.Tensor]) -> None:
        self._constants = constants
        self._outputs = iter(outputs)

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        matrix = self._constants.stopped(kernel)
        return self._replayed(x, lambda dy: _product(dy, matrix, not transposed))

    def blend(self, weights: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
        matrix = tf.squeeze(self._constants.stopped(values), 0)  # There is one sentence.
        return self._replayed(weights, lambda dy: _product(dy, matrix, True)[None])

    def _replayed(self, x: tf.Tensor, backward: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
        @tf.custom_gradient
        def replayed(x: tf.Tensor, y: tf.Tensor) -> tuple[tf.Tensor, Callable[..., State]]:
            return tf.identity(y), lambda dy: (backward(tf.ensure_shape(dy, y.shape)), dy)

        return replayed(x, next(self._outputs))
