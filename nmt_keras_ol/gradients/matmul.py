"""Products with a weight matrix, arranged as TensorFlow's CPU kernels like them."""

import keras
import tensorflow as tf

from nmt_keras_ol.model.products import Products


def as_matrix(x: tf.Tensor) -> tf.Tensor:
    return x if x.shape.rank == 2 else tf.reshape(x, (-1, x.shape[-1]))


def product(x: tf.Tensor, matrix: tf.Tensor, transposed: bool) -> tf.Tensor:
    """`x @ matrix` or `x @ matrix.T`, over the last axis of `x`."""
    rows = as_matrix(x)
    # A kernel copies a transposed right operand before it starts. For one time step or one
    # sentence, that costs several times the product unless the small operand goes there.
    few_rows = x.shape.rank == 2 or x.shape[0] is not None
    if transposed and few_rows and (rows.shape[0] or 3) > 2:
        y = tf.transpose(tf.matmul(matrix, rows, transpose_b=True))
    else:
        y = tf.matmul(rows, matrix, transpose_b=transposed)
    if x.shape.rank == 2:
        return y
    y = tf.reshape(y, tf.concat([tf.shape(x)[:-1], y.shape[1:]], axis=0))
    y.set_shape([*x.shape[:-1], matrix.shape[0 if transposed else 1]])
    return y


class QuickProducts(Products):
    """For code that needs no gradient of the weights, such as search."""

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        return product(x, tf.convert_to_tensor(kernel.value), transposed)
