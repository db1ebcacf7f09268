"""Keras's gradient rules again, as TensorFlow kernels that change a weight where it lies.

Keras builds each update from many operations, each of which writes a weight-sized tensor. These
give the same weights, and keep their state in the optimizer's own variables.
"""

from collections.abc import Callable
from typing import TypeAlias
from weakref import WeakKeyDictionary

import keras
import tensorflow as tf
from tensorflow import raw_ops

from nmt_keras_ol.gradients.factors import Gradient, Rows, Whole

Optimizer: TypeAlias = keras.optimizers.Optimizer


def descend(weight: keras.Variable, gradient: Gradient, rate: tf.Tensor) -> None:
    """`weight -= rate * gradient`. Of an embedding table, only the sentence's rows are touched."""
    if isinstance(gradient, Rows):
        _scatter(weight, gradient.ids, -rate * gradient.values)
    else:
        raw_ops.ResourceApplyGradientDescent(var=weight.handle, alpha=rate, delta=gradient.dense())


def _sgd(optimizer: Optimizer, weight: keras.Variable, gradient: Gradient) -> None:
    if not optimizer.momentum:
        descend(weight, gradient, _rate(optimizer))
        return
    raw_ops.ResourceApplyKerasMomentum(
        var=weight.handle,
        accum=_slot(optimizer, optimizer.momentums, weight).handle,
        lr=_rate(optimizer),
        grad=gradient.dense(),
        momentum=optimizer.momentum,
        use_nesterov=optimizer.nesterov,
    )


def _adagrad(optimizer: Optimizer, weight: keras.Variable, gradient: Gradient) -> None:
    # TensorFlow's own Adagrad kernel adds epsilon outside the root, and Keras's rule inside.
    squares = _slot(optimizer, optimizer._accumulators, weight)
    if isinstance(gradient, Rows):
        _scatter(squares, gradient.ids, tf.square(gradient.values))
        gradient = gradient.scaled(tf.math.rsqrt(_rows(squares, gradient.ids) + optimizer.epsilon))
    else:
        gradient = Whole(gradient.dense())
        total = squares.value.assign_add(tf.square(gradient.value))
        gradient = gradient.scaled(tf.math.rsqrt(total + optimizer.epsilon))
    descend(weight, gradient, _rate(optimizer))


def _adadelta(optimizer: Optimizer, weight: keras.Variable, gradient: Gradient) -> None:
    if isinstance(gradient, Rows):
        _adadelta_on_rows(optimizer, weight, gradient)
        return
    raw_ops.ResourceApplyAdadelta(
        var=weight.handle,
        accum=_slot(optimizer, optimizer._accumulated_grads, weight).handle,
        accum_update=_slot(optimizer, optimizer._accumulated_delta_vars, weight).handle,
        lr=_rate(optimizer),
        rho=optimizer.rho,
        epsilon=optimizer.epsilon,
        grad=gradient.dense(),
    )


def _adadelta_on_rows(optimizer: Optimizer, table: keras.Variable, gradient: Rows) -> None:
    """A row without a gradient only decays its averages, so it can catch up when it is next met."""
    ids, rho, epsilon = gradient.ids, optimizer.rho, optimizer.epsilon
    slots = [
        _slot(optimizer, kind, table)
        for kind in (optimizer._accumulated_grads, optimizer._accumulated_delta_vars)
    ]
    clock, now = row_clocks(optimizer)[id(table)], tf.convert_to_tensor(optimizer.iterations.value)
    decay = rho ** tf.cast(tf.maximum(now - _rows(clock, ids), 0), tf.float32)[:, None]
    squares, step_squares = (decay * _rows(slot, ids) for slot in slots)

    squares = rho * squares + (1 - rho) * tf.square(gradient.values)
    step = tf.sqrt(step_squares + epsilon) * gradient.values / tf.sqrt(squares + epsilon)
    step_squares = rho * step_squares + (1 - rho) * tf.square(step)

    _scatter(table, ids, -_rate(optimizer) * step)
    updates = (squares, step_squares, tf.fill(tf.shape(ids), now + 1))
    for variable, values in zip((*slots, clock), updates, strict=True):
        _scatter(variable, ids, values, raw_ops.ResourceScatterUpdate)


_ROW_CLOCKS: WeakKeyDictionary[Optimizer, dict[int, keras.Variable]] = WeakKeyDictionary()


def row_clocks(optimizer: Optimizer) -> dict[int, keras.Variable]:
    """For each embedding table under Adadelta, the step up to which each row has decayed.

    They are part of the optimizer's state, so a snapshot must hold them too.
    """
    if type(optimizer) is keras.optimizers.Adadelta and optimizer not in _ROW_CLOCKS:
        now = keras.initializers.Constant(int(optimizer.iterations.numpy()))
        _ROW_CLOCKS[optimizer] = {
            id(weight): keras.Variable(now, weight.shape[:1], "int64", trainable=False)
            for weight in optimizer._trainable_variables
            if weight.name == "table"
        }
    return _ROW_CLOCKS.get(optimizer, {})


def _adam(optimizer: Optimizer, weight: keras.Variable, gradient: Gradient) -> None:
    step = tf.cast(optimizer.iterations + 1, tf.float32)
    raw_ops.ResourceApplyAdam(
        var=weight.handle,
        m=_slot(optimizer, optimizer._momentums, weight).handle,
        v=_slot(optimizer, optimizer._velocities, weight).handle,
        beta1_power=tf.pow(optimizer.beta_1, step),
        beta2_power=tf.pow(optimizer.beta_2, step),
        lr=_rate(optimizer),
        beta1=optimizer.beta_1,
        beta2=optimizer.beta_2,
        epsilon=optimizer.epsilon,
        grad=gradient.dense(),
    )


RULES: dict[type, Callable[[Optimizer, keras.Variable, Gradient], None]] = {
    keras.optimizers.SGD: _sgd,
    keras.optimizers.Adagrad: _adagrad,
    keras.optimizers.Adadelta: _adadelta,
    keras.optimizers.Adam: _adam,
}


def _rate(optimizer: Optimizer) -> tf.Tensor:
    return tf.cast(optimizer.learning_rate, tf.float32)


def _slot(optimizer: Optimizer, slots: list[keras.Variable], weight: object) -> keras.Variable:
    return slots[optimizer._get_variable_index(weight)]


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
