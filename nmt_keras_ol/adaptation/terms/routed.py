"""A network for search that can write only what an automaton allows, at the automaton's scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from keras import ops

from nmt_keras_ol.adaptation.terms.routes import DEAD, START, Routes
from nmt_keras_ol.adaptation.terms.token_kinds import SAME_STEM, TokenKinds
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.model.network import Network, Output
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.tokenizers.tokenizer import PAD

# Search wants log-probabilities. So every score is lowered by this much, and PAD, which is never
# written, takes the rest. Ranking by the mean over the tokens cancels it.
_OFFSET = 30.0


class Routed:
    def __init__(self, network: Network, kinds: TokenKinds) -> None:
        self._network = network
        self._kinds = kinds
        self.codec = network.codec
        self.is_recurrent = network.is_recurrent
        self.variables = network.variables
        specs: list[Any] = [
            Spec(("rows", "states", "edges")),
            Spec(("rows", "states", "edges")),
            Spec(("rows", "states", "edges", 2), "float32"),
            Spec(("rows", "states", SAME_STEM + 1)),
            Spec(("rows", "states"), "float32"),
            Spec(("rows", "states")),
        ]
        self.signature = Routes(*specs)

    def start(
        self, source_ids: Tensor, width: int, capacity: int | None, routes: Routes
    ) -> tuple[Any, Any]:
        source, cache = self._network.start(source_ids, width, capacity)
        return (source, routes), (
            cache,
            ops.full((ops.shape(source_ids)[0] * width,), START, "int32"),
        )

    def step(
        self, sources: Any, caches: Any, last_words: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        (source, routes), (cache, states) = sources, caches
        output, cache = self._network.step(source, cache, last_words, time, width)
        states = ops.where(time > 0, self._after(_at(routes, states, width), last_words), states)
        logits = self._scores(_at(routes, states, width), ops.log_softmax(output.logits))
        return output._replace(logits=logits), (cache, states)

    def _after(self, here: Routes, words: Tensor) -> Tensor:
        by_edge = ops.max(ops.where(here.tokens == words[:, None], here.targets, DEAD), axis=1)
        by_kind = backend.take(here.detours, backend.take(self._kinds.kinds, words), 1, 1)
        has_stem = backend.take(self._kinds.stems, words) == here.stems
        by_stem = ops.where(has_stem, here.detours[:, SAME_STEM], DEAD)
        return ops.where(by_edge != DEAD, by_edge, ops.where(by_stem != DEAD, by_stem, by_kind))

    def _scores(self, here: Routes, log_probabilities: Tensor) -> Tensor:
        is_open = here.detours != DEAD
        may_leave = backend.take(is_open, self._kinds.kinds, axis=1)
        may_leave |= is_open[:, SAME_STEM:] & (here.stems[:, None] == self._kinds.stems)
        costs = here.detour_costs[:, None] + _OFFSET
        scores = ops.where(may_leave, log_probabilities - costs, -np.inf)

        own = backend.take(log_probabilities, here.tokens, 1, 1)
        by_edge = ops.minimum(own + here.scoring[..., 0], here.scoring[..., 1]) - _OFFSET
        tokens = ops.pad(here.tokens, [[0, 0], [0, 1]], constant_values=PAD)
        by_edge = ops.where(tokens == PAD, 0.0, ops.pad(by_edge, [[0, 0], [0, 1]]))
        rows = ops.arange(ops.shape(tokens)[0], dtype="int32")[:, None] + ops.zeros_like(tokens)
        cells = ops.reshape(ops.stack([rows, tokens], axis=2), (-1, 2))
        scores = ops.scatter_update(scores, cells, ops.reshape(by_edge, (-1,)))
        return ops.reshape(scores, (-1, log_probabilities.shape[-1]))


def stacked(sentences: Sequence[Routes]) -> Routes:
    """As a batch. Zeros pad it, which mean PAD and DEAD."""

    def stack(*tables: np.ndarray) -> np.ndarray:
        shape = np.max([table.shape for table in tables], axis=0)
        return np.stack([np.pad(t, [(0, n) for n in shape - t.shape]) for t in tables])

    return Routes(*map(stack, *sentences))


def _at(routes: Routes, states: Tensor, width: int) -> Routes:
    """The row of each hypothesis's state."""
    by_sentence, rows = ops.reshape(states, (-1, width)), ops.shape(states)[0]
    found = (backend.take(table, by_sentence, 1, 1) for table in routes)
    return Routes(*(ops.reshape(part, (rows, *ops.shape(part)[2:])) for part in found))
