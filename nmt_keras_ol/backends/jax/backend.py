"""The `Backend` interface, in JAX."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import keras
from jax import numpy as jnp

from nmt_keras_ol.backends.interface import Backend, Variables
from nmt_keras_ol.backends.jax.compiled import Compiled, rounded_tokens, shared
from nmt_keras_ol.model.products import Products


class JaxBackend(Backend):
    has_fixed_shapes = True

    def compile(
        self,
        function: Callable[..., Any],
        signature: Sequence[Any] | None = None,
        reads: Variables = (),
        writes: Variables = (),
        name: str | None = None,
    ) -> Compiled:
        return Compiled(function, signature, reads, writes)

    def traced_once(self, function: Callable[..., Any], reads: Variables) -> Compiled:
        return Compiled(function, None, reads, ())

    def keep_graphs(self, model: keras.Model, folder: Path, warn: Callable[[str], None]) -> None:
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
        return shared(variable.value)


class _NarrowProducts(Products):
    def multiply(self, x: jax.Array, kernel: keras.Variable, transposed: bool) -> jax.Array:
        matrix = kernel.value.astype(jnp.bfloat16)
        return (x.astype(jnp.bfloat16) @ (matrix.T if transposed else matrix)).astype(x.dtype)
