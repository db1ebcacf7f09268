"""Batched beam search, compiled once as a TensorFlow graph for every batch size and length."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from nmt_keras_ol.gradients.matmul import QuickProducts
from nmt_keras_ol.model.attention import Source
from nmt_keras_ol.model.graph import Network
from nmt_keras_ol.model.products import State
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.tokenizer import BOS, EOS, PAD

_SPARE_LENGTH = 10


class Best(NamedTuple):
    """The best finished hypothesis of each sentence."""

    ids: tf.Tensor  # (sentences, length), padded and without EOS
    log_probability: tf.Tensor  # (sentences,), with EOS
    rank_score: tf.Tensor  # (sentences,), the same after length normalisation


class _Beams(NamedTuple):
    """The sentences still being searched. Every tensor's first axis is the sentence."""

    index: tf.Tensor  # The sentence's place in the batch
    limit: tf.Tensor  # The most tokens that its translation may have
    ids: tf.Tensor  # (sentences, width, length)
    last: tf.Tensor  # (sentences, width)
    scores: tf.Tensor  # (sentences, width), best first; -inf in an empty slot
    state: State  # Each (sentences, width, size)
    best: Best
    finished: tf.Tensor  # How many hypotheses have ended
    done: tf.Tensor


class BeamSearch:
    """Call with padded source ids `(sentences, source)`; returns `Best`.

    No sentence's result depends on the others in its batch.
    """

    def __init__(self, network: Network, settings: SearchSettings) -> None:
        self._network = network
        self._settings = settings
        self._width = settings.beam_size
        self._alpha = settings.alpha_factor if settings.normalize_sampling else 0.0
        tokenizer = network.text.codec.target_tokenizer
        self._not_words = np.zeros(len(tokenizer), np.float32)
        self._not_words[[EOS, *tokenizer.unspeakable_ids()]] = -np.inf
        signature = [tf.TensorSpec((None, None), tf.int32)]
        self.compiled = tf.function(self._search, input_signature=signature, autograph=False)

    def __call__(self, source_text: np.ndarray) -> Best:
        return Best(*(tensor.numpy() for tensor in self.compiled(source_text)))

    def _search(self, source_text: tf.Tensor) -> Best:
        with QuickProducts().in_use():
            source, beams = self._start(source_text)
            loop = (tf.constant(0), source, beams, beams.best)
            return tf.while_loop(
                lambda time, source, beams, results: tf.size(beams.index) > 0,
                self._finish_some,
                loop,
                shape_invariants=tf.nest.map_structure(lambda tensor: tensor.shape, loop),
            )[-1]

    def _start(self, source_text: tf.Tensor) -> tuple[Source, _Beams]:
        annotations, real = self._network.annotate(source_text)
        source, state = self._network.decoder.prepare(annotations, real, self._width)
        length = tf.reduce_sum(tf.cast(real, tf.float32), axis=1) - 1.0
        limit = tf.cast(length * self._settings.maxlen_given_x_factor, tf.int32) + _SPARE_LENGTH
        if self._settings.max_output_text_len_test:
            limit = tf.minimum(limit, self._settings.max_output_text_len_test)
        sentences, longest = tf.shape(source_text)[0], tf.reduce_max(limit) + 1
        nothing = tf.fill((sentences,), -np.inf)
        return source, _Beams(
            index=tf.range(sentences),
            limit=limit,
            ids=tf.fill((sentences, self._width, longest), PAD),
            last=tf.fill((sentences, self._width), BOS),
            scores=tf.one_hot(tf.zeros_like(limit), self._width, 0.0, -np.inf),
            state=self._by_sentence(state),
            best=Best(tf.fill((sentences, longest), PAD), nothing, nothing),
            finished=tf.zeros_like(limit),
            done=tf.zeros_like(limit, tf.bool),
        )

    def _finish_some(
        self, time: tf.Tensor, source: Source, beams: _Beams, results: Best
    ) -> tuple[tf.Tensor, Source, _Beams, Best]:
        """Search until some sentence is done, then drop it so that it costs nothing more."""
        time, beams = tf.while_loop(
            lambda time, beams: ~tf.reduce_any(beams.done),
            lambda time, beams: (time + 1, self._advance(time, source, beams)),
            (time, beams),
        )
        results = tf.nest.map_structure(
            lambda old, new: tf.tensor_scatter_nd_update(old, beams.index[:, None], new),
            results,
            beams.best,
        )
        remaining = tf.where(~beams.done)[:, 0]
        source, beams = tf.nest.map_structure(lambda t: tf.gather(t, remaining), (source, beams))
        return time, source, beams, results

    def _advance(self, time: tf.Tensor, source: Source, beams: _Beams) -> _Beams:
        """Extend every hypothesis of `time` tokens by one word, or end it."""
        state, log_probabilities = self._predict(source, beams)
        choices = min(self._width, len(self._not_words))
        word_scores, words = tf.math.top_k(log_probabilities + self._not_words, choices)
        extended = tf.reshape(word_scores + beams.scores[:, :, None], (-1, self._width * choices))
        scores, picks = tf.math.top_k(extended, self._width)
        parents = picks // choices
        last = tf.gather(tf.reshape(words, (-1, self._width * choices)), picks, batch_dims=1)

        # An ending counts if it would have kept a place in the beam. Nothing ends empty.
        endings = beams.scores + log_probabilities[:, :, EOS]
        at_limit = time >= beams.limit
        ends = ((endings >= scores[:, -1:]) | at_limit[:, None]) & (endings > -np.inf) & (time > 0)
        best = self._better(beams.best, tf.where(ends, endings, -np.inf), beams.ids, time + 1)
        finished = beams.finished + tf.reduce_sum(tf.cast(ends, tf.int32), axis=1)

        unbeatable = best.rank_score >= self._normalized(scores[:, 0], beams.limit + 1)
        leading = best.rank_score >= self._normalized(scores[:, 0], time + 1)
        ids, *state = (tf.gather(t, parents, batch_dims=1) for t in (beams.ids, *state))
        is_now = tf.range(tf.shape(ids)[2]) == time
        return beams._replace(
            ids=tf.where(is_now, last[:, :, None], ids),
            last=last,
            scores=scores,
            state=tuple(state),
            best=best,
            finished=finished,
            done=at_limit | unbeatable | (leading & (finished >= self._width)),
        )

    def _predict(self, source: Source, beams: _Beams) -> tuple[State, tf.Tensor]:
        """The next states, and the log-probabilities `(sentences, width, vocabulary)`."""
        network, decoder = self._network, self._network.decoder
        words, projected = decoder.project_inputs(
            network.embed_target(tf.reshape(beams.last, [-1]))
        )
        state = tuple(tf.reshape(part, (-1, part.shape[-1])) for part in beams.state)
        state = decoder.step(state, projected, source, self._width)
        logits = network.logits(decoder.readout(state, words))
        return self._by_sentence(state), self._by_sentence((tf.nn.log_softmax(logits),))[0]

    def _better(self, best: Best, endings: tf.Tensor, ids: tf.Tensor, length: tf.Tensor) -> Best:
        """`best`, replaced wherever one of the hypotheses that end now beats it."""
        log_probability = tf.reduce_max(endings, axis=1)
        rank_score = self._normalized(log_probability, length)
        wins = rank_score > best.rank_score
        winner = tf.gather(ids, tf.argmax(endings, axis=1), batch_dims=1)
        return Best(
            tf.where(wins[:, None], winner, best.ids),
            tf.where(wins, log_probability, best.log_probability),
            tf.where(wins, rank_score, best.rank_score),
        )

    def _normalized(self, log_probability: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        return log_probability / tf.cast(length, tf.float32) ** self._alpha

    def _by_sentence(self, rows: State) -> State:
        return tuple(tf.reshape(part, (-1, self._width, part.shape[-1])) for part in rows)
