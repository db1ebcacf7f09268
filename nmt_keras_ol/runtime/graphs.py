"""A Keras network's parts as ONNX graphs. They hold no weights, and are kept for the next start."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import onnx
from google.protobuf.message import DecodeError

from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.backends.interface import IDS, Spec
from nmt_keras_ol.hub.cache import cache_folder
from nmt_keras_ol.model.adapter import AdaptedNetwork
from nmt_keras_ol.model.network import BySentence
from nmt_keras_ol.model.transformer.attention import Cache, KeysAndValues
from nmt_keras_ol.model.transformer.stacks import Source, TransformerNetwork
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.storage.replacing import replacing

Named = dict[str, Any]
_PACKAGE = Path(__file__).parents[1]
_CODE = ("model/**/*.py", "runtime/graphs.py", "backends/tensorflow/onnx_graph.py")


class Graphs:
    """The graphs `start`, `step`, `read` and `logits` of one network.

    Their inputs and outputs have names. `source_…`, `shared_…` and `is_ancestor` are the parts of
    the network's source and cache, and `left_…` and `right_…` the factors of an adapter.
    """

    def __init__(
        self, model: keras.Model, network: TransformerNetwork, adapter: AdaptedNetwork | None
    ) -> None:
        self._model = model
        self._network = network
        self._adapter = adapter
        shape = network.decoder.architecture
        seen = Spec(("sentences", shape.heads, "tokens", shape.head_size), "float32")
        self._parts = range(2 * shape.decoder_layers)
        source = {f"source_{n}": seen for n in self._parts}
        source["source_bias"] = Spec(("sentences", 1, 1, "tokens"), "float32")
        cache = {f"shared_{n}": seen for n in self._parts}
        cache["is_ancestor"] = Spec(("rows", "tokens"), "bool")
        place = {"last_ids": Spec(("rows",)), "time": Spec(()), "width": Spec(())}
        self._functions: dict[str, tuple[Callable[[Named], Named], dict[str, Spec]]] = {
            "start": (self._start, {"ids": IDS}),
            "step": (self._step, source | cache | place),
            "read": (self._read, source | {"state_below": IDS}),
            "logits": (self._logits, {"vectors": Spec(("rows", network.vector_size), "float32")}),
        }

    def all(self) -> dict[str, onnx.ModelProto]:
        """Raises NotImplementedError if the network has an operation that cannot be converted."""
        return {name: self._kept(name) for name in self._functions}

    def _kept(self, name: str) -> onnx.ModelProto:
        """A graph can be made again, so a cache that cannot be read or written is no error."""
        path = cache_folder() / "graphs" / f"{self._key}-{name}.onnx"
        with contextlib.suppress(OSError, DecodeError, onnx.checker.ValidationError):
            onnx.checker.check_model(graph := onnx.load_model_from_string(path.read_bytes()))
            return graph
        graph = self._converted(*self._functions[name])
        with contextlib.suppress(OSError), replacing(path, rescue=False) as temporary:
            temporary.write_bytes(graph.SerializeToString())
        return graph

    @functools.cached_property
    def _key(self) -> str:
        """Of all that a graph depends on, which is neither the weights nor the tokenizers."""
        layers = [each for each in self._model.layers if each is not self._network.text]
        configs = [{**each.get_config(), "name": None} for each in layers]
        adapted = self._adapter.matrices if self._adapter else []
        shapes = [(w.shape, any(w is each for each in adapted)) for w in self._model.weights]
        code = sorted(path for pattern in _CODE for path in _PACKAGE.glob(pattern))
        return fingerprint([repr(configs), repr(shapes), keras.__version__, *code])

    def _converted(
        self, function: Callable[[Named], Named], signature: dict[str, Spec]
    ) -> onnx.ModelProto:
        if not (adapter := self._adapter):
            return backend.onnx_graph(function, signature, self._model.weights)
        numbers, factors = range(len(adapter.matrices)), {}
        for n, matrix in enumerate(adapter.matrices):
            factors[f"left_{n}"] = Spec((matrix.shape[0], "rank"), "float32")
            factors[f"right_{n}"] = Spec(("rank", matrix.shape[1]), "float32")

        def adapted(given: Named) -> Named:
            with adapter.applied([(given[f"left_{n}"], given[f"right_{n}"]) for n in numbers]):
                return function(given)

        return backend.onnx_graph(adapted, signature | factors, self._model.weights)

    def _start(self, given: Named) -> Named:
        source, _ = self._network.start(given["ids"], 1, None)
        return _numbered("source", source.by_block) | {"source_bias": source.bias}

    def _step(self, given: Named) -> Named:
        cache = Cache(BySentence(self._by_block(given, "shared")), given["is_ancestor"])
        place = given["last_ids"], given["time"], given["width"]
        output, cache = self._network.step(self._source(given), cache, *place)
        following = _numbered("next_shared", cache.by_block)
        return output._asdict() | following | {"next_is_ancestor": cache.is_ancestor}

    def _read(self, given: Named) -> Named:
        embedded = self._network.embed_target(given["state_below"])
        vectors, attention, seen = self._network.decoder.read(self._source(given), embedded, False)
        return {"vectors": vectors, "attention": attention} | _numbered("shared", seen)

    def _logits(self, given: Named) -> Named:
        return {"logits": self._network.logits(given["vectors"])}

    def _source(self, given: Named) -> Source:
        return Source(self._by_block(given, "source"), given["source_bias"])

    def _by_block(self, given: Named, kind: str) -> tuple[KeysAndValues, ...]:
        pairs = ((given[f"{kind}_{n}"], given[f"{kind}_{n + 1}"]) for n in self._parts[::2])
        return tuple(KeysAndValues(*pair) for pair in pairs)


def _numbered(kind: str, nest: Any) -> Named:
    return {f"{kind}_{n}": x for n, x in enumerate(keras.tree.flatten(nest))}
