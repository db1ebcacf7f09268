"""A low-rank adapter (Hu et al. 2021): a small, learned change to each matrix of a frozen network.

Keras's own LoRA does not serve. It belongs to Keras's own layers, it changes the model, and it
forms each whole matrix anew for every product, which would slow every step of a search.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.network import Network, Output
from nmt_keras_ol.model.products import Products, Tensor, products_in_use

RANK = 32
_LEAST_SCALE = 1e-3
_TABLE_SCALE = 8.0  # A token is met seldom, so its row must move further each time.


class Change(NamedTuple):
    """What is added to a matrix `(rows, columns)`: `left @ right * scale`."""

    left: keras.Variable  # (rows, rank)
    right: keras.Variable  # (rank, columns)
    scale: keras.Variable  # (columns,), from the network's deviations, so one rate suits any model


class AdaptedNetwork(Network):
    """A network with an adapter, which at first changes nothing. Its model stays as it is.

    Args:
        matrices: Those of the frozen network's weights that get a change.
    """

    def __init__(self, frozen: Network, matrices: Sequence[keras.Variable]) -> None:
        super().__init__(frozen.text, frozen.vector_size)
        self.frozen = frozen
        self.is_set_aside = False
        self.matrices = list(matrices)
        tables = {id(embedding.table) for embedding in frozen.embeddings}
        kernels = [matrix for matrix in matrices if id(matrix) not in tables] or matrices
        deviation = float(np.mean([kernel.numpy().std() for kernel in kernels]))
        self.changes = [
            _no_change(matrix, number, id(matrix) in tables, deviation)
            for number, matrix in enumerate(matrices)
        ]
        self.weights = [w for change in self.changes for w in (change.left, change.right)]
        self.scales = [change.scale for change in self.changes]
        self.variables = [*frozen.variables, *self.weights, *self.scales]

    def start(self, source_ids: Tensor, width: int, capacity: int | None) -> tuple[Any, Any]:
        with self.applied():
            return self.frozen.start(source_ids, width, capacity)

    def step(
        self, source: Any, cache: Any, last_ids: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        with self.applied():
            return self.frozen.step(source, cache, last_ids, time, width)

    def read(
        self, source_ids: Tensor, state_below: Tensor, width: int = 1, training: bool = False
    ) -> Output:
        with self.applied():
            return self.frozen.read(source_ids, state_below, width, training)

    def applied(
        self, factors: Sequence[tuple[Tensor, Tensor]] = ()
    ) -> AbstractContextManager[None]:
        """Within this, the model's layers compute with the adapter, or with these in its place."""
        changes = [Change(left, right, 1.0) for left, right in factors] or self.changes
        by_matrix = dict(zip(map(id, self.matrices), changes, strict=True))
        return _AdaptedProducts(products_in_use(), by_matrix).in_use()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Within this, it is the frozen network, in graphs that are already compiled too."""
        before, self.is_set_aside = self.is_set_aside, True
        try:
            with _assigned(self.scales, [np.zeros(s.shape, s.dtype) for s in self.scales]):
                yield
        finally:
            self.is_set_aside = before

    @contextmanager
    def merged(self) -> Iterator[None]:
        """Within this, the model's own matrices hold the changes, so that it can be saved."""
        sums = [
            matrix + ops.matmul(left, right) * scale
            for matrix, (left, right, scale) in zip(self.matrices, self.changes, strict=True)
        ]
        with self.set_aside(), _assigned(self.matrices, sums):
            yield


def with_adapter(model: keras.Model, network: Network) -> AdaptedNetwork:
    """A new adapter on each trainable matrix of a Transformer."""
    if network.is_recurrent:
        raise InputError("Only a Transformer takes an adapter, and this model is recurrent")
    matrices = [w for w in model.trainable_weights if w.name in ("kernel", "table")]
    if not matrices:
        raise InputError("An adapter needs a trainable matrix, and this model has none")
    return AdaptedNetwork(network, matrices)


class _AdaptedProducts(Products):
    """Adds each change to the results of other products. No changed matrix is ever formed."""

    def __init__(self, plain: Products, changes: dict[int, Change]) -> None:
        self._plain = plain
        self._changes = changes

    def multiply(self, x: Tensor, kernel: keras.Variable, transposed: bool) -> Tensor:
        multiply = self._plain.multiply
        y = multiply(x, kernel, transposed)
        if id(kernel) not in self._changes:
            return y
        left, right, scale = self._changes[id(kernel)]
        if transposed:
            return y + multiply(multiply(x * scale, right, True), left, True)
        return y + multiply(multiply(x, left, False), right, False) * scale

    def look_up(self, table: keras.Variable, ids: Tensor) -> Tensor:
        rows = self._plain.look_up(table, ids)
        if id(table) not in self._changes:
            return rows
        left, right, scale = self._changes[id(table)]
        return rows + self._plain.multiply(self._plain.look_up(left, ids), right, False) * scale


def _no_change(matrix: keras.Variable, number: int, is_table: bool, deviation: float) -> Change:
    """One factor is zero: in a table, the one that has a row for each token, to learn it in.

    The other is drawn by NumPy, so that a snapshot fits both backends. All kernels share one
    `deviation`: with its own, T5's queries would hardly move.
    """
    (rows, columns), random = matrix.shape, np.random.default_rng(number)
    left, right = np.zeros((rows, RANK)), np.zeros((RANK, columns))
    if is_table:
        right = random.normal(0, columns**-0.5, right.shape)
        scale = _TABLE_SCALE * matrix.numpy().std(axis=0)
    else:
        left = random.normal(0, rows**-0.5, left.shape)
        scale = np.full(columns, deviation)
    parts = {"left": left, "right": right, "scale": np.maximum(scale, _LEAST_SCALE)}
    return Change(
        *(
            keras.Variable(
                value, dtype=matrix.dtype, trainable=name != "scale", name=f"{name}_{number}"
            )
            for name, value in parts.items()
        )
    )


@contextmanager
def _assigned(variables: Sequence[keras.Variable], values: Sequence[Tensor]) -> Iterator[None]:
    before = [ops.copy(variable) for variable in variables]
    try:
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        yield
    finally:
        for variable, value in zip(variables, before, strict=True):
            variable.assign(value)
