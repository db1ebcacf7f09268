"""The numbers of `keras.random.normal`, drawn several at a time. PAR needs one for each weight.

TensorFlow's kernel draws them one by one: Philox-4x32-10 (Salmon et al. 2011) gives uniform
numbers, and the Box–Muller transform makes each two of those normal. Here the same arithmetic is
written for XLA, which turns it into vector instructions. XLA's own generators are no faster than
the kernel.

XLA makes one loop for each result, and would repeat the work that several results share. So each
stage returns its numbers side by side in one complex number, which a bitcast takes apart for free.
"""

import math

import keras
import tensorflow as tf
from tensorflow import bitwise

from nmt_keras_ol.backends.tensorflow import xla

SMALLEST_SIZE = 2**18  # Each size is compiled once, which fewer numbers would not repay.

_ROUNDS = 10
_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_WORD, _MANTISSA, _ONE = 0xFFFFFFFF, 0x007FFFFF, 0x3F800000
# Taylor's series, highest power first. Up to π/2, they are as exact as float32.
_SINE = [(-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(7))]
_COSINE = [(-1) ** n / math.factorial(2 * n) for n in reversed(range(7))]


def normal(shape: tuple[int, ...], generator: keras.random.SeedGenerator) -> tf.Tensor:
    """`keras.random.normal(shape, seed=generator)` in float32, up to rounding."""
    size = math.prod(shape)
    if size < SMALLEST_SIZE or not xla.is_available():
        return keras.random.normal(shape, dtype="float32", seed=generator)
    seed = tf.cast(generator.next() % (tf.int32.max - 1), tf.int32)  # As Keras narrows it
    key, counter = tf.raw_ops.StatelessRandomGetKeyCounter(seed=seed)
    fours = _uniform_fours(key[0], counter[1], math.ceil(size / 4))
    pairs = _normal_pairs(tf.reshape(tf.bitcast(fours, tf.complex64), [-1]))
    return tf.reshape(tf.reshape(tf.bitcast(pairs, tf.float32), [-1])[:size], shape)


@xla.compiled(
    tf.TensorSpec((), tf.uint64), tf.TensorSpec((), tf.uint64), tf.TensorSpec((), "int32")
)
def _uniform_fours(key: tf.Tensor, stream: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """`count` times four float32 numbers in [1, 2), each four in the bits of a complex128."""
    # A word is the low half of a uint64, so that a product has room for its high half.
    a, b, c, d = tf.cast(tf.range(count), tf.uint64), tf.zeros_like(key), stream, _high(stream)
    keys = [key, _high(key)]
    for _ in range(_ROUNDS):
        first, second = (a & _WORD) * _MULTIPLIERS[0], (c & _WORD) * _MULTIPLIERS[1]
        a, b, c, d = _high(second) ^ b ^ keys[0], second, _high(first) ^ d ^ keys[1], first
        keys = [word + step for word, step in zip(keys, _KEY_STEPS, strict=True)]
    a, b, c, d = ((word & _MANTISSA) | _ONE for word in (a, b, c, d))
    halves = a | bitwise.left_shift(b, 32), c | bitwise.left_shift(d, 32)
    return tf.complex(*(tf.bitcast(half, tf.float64) for half in halves))


@xla.compiled(tf.TensorSpec((None,), tf.complex64))
def _normal_pairs(uniform: tf.Tensor) -> tf.Tensor:
    """Box–Muller: u + iv, each in [1, 2), to √(−2 log(u − 1)) · (sin 2πv + i cos 2πv)."""
    radius = tf.sqrt(-2.0 * tf.math.log(tf.maximum(tf.math.real(uniform) - 1.0, 1e-7)))
    # XLA's own sine is not vectorised. This angle is half of 2πv, less whole and half turns.
    angle = math.pi * (tf.math.imag(uniform) - 1.5)
    sine = angle * tf.math.polyval(_SINE, angle * angle)
    cosine = tf.math.polyval(_COSINE, angle * angle)
    return tf.complex(-2.0 * radius * sine * cosine, radius * (sine * sine - cosine * cosine))


def _high(x: tf.Tensor) -> tf.Tensor:
    return bitwise.right_shift(x, 32)
