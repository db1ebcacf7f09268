"""Products with a weight matrix, arranged as TensorFlow's CPU kernels like them."""

from collections.abc import Callable

import keras
import tensorflow as tf

from nmt_keras_ol.model.products import Products

_LARGE_MATRIX = 512  # Its shorter side


def as_matrix(x: tf.Tensor) -> tf.Tensor:
    return x if x.shape.rank == 2 else tf.reshape(x, (-1, x.shape[-1]))


def batched_matmul(left: tf.Tensor, right: tf.Tensor, transpose_b: bool) -> tf.Tensor:
    """`tf.matmul` of two matrices, by the kernel for batches of them."""
    batches = tf.expand_dims(left, 0), tf.expand_dims(right, 0)
    return tf.squeeze(tf.matmul(*batches, adjoint_b=transpose_b), 0)


def product(
    x: tf.Tensor, matrix: tf.Tensor, transposed: bool, matmul: Callable[..., tf.Tensor] = tf.matmul
) -> tf.Tensor:
    """`x @ matrix` or `x @ matrix.T`, over the last axis of `x`."""
    rows = as_matrix(x)
    # A kernel copies a transposed right operand before it starts. For one time step or one
    # sentence, that costs several times the product unless the small operand goes there.
    few_rows = x.shape.rank == 2 or x.shape[0] is not None
    if transposed and few_rows and (rows.shape[0] or 3) > 2:
        y = tf.transpose(matmul(matrix, rows, transpose_b=True))
    else:
        y = matmul(rows, matrix, transpose_b=transposed)
    if x.shape.rank == 2:
        return y
    y = tf.reshape(y, tf.concat([tf.shape(x)[:-1], y.shape[1:]], axis=0))
    y.set_shape([*x.shape[:-1], matrix.shape[0 if transposed else 1]])
    return y


def blended(weights: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """`products.blend`, without the batched kernel's overhead if there is only one sentence."""
    if values.shape[0] == 1:
        return tf.matmul(tf.squeeze(weights, 0), tf.squeeze(values, 0))
    return as_matrix(tf.matmul(weights, values))


class Constants:
    """Operands that get no gradient from TensorFlow. Each is read once, before any loop."""

    def __init__(self, mixed_precision: bool) -> None:
        self._mixed_precision = mixed_precision
        self._tensors: dict[int, tuple[object, tf.Tensor]] = {}

    def narrowed(self, x: tf.Tensor) -> tf.Tensor:
        return tf.cast(x, tf.bfloat16) if self._mixed_precision else x

    def stopped(self, operand: keras.Variable | tf.Tensor) -> tf.Tensor:
        if id(operand) not in self._tensors:
            tensor = operand
            if isinstance(operand, keras.Variable):
                tensor = self.narrowed(tf.convert_to_tensor(operand.value))
            self._tensors[id(operand)] = operand, tf.stop_gradient(tensor)
        return self._tensors[id(operand)][1]

    def holds(self, tensor: tf.Tensor) -> bool:
        return any(tensor is stopped for _, stopped in self._tensors.values())

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        matrix = self.stopped(kernel)

        @tf.custom_gradient
        def apply(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
            y = product(x, matrix, transposed)

            def backward(dy: tf.Tensor) -> tf.Tensor:
                dy = tf.convert_to_tensor(dy)
                dy.set_shape(y.shape)
                return product(dy, matrix, not transposed)

            return y, backward

        return tf.cast(apply(self.narrowed(x)), x.dtype)


class QuickProducts(Products):
    """Products for code that needs no gradient of the weights, such as search.

    Args:
        batched: Use `batched_matmul` for large matrices. A Transformer's search is faster with
            it, and a recurrent model's slower.
    """

    def __init__(self, batched: bool = False) -> None:
        self._batched = batched

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        is_large = min(kernel.shape) >= _LARGE_MATRIX
        matmul = batched_matmul if self._batched and is_large else tf.matmul
        return product(x, tf.convert_to_tensor(kernel.value), transposed, matmul)
