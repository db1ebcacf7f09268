"""Keras's gradient rules again, as TensorFlow kernels that change a weight where it lies.

Keras builds each update from many operations, each of which writes a weight-sized tensor. These
give the same weights, and keep their state in the optimizer's own variables.
"""

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

import keras
import tensorflow as tf
from tensorflow import raw_ops

from nmt_keras_ol.backends.tensorflow.factors import Gradient, Rows, Whole
from nmt_keras_ol.optimizers.slots import find_slots, row_clocks

Optimizer: TypeAlias = keras.optimizers.Optimizer
Slots: TypeAlias = Sequence[keras.Variable]


def descend(weight: keras.Variable, gradient: Gradient, rate: tf.Tensor) -> None:
    """`weight -= rate * gradient`. Of an embedding table, only the sentence's rows are touched."""
    if isinstance(gradient, Rows):
        _scatter(weight, gradient.ids, -rate * gradient.values)
    else:
        raw_ops.ResourceApplyGradientDescent(var=weight.handle, alpha=rate, delta=gradient.dense())


def _sgd(optimizer: Optimizer, weight: keras.Variable, slots: Slots, gradient: Gradient) -> None:
    if not optimizer.momentum:
        descend(weight, gradient, _rate(optimizer))
        return
    [momentum] = slots
    raw_ops.ResourceApplyKerasMomentum(
        var=weight.handle,
        accum=momentum.handle,
        lr=_rate(optimizer),
        grad=gradient.dense(),
        momentum=optimizer.momentum,
        use_nesterov=optimizer.nesterov,
    )


def _adagrad(
    optimizer: Optimizer, weight: keras.Variable, slots: Slots, gradient: Gradient
) -> None:
    # TensorFlow's own Adagrad kernel adds epsilon outside the root, and Keras's rule inside.
    [squares] = slots
    if isinstance(gradient, Rows):
        _scatter(squares, gradient.ids, tf.square(gradient.values))
        gradient = gradient.scaled(tf.math.rsqrt(_rows(squares, gradient.ids) + optimizer.epsilon))
    else:
        gradient = Whole(gradient.dense())
        total = squares.value.assign_add(tf.square(gradient.value))
        gradient = gradient.scaled(tf.math.rsqrt(total + optimizer.epsilon))
    descend(weight, gradient, _rate(optimizer))


def _adadelta(
    optimizer: Optimizer, weight: keras.Variable, slots: Slots, gradient: Gradient
) -> None:
    squares, step_squares, *clocks = slots
    if clocks and isinstance(gradient, Rows):
        _adadelta_on_rows(optimizer, weight, slots, gradient)
        return
    raw_ops.ResourceApplyAdadelta(
        var=weight.handle,
        accum=squares.handle,
        accum_update=step_squares.handle,
        lr=_rate(optimizer),
        rho=optimizer.rho,
        epsilon=optimizer.epsilon,
        grad=gradient.dense(),
    )


def _adadelta_on_rows(
    optimizer: Optimizer, table: keras.Variable, slots: Slots, gradient: Rows
) -> None:
    """A row without a gradient only decays its averages, so it can catch up when it is next met."""
    ids, rho, epsilon = gradient.ids, optimizer.rho, optimizer.epsilon
    *averages, clock = slots
    now = tf.convert_to_tensor(optimizer.iterations.value)
    decay = rho ** tf.cast(tf.maximum(now - _rows(clock, ids), 0), tf.float32)[:, None]
    squares, step_squares = (decay * _rows(average, ids) for average in averages)

    squares = rho * squares + (1 - rho) * tf.square(gradient.values)
    step = tf.sqrt(step_squares + epsilon) * gradient.values / tf.sqrt(squares + epsilon)
    step_squares = rho * step_squares + (1 - rho) * tf.square(step)

    _scatter(table, ids, -_rate(optimizer) * step)
    updates = (squares, step_squares, tf.fill(tf.shape(ids), now + 1))
    for variable, values in zip(slots, updates, strict=True):
        _scatter(variable, ids, values, raw_ops.ResourceScatterUpdate)


def _adam(optimizer: Optimizer, weight: keras.Variable, slots: Slots, gradient: Gradient) -> None:
    momentum, velocity = slots
    step = tf.cast(optimizer.iterations + 1, tf.float32)
    raw_ops.ResourceApplyAdam(
        var=weight.handle,
        m=momentum.handle,
        v=velocity.handle,
        beta1_power=tf.pow(optimizer.beta_1, step),
        beta2_power=tf.pow(optimizer.beta_2, step),
        lr=_rate(optimizer),
        beta1=optimizer.beta_1,
        beta2=optimizer.beta_2,
        epsilon=optimizer.epsilon,
        grad=gradient.dense(),
    )


_RULES: dict[type, tuple[Callable[..., None], tuple[str, ...]]] = {  # With Keras's names of slots
    keras.optimizers.SGD: (_sgd, ("momentum",)),
    keras.optimizers.Adagrad: (_adagrad, ("accumulator",)),
    keras.optimizers.Adadelta: (_adadelta, ("accumulated_grad", "accumulated_delta_var")),
    keras.optimizers.Adam: (_adam, ("momentum", "velocity")),
}


def steps_of(
    optimizer: Optimizer, weights: Sequence[keras.Variable], tables: Sequence[keras.Variable]
) -> list[Callable[[Gradient], None]] | None:
    """For each weight, what applies its gradient. None if only the optimizer's own code can."""
    if type(optimizer) not in _RULES:  # A subclass may have changed the rule.
        return None
    rule, kinds = _RULES[type(optimizer)]
    if rule is _sgd and not optimizer.momentum:
        kinds = ()
    slots = {id(weight): list[keras.Variable]() for weight in weights}
    for kind in kinds:
        if (found := find_slots(optimizer, weights, kind)) is None:
            return None
        for weight, slot in zip(weights, found, strict=True):
            slots[id(weight)].append(slot)
    for table, clock in zip(tables, row_clocks(optimizer, tables), strict=False):
        slots[id(table)].append(clock)
    return [functools.partial(rule, optimizer, weight, slots[id(weight)]) for weight in weights]


def _rate(optimizer: Optimizer) -> tf.Tensor:
    return tf.cast(optimizer.learning_rate, tf.float32)


def _rows(table: keras.Variable, ids: tf.Tensor) -> tf.Tensor:
    return tf.gather(tf.convert_to_tensor(table.value), ids)


def _scatter(
    table: keras.Variable,
    ids: tf.Tensor,
    values: tf.Tensor,
    scatter: Callable[..., object] = raw_ops.ResourceScatterAdd,
) -> None:
    scatter(resource=table.handle, indices=ids, updates=values)
    # After a scatter, TensorFlow would copy the whole table at every read.
    raw_ops.DisableCopyOnRead(resource=table.handle)
