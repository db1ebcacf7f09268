"""The part of a backend that search uses, in NumPy. Each function means what Keras's does."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx.parser

from nmt_keras_ol.backends.interface import Backend, Variables
from nmt_keras_ol.runtime.session import Session

_SAME_IN_NUMPY = (
    *("all", "any", "arange", "array", "broadcast_to", "clip", "concatenate", "exp", "full"),
    *("full_like", "log", "matmul", "max", "maximum", "minimum", "pad", "ravel", "repeat", "shape"),
    *("square", "stack", "sum", "transpose", "where", "zeros", "zeros_like"),
)


def _top_k(x: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    places = (-x).argsort(kind="stable")[..., :k]
    return np.take_along_axis(x, places, -1), places


def _scatter_update(x: np.ndarray, places: np.ndarray, values: np.ndarray) -> np.ndarray:
    changed = x.copy()
    changed[tuple(places.T)] = values
    return changed


def _segment_sum(values: np.ndarray, segments: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros(count, values.dtype)
    np.add.at(sums, segments, values)
    return sums


def _by_runtime(operation: str) -> Callable[[np.ndarray], np.ndarray]:
    """NumPy takes five times as long over a vocabulary."""
    text = f"""<ir_version: 10, opset_import: ["": 21]>
        over_rows (float[rows, size] x) => (float[rows, size] y) {{ y = {operation}(x) }}"""
    session = Session(lambda: onnx.parser.parse_model(text), {})
    return lambda x: session({"x": x.reshape(-1, x.shape[-1])}, threads=1)["y"].reshape(x.shape)


_log_softmax = _by_runtime("LogSoftmax")


def _cross_entropy(labels: np.ndarray, logits: np.ndarray, from_logits: bool) -> np.ndarray:
    assert from_logits
    return -np.take_along_axis(_log_softmax(logits), labels[..., None], -1)[..., 0]


class NumPyBackend(Backend):
    ops = SimpleNamespace(
        **{name: getattr(np, name) for name in _SAME_IN_NUMPY},
        argsort=lambda x: x.argsort(kind="stable"),
        cast=np.asarray,
        log_softmax=_log_softmax,
        relu=lambda x: np.maximum(x, 0),
        reshape=np.ndarray.reshape,
        rsqrt=lambda x: 1 / np.sqrt(x),
        scatter_update=_scatter_update,
        segment_sum=_segment_sum,
        softmax=_by_runtime("Softmax"),
        sparse_categorical_crossentropy=_cross_entropy,
        top_k=_top_k,
    )

    def compile(
        self,
        function: Callable[..., Any],
        signature: Sequence[Any] | None = None,
        reads: Variables = (),
        writes: Variables = (),
    ) -> Callable[..., Any]:
        return np.errstate(all="ignore")(function)  # Search counts with -inf.

    def take(self, x: Any, indices: Any, axis: int = 0, batch_dims: int = 0) -> np.ndarray:
        if not batch_dims or len(x) == 1:
            return x.take(indices[0] if batch_dims else indices, axis)
        if axis > 1:
            return np.stack([own.take(i, axis - 1) for own, i in zip(x, indices, strict=True)])
        return x[np.arange(len(x)).reshape(-1, *[1] * (indices.ndim - 1)), indices]

    def repeat_while(self, condition: Any, body: Any, start: tuple[Any, ...]) -> tuple[Any, ...]:
        while condition(*start):
            start = body(*start)
        return start
