"""XLA, TensorFlow's compiler, for the fast paths that use it."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf


def compiled(*signature: tf.TensorSpec) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator. XLA compiles the function anew for each shape that it meets."""
    return tf.function(input_signature=signature or None, jit_compile=True, autograph=False)


@functools.cache
def is_available() -> bool:
    """Whether this build of TensorFlow has XLA for the CPU."""
    with tf.init_scope():
        try:
            compiled()(lambda x: x + x)(tf.constant(1.0))
        except tf.errors.OpError:
            return False
    return True
