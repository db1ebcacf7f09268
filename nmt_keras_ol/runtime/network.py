"""A Transformer as a `Network` on ONNX Runtime, which takes and gives NumPy arrays."""

import copy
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
from nmt_keras_ol.runtime.eight_bits import long_factors, round_products, rounded_factors
from nmt_keras_ol.runtime.graphs import Graphs, Named
from nmt_keras_ol.runtime.numpy_backend import NumPyBackend
from nmt_keras_ol.runtime.session import Session, cores
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, SHAPE_STEP, pad

_KEPT_SOURCES = 16  # A suggestion's is needed again for its completions and its corrections.
_threads = ContextVar("threads", default=0)  # 0: one for each core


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
        weights = {f"weight_{n}": _value(weight) for n, weight in enumerate(model.weights)}
        layer = network.output_layer
        output = list(map(id, model.weights)).index(
            id(layer.kernel if layer else network.embed_target.table)
        )
        graphs = Graphs(model, network, adapter).all()

        def rounded(name: str) -> onnx.ModelProto:
            converted = copy.deepcopy(graphs[name])
            round_products(converted.graph, weights, f"weight_{output}")
            return converted

        self._sessions = {
            name: Session(functools.partial(rounded, name), weights, in_a_loop=name == "step")
            for name in graphs
        }
        self._adapter = adapter
        self._scales = list(map(_value, adapter.scales)) if adapter else []
        self._long = {n: kind for g in graphs.values() for n, kind in long_factors(g.graph).items()}
        self._factors: Named = {}
        self._factors_label: Hashable = None
        self._encoded_alone = functools.lru_cache(_KEPT_SOURCES)(self._encode_alone)
        self._foreseen: Sequence[int] = ()

    def start(self, source_ids: np.ndarray, width: int, capacity: int | None) -> tuple[Any, Any]:
        encoded = self._encoded(source_ids)
        if self._foreseen:
            read = self._run("read", **encoded, state_below=np.array([[BOS, *self._foreseen]]))
            seen = {name: x for name, x in read.items() if name.startswith("shared_")}
            return (encoded, self._with_logits(read)), _cache_with(seen, width)
        seen = {f"shared_{n}": encoded[f"source_{n}"][:, :, :0] for n in range(len(encoded) - 1)}
        return (encoded, ()), _cache_with(seen, width)

    def step(
        self, source: Any, cache: Any, last_ids: np.ndarray, time: int, width: int
    ) -> tuple[Output, Any]:
        (encoded, foreseen), ((seen,), is_ancestor) = source, cache
        if foreseen and time < foreseen.logits.shape[1]:
            return Output(*(part[:, time].repeat(width, axis=0) for part in foreseen)), cache
        place = {"last_ids": last_ids, "time": time, "width": width}
        place = {name: np.asarray(value, np.int64) for name, value in place.items()}
        found = self._run("step", **encoded, **seen, **place, is_ancestor=is_ancestor)
        seen = {name: found[f"next_{name}"] for name in seen}
        return Output(*map(found.get, Output._fields)), (
            BySentence(seen),
            found["next_is_ancestor"],
        )

    def read(
        self,
        source_ids: np.ndarray,
        state_below: np.ndarray,
        width: int = 1,
        training: bool = False,
    ) -> Output:
        return self._with_logits(self._read(source_ids.repeat(width, axis=0), state_below))

    def read_states(self, source_ids: np.ndarray, state_below: np.ndarray) -> Output:
        found = self._read(source_ids, state_below)
        return Output(None, found["vectors"], found["attention"])

    @contextmanager
    def foreseeing(self, ids: Sequence[int]) -> Iterator[None]:
        """`start` then makes their steps in one pass."""
        self._foreseen = ids
        try:
            yield
        finally:
            self._foreseen = ()

    def map(self, work: Callable[[Any], Any], batches: Sequence[Any]) -> list[Any]:
        """Only the products can use several cores, so it is faster to give each core a batch."""
        if cores() == 1 or 2 * len(batches) <= max(cores(), 2):
            return super().map(work, batches)
        with ThreadPoolExecutor(cores(), initializer=_threads.set, initargs=(1,)) as pool:
            return list(pool.map(work, batches[::-1]))[::-1]  # The longest first

    def warm_ups(self) -> list[Callable[[], object]]:
        """They open what would else be opened when it is first needed. Any thread may run them."""
        opened = [(name, cores()) for name in self._sessions]
        opened += [(name, 1) for name in ("start", "step", "read")]
        return [functools.partial(self._sessions[name].open, threads) for name, threads in opened]

    def _encoded(self, source_ids: np.ndarray) -> Named:
        """Every run of the network begins here, so the adapter is read here."""
        if adapter := self._adapter:
            label = self.weights_label, adapter.is_set_aside
            if self.weights_label is None or label != self._factors_label:
                factors = _factors_of(adapter, self._scales)
                self._factors = factors | rounded_factors(factors, self._long)
                self._factors_label = label
                self._encoded_alone.cache_clear()
        if len(source_ids) == 1:
            return self._encoded_alone(*source_ids[0].tolist())
        return self._run("start", ids=source_ids.astype(np.int64))

    def _encode_alone(self, *ids: int) -> Named:
        return self._run("start", ids=np.array([ids], np.int64))

    def _read(self, source_ids: np.ndarray, state_below: np.ndarray) -> Named:
        encoded = self._encoded(pad(source_ids.tolist(), SHAPE_STEP))
        found = self._run("read", **encoded, state_below=state_below.astype(np.int64))
        return found | {"attention": found["attention"][:, :, : source_ids.shape[1]]}

    def _with_logits(self, read: Named) -> Output:
        vectors = read["vectors"]
        logits = self._run("logits", vectors=vectors.reshape(-1, self.vector_size))["logits"]
        return Output(logits.reshape(*vectors.shape[:-1], -1), vectors, read["attention"])

    def _run(self, name: str, **given: Any) -> Named:
        return self._sessions[name](self._factors | given, _threads.get() or cores())


def _value(variable: keras.Variable) -> np.ndarray:
    return np.asarray(backend.hold(variable))


def _cache_with(seen: Named, width: int) -> tuple[BySentence, np.ndarray]:
    """The cache after these keys and values, as if each had come from the beam's first slot."""
    sentences, _, steps, _ = seen["shared_0"].shape
    is_ancestor = np.tile(np.arange(steps * width) % width == 0, (sentences * width, 1))
    return BySentence({name: x.repeat(width, axis=2) for name, x in seen.items()}), is_ancestor


def _factors_of(adapter: AdaptedNetwork, scales: Sequence[np.ndarray]) -> Named:
    """Factors that change nothing are given rank 0, and then cost next to nothing."""
    factors: Named = {}
    for n, (change, scale) in enumerate(zip(adapter.changes, scales, strict=True)):
        left, right = _value(change.left), _value(change.right)
        rank = None if not adapter.is_set_aside and right.any() and left.any() else 0
        factors |= {f"left_{n}": left[:, :rank], f"right_{n}": right[:rank] * scale}
    return factors
