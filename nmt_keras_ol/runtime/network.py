"""A Transformer as a `Network` on ONNX Runtime, which takes and gives NumPy arrays."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import keras
import numpy as np
import onnx

from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.model.adapter import AdaptedNetwork
from nmt_keras_ol.model.network import BySentence, Network, Output
from nmt_keras_ol.model.transformer.stacks import TransformerNetwork
from nmt_keras_ol.runtime.eight_bits import round_products
from nmt_keras_ol.runtime.graphs import Graphs, Named
from nmt_keras_ol.runtime.numpy_backend import NumPyBackend
from nmt_keras_ol.runtime.session import Session, cores
from nmt_keras_ol.text.tokenizers.tokenizer import BOS

_threads = ContextVar("threads", default=cores())


class RuntimeNetwork(Network):
    """The model's weights as they are now, in eight bits, with an adapter that may go on learning.

    Rounding magnifies the least difference in a sum. So only sentences that are padded to the same
    length should share a batch, and then none depends on the others.
    """

    own_backend = NumPyBackend()

    def __init__(
        self, model: keras.Model, network: TransformerNetwork, adapter: AdaptedNetwork | None
    ) -> None:
        super().__init__(network.text, network.vector_size)
        self._adapter = adapter
        self._graphs = Graphs(model, network, adapter)
        self._weights = {f"weight_{n}": _value(weight) for n, weight in enumerate(model.weights)}
        output = network.output_layer.kernel if network.output_layer else network.embed_target.table
        self._output = f"weight_{list(map(id, model.weights)).index(id(output))}"
        self._sessions = {
            name: Session(functools.partial(self._rounded, name), self._weights, name == "step")
            for name in ("start", "step", "read", "logits")
        }
        self._foreseen: Sequence[int] = ()
        self._factors: Named = {}
        self._factors_label: Hashable = None

    def start(self, source_ids: np.ndarray, width: int, capacity: int | None) -> tuple[Any, Any]:
        label = self.weights_label, self._adapter and self._adapter.is_set_aside
        if self._adapter and (self.weights_label is None or label != self._factors_label):
            self._factors, self._factors_label = _factors_of(self._adapter), label
        found = self._run("start", ids=source_ids.astype(np.int64), width=np.array(width, np.int64))
        source = _of_kind("source", found)
        if self._foreseen:
            found = self._run("read", **source, state_below=np.array([[BOS, *self._foreseen]]))
            return (source, self._with_logits(found)), _cache_after(found, width)
        return (source, ()), (BySentence(_of_kind("shared", found)), found["is_ancestor"])

    def step(
        self, source: Any, cache: Any, last_ids: np.ndarray, time: int, width: int
    ) -> tuple[Output, Any]:
        encoded, steps = source
        if steps and time < steps.logits.shape[1]:
            return Output(*(part[:, time].repeat(width, axis=0) for part in steps)), cache
        found = self._run(
            "step",
            **encoded,
            **cache[0].tensors,
            is_ancestor=cache[1],
            last_ids=last_ids.astype(np.int64),
            time=np.array(time, np.int64),
            width=np.array(width, np.int64),
        )
        shared = {name: found[f"next_{name}"] for name in cache[0].tensors}
        return Output(*map(found.get, Output._fields)), (BySentence(shared), found["next_is_ancestor"])

    @contextmanager
    def foreseeing(self, ids: Sequence[int]) -> Iterator[None]:
        """`start` then makes their steps in one pass."""
        self._foreseen = ids
        try:
            yield
        finally:
            self._foreseen = ()

    def read(
        self, source_ids: np.ndarray, state_below: np.ndarray, width: int = 1, training: bool = False
    ) -> Output:
        return self._with_logits(self._read(np.repeat(source_ids, width, axis=0), state_below))

    def read_states(self, source_ids: np.ndarray, state_below: np.ndarray) -> Output:
        found = self._read(source_ids, state_below)
        return Output(None, found["vectors"], found["attention"])

    def map(self, work: Callable[[Any], Any], batches: Sequence[Any]) -> list[Any]:
        """Only its products can use several cores, so a batch on each is half as fast again."""
        if 2 * len(batches) <= max(_threads.get(), 2) or _threads.get() == 1:
            return super().map(work, batches)
        with ThreadPoolExecutor(_threads.get(), initializer=_threads.set, initargs=(1,)) as pool:
            return list(pool.map(work, batches[::-1]))[::-1]  # The longest first

    def warm_ups(self) -> list[Callable[[], object]]:
        """They open what would else be opened when it is first needed. Any thread may run them."""
        opened = [(name, cores()) for name in self._sessions]
        opened += [(name, 1) for name in ("start", "step", "read")]
        return [functools.partial(self._sessions[name].open, threads) for name, threads in opened]

    def _read(self, source_ids: np.ndarray, state_below: np.ndarray) -> Named:
        (source, _), _ = self.start(source_ids, 1, None)
        return self._run("read", **source, state_below=state_below.astype(np.int64))

    def _with_logits(self, read: Named) -> Output:
        vectors = read["vectors"]
        logits = self._run("logits", vectors=vectors.reshape(-1, self.vector_size))["logits"]
        return Output(logits.reshape(*vectors.shape[:-1], -1), vectors, read["attention"])

    def _run(self, name: str, **given: np.ndarray) -> dict[str, np.ndarray]:
        return self._sessions[name](self._factors | given, _threads.get())

    def _rounded(self, name: str) -> onnx.ModelProto:
        model = self._graphs[name]
        round_products(model.graph, self._weights, self._output)
        return model


def _value(variable: keras.Variable) -> np.ndarray:
    return np.asarray(backend.hold(variable))


def _of_kind(kind: str, found: Named) -> Named:
    return {name: x for name, x in found.items() if name.startswith(kind)}


def _cache_after(read: Named, width: int) -> tuple[BySentence, np.ndarray]:
    """As steps would have left it, had every hypothesis come from the beam's first slot."""
    shared = {name: x.repeat(width, axis=2) for name, x in _of_kind("shared", read).items()}
    is_first = np.arange(width * read["vectors"].shape[1]) % width == 0
    return BySentence(shared), np.tile(is_first, (width, 1))


def _factors_of(adapter: AdaptedNetwork) -> Named:
    """Factors that change nothing are given rank 0, and then cost next to nothing."""
    factors = {}
    for n, change in enumerate(adapter.changes):
        left, right, scale = map(_value, change)
        rank = None if scale.any() and right.any() and left.any() else 0
        factors |= {f"left_{n}": left[:, :rank], f"right_{n}": right[:rank] * scale}
    return factors
