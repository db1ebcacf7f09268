"""A search in which the network can write only the sentences of a lattice."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from keras import ops

from nmt_keras_ol.adaptation.terms.writing.lattice import DEAD, START, Edges, Lattice
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.decoding.beam_search import BeamSearch
from nmt_keras_ol.model.network import Network, Output
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, SHAPE_STEP, UNK, pad

_WIDTH = 4
_BATCH_SENTENCES = 32


class Written(NamedTuple):
    text: str
    score: float  # Its log-probability less its costs; -inf if the network cannot spell it.


class ConfinedSearch:
    """Lets the network choose each lattice's best sentence."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, sources: Sequence[str], lattices: Sequence[Lattice]) -> list[Written]:
        written = {}
        order = sorted(range(len(sources)), key=lambda n: lattices[n].most_tokens)
        for batch in chunks(order, _BATCH_SENTENCES):
            source_ids = [self._network.codec.encode_source(sources[n]) for n in batch]
            edges = _stacked([lattices[n].edges() for n in batch])
            room = max(lattices[n].most_tokens for n in batch) + 1
            found = self._search(pad(source_ids, SHAPE_STEP), 1, edges, room=room)
            for n, row, score in zip(batch, found.ids[:, 0], found.scores[:, 0], strict=True):
                ids = [UNK if token < 0 else token for token in row.tolist() if token != PAD]
                written[n] = Written(lattices[n].text_of(ids), float(score))
        return [written[n] for n in range(len(sources))]

    @functools.cached_property
    def _search(self) -> BeamSearch:
        network = _Confined(self._network)
        settings = SearchSettings(beam_size=_WIDTH, normalize_sampling=False)
        return BeamSearch(network, settings, [network.signature], "term_search")


class _Confined:
    """A network for search, whose hypotheses follow the edges of an automaton."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.codec = network.codec
        self.is_recurrent = network.is_recurrent
        self.variables = network.variables
        axes = "rows", "states", "edges"
        specs: list[Any] = [Spec(axes), Spec(axes), Spec(axes, "float32")]
        self.signature = Edges(*specs)

    def start(
        self, source_ids: Tensor, width: int, capacity: int | None, edges: Edges
    ) -> tuple[Any, Any]:
        source, cache = self._network.start(source_ids, width, capacity)
        states = ops.full((ops.shape(source_ids)[0] * width,), START, "int32")
        return (source, edges), (cache, states)

    def step(
        self, sources: Any, caches: Any, last_words: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        (source, edges), (cache, states) = sources, caches
        output, cache = self._network.step(source, cache, last_words, time, width)
        before = _at(edges, states, width)
        after = ops.max(ops.where(before.tokens == last_words[:, None], before.targets, DEAD), 1)
        states = ops.where(time > 0, after, states)
        return output._replace(logits=_logits(_at(edges, states, width), output.logits)), (
            cache,
            states,
        )


def _logits(here: Edges, logits: Tensor) -> Tensor:
    """What is ruled out keeps its probability, at PAD, which search never writes."""
    scores = backend.take(ops.log_softmax(logits), here.tokens, 1, 1) - here.costs
    is_edge = here.tokens != PAD
    left = 1 - ops.sum(ops.where(is_edge, ops.exp(scores), 0.0), axis=1, keepdims=True)
    tokens = ops.pad(here.tokens, [[0, 0], [0, 1]], constant_values=PAD)
    scores = ops.where(
        tokens == PAD, ops.log(ops.maximum(left, 1e-9)), ops.pad(scores, [[0, 0], [0, 1]])
    )
    rows = ops.arange(ops.shape(tokens)[0], dtype="int32")[:, None] + ops.zeros_like(tokens)
    cells = ops.reshape(ops.stack([rows, tokens], axis=2), (-1, 2))
    found = ops.scatter_update(ops.full_like(logits, -np.inf), cells, ops.reshape(scores, (-1,)))
    return ops.reshape(found, (-1, logits.shape[-1]))


def _stacked(sentences: Sequence[Edges]) -> Edges:
    """As a batch. Zeros pad it, which mean PAD and DEAD."""

    def stack(*tables: np.ndarray) -> np.ndarray:
        shape = np.max([table.shape for table in tables], axis=0)
        return np.stack([np.pad(t, [(0, n) for n in shape - t.shape]) for t in tables])

    return Edges(*map(stack, *sentences))


def _at(edges: Edges, states: Tensor, width: int) -> Edges:
    """The row of each hypothesis's state."""
    by_sentence, rows = ops.reshape(states, (-1, width)), ops.shape(states)[0]
    found = (backend.take(table, by_sentence, 1, 1) for table in edges)
    return Edges(*(ops.reshape(part, (rows, -1)) for part in found))
