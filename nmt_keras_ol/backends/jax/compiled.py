"""A function of Keras variables, as a pure function that JAX compiles once for each shape."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import jax
import keras
import numpy as np

from nmt_keras_ol.backends.interface import Variables

_FEWEST_TOKENS, _FEW_ROWS = 16, 8
# Results that nothing but their variable holds. An update may write over these.
_unshared = weakref.WeakValueDictionary[int, jax.Array]()


class Compiled:
    def __init__(
        self,
        function: Callable[..., Any],
        signature: Sequence[Any] | None,
        reads: Variables,
        writes: Variables,
    ) -> None:
        self._function = function
        self._specs = jax.tree.leaves(signature)
        self._writes = list({id(variable): variable for variable in writes}.values())
        written = set(map(id, writes))
        self._reads = list({id(v): v for v in reads if id(v) not in written}.values())
        self._jitted = jax.jit(self._pure, donate_argnums=0)

    def __call__(self, *arguments: Any) -> Any:
        if self._specs:
            arrays, nest = jax.tree.flatten(arguments)
            arguments = jax.tree.unflatten(nest, self._padded(list(map(np.asarray, arrays))))
        old = [_to_write_over(variable.value) for variable in self._writes]
        result, new = self._jitted(old, [variable.value for variable in self._reads], arguments)
        for variable, value in zip(self._writes, new, strict=True):
            variable.assign(value)
            _unshared[id(variable.value)] = variable.value
        return result

    def _pure(self, written: list[Any], read: list[Any], arguments: Any) -> tuple[Any, list[Any]]:
        values = zip([*self._writes, *self._reads], [*written, *read], strict=True)
        with keras.StatelessScope(list(values)):
            return self._function(*arguments), [variable.value for variable in self._writes]

    def _padded(self, arrays: list[np.ndarray]) -> list[np.ndarray]:
        sizes: dict[int | str, int] = {}
        for spec, array in zip(self._specs, arrays, strict=True):
            for axis, (name, size) in enumerate(zip(spec.shape, array.shape, strict=True)):
                if isinstance(name, str):
                    size = rounded_tokens(size) if axis else _rounded_rows(size)
                sizes[name] = max(size, sizes.get(name, 0))
        padded = [np.zeros([sizes[n] for n in spec.shape], spec.dtype) for spec in self._specs]
        for larger, array in zip(padded, arrays, strict=True):
            larger[tuple(map(slice, array.shape))] = array
        return padded


def shared(value: jax.Array) -> jax.Array:
    """The same array, which no update will now write over."""
    _unshared.pop(id(value), None)
    return value


def rounded_tokens(size: int) -> int:
    return _rounded(max(size, _FEWEST_TOKENS))


def _rounded_rows(size: int) -> int:
    """One sentence and a pair of them are common, and other small batches are not."""
    return size if size <= 2 else _rounded(max(size, _FEW_ROWS))


def _rounded(size: int) -> int:
    """A power of two or, from 48 on, halfway between two: each size costs a compilation."""
    power = 1 << max(size - 1, 0).bit_length()
    return 3 * power // 4 if 32 < size <= 3 * power // 4 else power


def _to_write_over(value: jax.Array) -> jax.Array:
    return value if _unshared.pop(id(value), None) is value else value.copy()
