"""The ways in which layers use their large tensors: products, look-ups and loops.

Layers call these functions instead of `keras.ops`, so that a fast path can take them over
(see `nmt_keras_ol.backends.tensorflow.tape`) while each layer is written only once.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

import keras
from keras import ops

Tensor: TypeAlias = Any  # Its class depends on Keras's backend.
State: TypeAlias = tuple[Tensor, ...]
Step: TypeAlias = Callable[[State, Tensor], State]


class Products:
    """The plain implementation of products, look-ups and loops, for every backend."""

    def multiply(self, x: Tensor, kernel: keras.Variable, transposed: bool) -> Tensor:
        return ops.matmul(x, ops.transpose(kernel) if transposed else kernel)

    def blend(self, weights: Tensor, values: Tensor) -> Tensor:
        return ops.reshape(ops.matmul(weights, values), (-1, values.shape[-1]))

    def look_up(self, table: keras.Variable, ids: Tensor) -> Tensor:
        return ops.take(table, ids, axis=0)

    def scan(self, step: Step, state: State, inputs: Tensor) -> State:
        def advance(previous: State, x: Tensor) -> tuple[State, State]:
            following = step(previous, x)
            return following, following

        return tuple(ops.scan(advance, state, inputs)[1])

    def pad_source(self, x: Tensor, axis: int, fill: float) -> Tensor:
        return x

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)


_PLAIN = Products()
_in_use = ContextVar("products", default=_PLAIN)


def products_in_use() -> Products:
    return _in_use.get()


def multiply(x: Tensor, kernel: keras.Variable, transposed: bool = False) -> Tensor:
    """`x @ kernel`, or `x @ kernel.T`, over the last axis of `x`."""
    return _in_use.get().multiply(x, kernel, transposed)


def blend(weights: Tensor, values: Tensor) -> Tensor:
    """Weighted sums `(sentences · width, size)` of `values` that no step of a loop changes.

    `weights` is `(sentences, width, source)`, and `values` is `(sentences, source, size)`.
    """
    return _in_use.get().blend(weights, values)


def look_up(table: keras.Variable, ids: Tensor) -> Tensor:
    return _in_use.get().look_up(table, ids)


def scan(step: Step, state: State, inputs: Tensor) -> State:
    """Run `step` along `inputs` `(batch, time, size)`; return each state `(batch, time, units)`."""
    states = _in_use.get().scan(step, state, ops.transpose(inputs, (1, 0, 2)))
    return tuple(ops.transpose(part, (1, 0, 2)) for part in states)


def pad_source(x: Tensor, axis: int, fill: float = 0.0) -> Tensor:
    """`x`, for the steps of a `scan` to read. A fast path may lengthen its source axis."""
    return _in_use.get().pad_source(x, axis, fill)


def count_to(size: Tensor) -> Tensor:
    return ops.arange(0, size, dtype="int32")
