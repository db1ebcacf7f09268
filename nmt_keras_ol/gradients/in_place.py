"""Keras's gradient rules again, as TensorFlow kernels that change a weight where it lies.

Keras builds each update from many operations, each of which writes a weight-sized tensor. These
give the same weights, and keep their state in the optimizer's own variables.
"""

from collections.abc import Callable

import keras
import tensorflow as tf
from tensorflow import raw_ops

from nmt_keras_ol.gradients.factors import Gradient, Rows, Whole

Optimizer = keras.optimizers.Optimizer


def descend(weight: keras.Variable, gradient: Gradient, rate: tf.Tensor) -> None:
    """`weight -= rate * gradient`. Of an embedding table, only the sentence's rows are touched."""
    if isinstance(gradient, Rows):
        _add_to_rows(weight, gradient.ids, -rate * gradient.values)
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
        _add_to_rows(squares, gradient.ids, tf.square(gradient.values))
        gradient = gradient.scaled(tf.math.rsqrt(_rows(squares, gradient.ids) + optimizer.epsilon))
    else:
        gradient = Whole(gradient.dense())
        total = squares.value.assign_add(tf.square(gradient.value))
        gradient = gradient.scaled(tf.math.rsqrt(total + optimizer.epsilon))
    descend(weight, gradient, _rate(optimizer))


def _adadelta(optimizer: Optimizer, weight: keras.Variable, gradient: Gradient) -> None:
    raw_ops.ResourceApplyAdadelta(
        var=weight.handle,
        accum=_slot(optimizer, optimizer._accumulated_grads, weight).handle,
        accum_update=_slot(optimizer, optimizer._accumulated_delta_vars, weight).handle,
        lr=_rate(optimizer),
        rho=optimizer.rho,
        epsilon=optimizer.epsilon,
        grad=gradient.dense(),
    )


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


def _add_to_rows(table: keras.Variable, ids: tf.Tensor, values: tf.Tensor) -> None:
    raw_ops.ResourceScatterAdd(resource=table.handle, indices=ids, updates=values)
    # After a scatter, TensorFlow would copy the whole table at every read.
    raw_ops.DisableCopyOnRead(resource=table.handle)
