"""The `Backend` interface, in JAX."""

import functools
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import keras
import numpy as np
from jax import numpy as jnp

from nmt_keras_ol.backends.interface import Backend, Variables
from nmt_keras_ol.model.products import Products

_FEWEST_TOKENS, _FEW_ROWS = 16, 8
# Results that nothing but their variable holds. An update may write over these.
_unshared = weakref.WeakValueDictionary[int, jax.Array]()


class Compiled:
    """A function of Keras variables, as a pure function that JAX compiles once for each shape."""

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


class JaxBackend(Backend):
    has_fixed_shapes = True

    def compile(
        self,
        function: Callable[..., Any],
        signature: Sequence[Any] | None = None,
        reads: Variables = (),
        writes: Variables = (),
    ) -> Compiled:
        return Compiled(function, signature, reads, writes)

    def traced_once(self, function: Callable[..., Any], reads: Variables) -> Compiled:
        return Compiled(function, None, reads, ())

    def keep_compiled(self, folder: Path) -> None:
        # JAX has one folder for the whole process, and names each entry by what it computes.
        if not jax.config.values["jax_compilation_cache_dir"]:
            jax.config.update("jax_compilation_cache_dir", str(folder))
            jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)

    def rounded(self, size: int) -> int:
        return rounded_tokens(size)

    def take(self, x: Any, indices: Any, axis: int = 0, batch_dims: int = 0) -> jax.Array:
        take: Any = functools.partial(jnp.take, axis=axis - batch_dims, mode="clip")
        for _ in range(batch_dims):
            take = jax.vmap(take)
        return take(jnp.asarray(x), indices)

    def repeat_while(self, condition: Any, body: Any, start: tuple[Any, ...]) -> tuple[Any, ...]:
        return jax.lax.while_loop(lambda s: condition(*s), lambda s: tuple(body(*s)), start)

    def only_if(self, condition: Any, change: Callable[[], Any], variables: Variables) -> None:
        before = [variable.value for variable in variables]
        change()
        for variable, old in zip(variables, before, strict=True):
            variable.assign(jnp.where(condition, variable.value, old))

    def differentiate(
        self,
        loss: Callable[[], jax.Array],
        weights: Variables,
        variables: Variables,
        in_loop: bool = False,
        mixed_precision: bool = False,
    ) -> tuple[jax.Array, list[jax.Array | None]]:
        chosen = set(map(id, weights))
        others = [
            (variable, variable.value) for variable in variables if id(variable) not in chosen
        ]
        products = _NarrowProducts() if mixed_precision else Products()

        def pure(values: list[jax.Array]) -> tuple[jax.Array, list[jax.Array]]:
            mapping = [*zip(weights, values, strict=True), *others]
            with keras.StatelessScope(mapping), products.in_use():
                return loss(), [variable.value for variable, _ in others]

        (value, after), gradients = jax.value_and_grad(pure, has_aux=True)(
            [weight.value for weight in weights]
        )
        for (variable, _), new in zip(others, after, strict=True):
            variable.assign(new)  # Dropout's generators have moved on.
        return value, gradients

    def hold(self, variable: keras.Variable) -> jax.Array:
        _unshared.pop(id(variable.value), None)  # No update will now write over it.
        return variable.value


class _NarrowProducts(Products):
    def multiply(self, x: jax.Array, kernel: keras.Variable, transposed: bool) -> jax.Array:
        matrix = kernel.value.astype(jnp.bfloat16)
        return (x.astype(jnp.bfloat16) @ (matrix.T if transposed else matrix)).astype(x.dtype)
