"""A network for search that can write only what an automaton allows, at the automaton's scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from nmt_keras_ol.model.network import Network, Output
from nmt_keras_ol.terms.routes import DEAD, START, Routes
from nmt_keras_ol.terms.token_kinds import SAME_STEM, TokenKinds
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
        self.signature = Routes(
            tf.TensorSpec((None, None, None), tf.int32),
            tf.TensorSpec((None, None, None), tf.int32),
            tf.TensorSpec((None, None, None, 2), tf.float32),
            tf.TensorSpec((None, None, SAME_STEM + 1), tf.int32),
            tf.TensorSpec((None, None), tf.float32),
            tf.TensorSpec((None, None), tf.int32),
        )

    def start(
        self, source_ids: tf.Tensor, width: int, max_length: tf.Tensor, routes: Routes
    ) -> tuple[Any, Any]:
        source, cache = self._network.start(source_ids, width, max_length)
        return (source, routes), (cache, tf.fill((tf.shape(source_ids)[0] * width,), START))

    def step(
        self, sources: Any, caches: Any, last_words: tf.Tensor, time: tf.Tensor, width: int
    ) -> tuple[Output, Any]:
        (source, routes), (cache, states) = sources, caches
        output, cache = self._network.step(source, cache, last_words, time, width)
        states = tf.where(time > 0, self._after(_at(routes, states, width), last_words), states)
        logits = self._scores(_at(routes, states, width), tf.nn.log_softmax(output.logits))
        return output._replace(logits=logits), (cache, states)

    def _after(self, here: Routes, words: tf.Tensor) -> tf.Tensor:
        by_edge = tf.reduce_max(tf.where(here.tokens == words[:, None], here.targets, DEAD), axis=1)
        by_kind = tf.gather(here.detours, tf.gather(self._kinds.kinds, words), batch_dims=1)
        has_stem = tf.gather(self._kinds.stems, words) == here.stems
        by_stem = tf.where(has_stem, here.detours[:, SAME_STEM], DEAD)
        return tf.where(by_edge != DEAD, by_edge, tf.where(by_stem != DEAD, by_stem, by_kind))

    def _scores(self, here: Routes, log_probabilities: tf.Tensor) -> tf.Tensor:
        is_open = here.detours != DEAD
        may_leave = tf.gather(is_open, self._kinds.kinds, axis=1)
        may_leave |= is_open[:, SAME_STEM:] & (here.stems[:, None] == self._kinds.stems)
        costs = here.detour_costs[:, None] + _OFFSET
        scores = tf.where(may_leave, log_probabilities - costs, -np.inf)

        own = tf.gather(log_probabilities, here.tokens, batch_dims=1)
        by_edge = tf.minimum(own + here.scoring[..., 0], here.scoring[..., 1]) - _OFFSET
        tokens = tf.pad(here.tokens, [[0, 0], [0, 1]], constant_values=PAD)
        by_edge = tf.where(tokens == PAD, 0.0, tf.pad(by_edge, [[0, 0], [0, 1]]))
        rows = tf.broadcast_to(tf.range(tf.shape(tokens)[0])[:, None], tf.shape(tokens))
        scores = tf.tensor_scatter_nd_update(scores, tf.stack([rows, tokens], axis=2), by_edge)
        return tf.ensure_shape(scores, log_probabilities.shape)


def stacked(sentences: Sequence[Routes]) -> Routes:
    """As a batch. Zeros pad it, which mean PAD and DEAD."""

    def stack(*tables: np.ndarray) -> np.ndarray:
        shape = np.max([table.shape for table in tables], axis=0)
        return np.stack([np.pad(t, [(0, n) for n in shape - t.shape]) for t in tables])

    return Routes(*map(stack, *sentences))


def _at(routes: Routes, states: tf.Tensor, width: int) -> Routes:
    """The row of each hypothesis's state."""
    places = tf.stack([tf.range(tf.size(states)) // width, states], axis=1)
    return Routes(*(tf.gather_nd(table, places) for table in routes))
