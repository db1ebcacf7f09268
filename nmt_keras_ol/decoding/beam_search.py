"""Batched beam search, compiled once as a TensorFlow graph for every batch size and length."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from nmt_keras_ol.decoding.best_words import Candidates, best_words
from nmt_keras_ol.decoding.ranking import Ranking
from nmt_keras_ol.gradients.matmul import QuickProducts
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, EOS, PAD, SHAPE_STEP, UNK


class Finished(NamedTuple):
    """Each sentence's ended hypotheses, best first. An empty slot scores -inf."""

    # (sentences, width, length), padded and without EOS. An unknown word is -1 - j, where j is
    # the source token that had most attention.
    ids: tf.Tensor
    log_probabilities: tf.Tensor  # (sentences, width), with EOS
    scores: tf.Tensor  # (sentences, width), by which they are ranked


class _Sentences(NamedTuple):
    """What stays the same while a sentence is searched. Each first axis is the sentence."""

    index: tf.Tensor  # Its place in the batch
    fewest: tf.Tensor  # The limits on its translation's length
    most: tf.Tensor
    real: tf.Tensor  # (sentences, source), 1 at a token
    is_word: tf.Tensor  # The same, but 0 at the EOS
    has_unknown: tf.Tensor
    source: Any


class _Beams(NamedTuple):
    """The live hypotheses. Each first axis is the sentence."""

    ids: tf.Tensor  # (sentences, width, length)
    last: tf.Tensor  # (sentences, width)
    log_probabilities: tf.Tensor  # (sentences, width), best first; -inf in an empty slot
    coverage: tf.Tensor  # (sentences, width, source)
    finished: Finished
    ended: tf.Tensor  # How many hypotheses have ended
    done: tf.Tensor


class BeamSearch:
    """No sentence's result depends on the others in its batch.

    `network` is a `Network`, or something round one that changes its logits. `extras` are the
    signatures of what its `start` takes beside the source.
    """

    def __init__(self, network: Any, settings: SearchSettings, extras: Sequence[Any] = ()) -> None:
        self._network = network
        self._ranking = Ranking(settings)
        self._width = settings.beam_size
        self._tracks_coverage = settings.coverage_penalty
        self._banned = network.codec.target_tokenizer.unspeakable_ids()
        # A public model writes UNK only to carry over a character that it could not read.
        self._carries = network.codec.source_reading is not None
        if self._carries:
            self._banned.remove(UNK)
        scalar = tf.TensorSpec((), tf.int32)
        signature = [tf.TensorSpec((None, None), tf.int32), scalar, scalar, tuple(extras)]
        self.compiled = tf.function(self._search, input_signature=signature, autograph=False)

    def __call__(
        self, source_text: np.ndarray, wanted: int = 1, *extras: Any, room: int = 0
    ) -> Finished:
        """Search padded source ids until the best `wanted` hypotheses of each are settled.

        The limit on a translation's length is at least `room`.
        """
        found = self.compiled(source_text, np.int32(wanted), np.int32(room), extras)
        return Finished(*(tensor.numpy() for tensor in found))

    def _search(
        self, source_text: tf.Tensor, wanted: tf.Tensor, room: tf.Tensor, extras: Any
    ) -> Finished:
        def finish_some(
            time: tf.Tensor, sentences: _Sentences, beams: _Beams, cache: Any, results: Finished
        ) -> tuple[Any, ...]:
            """Search until the batch can shrink, then drop the sentences that are done."""
            time, beams, cache = _while(
                lambda time, beams, cache: _slots_needed(beams.done) >= tf.size(beams.done),
                lambda time, *live: (time + 1, *self._advance(time, wanted, sentences, *live)),
                (time, beams, cache),
            )
            results = tf.nest.map_structure(
                lambda old, new: tf.tensor_scatter_nd_update(old, sentences.index[:, None], new),
                results,
                beams.finished,
            )
            remaining = tf.argsort(tf.cast(beams.done, tf.int32))[: _slots_needed(beams.done)]
            rows = self._rows(remaining, tf.range(self._width))
            return time, *_gather((sentences, beams), remaining), _gather(cache, rows), results

        with QuickProducts(batched=not self._network.is_recurrent).in_use():
            sentences, beams, cache = self._start(source_text, room, extras)
            loop = (tf.constant(0), sentences, beams, cache, beams.finished)
            return _while(lambda _, left, *__: tf.size(left.index) > 0, finish_some, loop)[-1]

    def _start(
        self, source_text: tf.Tensor, room: tf.Tensor, extras: Any
    ) -> tuple[_Sentences, _Beams, Any]:
        real = tf.cast(source_text != PAD, tf.float32)
        is_word = real * tf.cast(source_text != EOS, tf.float32)
        fewest, most = self._ranking.length_limits(tf.reduce_sum(real, axis=1))
        most, count = tf.maximum(most, room), tf.shape(source_text)[0]
        max_length = tf.reduce_max(most) + 1
        source, cache = self._network.start(source_text, self._width, max_length, *extras)
        no_ids = tf.fill((count, self._width, max_length), PAD)
        nothing = tf.fill((count, self._width), -np.inf)
        beams = _Beams(
            ids=no_ids,
            last=tf.fill((count, self._width), BOS),
            log_probabilities=tf.one_hot(tf.zeros_like(most), self._width, 0.0, -np.inf),
            coverage=tf.zeros((count, self._width, tf.shape(source_text)[1])),
            finished=Finished(no_ids, nothing, nothing),
            ended=tf.zeros_like(most),
            done=tf.zeros_like(most, tf.bool),
        )
        has_unknown = tf.reduce_any(source_text == UNK, axis=1)
        sentences = _Sentences(tf.range(count), fewest, most, real, is_word, has_unknown, source)
        return sentences, beams, cache

    def _advance(
        self, time: tf.Tensor, wanted: tf.Tensor, sentences: _Sentences, beams: _Beams, cache: Any
    ) -> tuple[_Beams, Any]:
        """Extend every hypothesis of `time` tokens by one word, or end it."""
        width, ranking = self._width, self._ranking
        last_ids = tf.reshape(beams.last, [-1])
        output, cache = self._network.step(sentences.source, cache, last_ids, time, width)
        attention = tf.reshape(output.attention, (-1, width, tf.shape(sentences.real)[1]))
        words = self._candidates(output.logits, sentences)
        choices, so_far = words.ids.shape[1], tf.reshape(beams.log_probabilities, [-1])
        extended = tf.reshape(words.log_probabilities + so_far[:, None], (-1, width * choices))
        scores, picks = tf.math.top_k(extended, width)
        last = tf.gather(tf.reshape(words.ids, (-1, width * choices)), picks, batch_dims=1)
        parents = picks // choices

        # An ending counts if it would have kept a place in the beam.
        endings = tf.reshape(words.ending + so_far, (-1, width))
        at_limit = time >= sentences.most
        ends = (endings >= scores[:, -1:]) | at_limit[:, None]
        ends &= (endings > -np.inf) & ((time >= sentences.fewest) & ~beams.done)[:, None]
        endings = tf.where(ends, endings, -np.inf)
        ranked, coverage = ranking.normalized(endings, time + 1), beams.coverage
        if self._tracks_coverage:
            ranked += ranking.coverage_penalty(coverage + attention, sentences.real)
            coverage = tf.gather(coverage + attention, parents, batch_dims=1)
        finished = self._best_of(beams.finished, Finished(beams.ids, endings, ranked))
        ended = beams.ended + tf.reduce_sum(tf.cast(ends, tf.int32), axis=1)

        best_possible = ranking.normalized(scores[:, 0], sentences.most + 1)
        unbeatable = finished.scores[:, wanted - 1] >= best_possible
        leading = finished.scores[:, 0] >= ranking.normalized(scores[:, 0], time + 1)
        done = beams.done | at_limit | unbeatable | (leading & (ended >= width))

        written = last
        if UNK not in self._banned:
            attended = tf.argmax(attention * sentences.is_word[:, None], 2, output_type=tf.int32)
            written = tf.where(last == UNK, -1 - tf.gather(attended, parents, batch_dims=1), last)
        ids = tf.gather(beams.ids, parents, batch_dims=1)
        ids = tf.where(tf.range(tf.shape(ids)[2]) == time, written[:, :, None], ids)
        rows = self._rows(tf.range(tf.shape(ids)[0]), parents)
        return _Beams(ids, last, scores, coverage, finished, ended, done), _gather(cache, rows)

    def _candidates(self, logits: tf.Tensor, sentences: _Sentences) -> Candidates:
        if not self._carries:
            return best_words(logits, self._width, self._banned)
        words = best_words(logits, self._width + 1, self._banned)
        may_carry = tf.repeat(sentences.has_unknown, self._width)[:, None]
        allowed = tf.where((words.ids != UNK) | may_carry, words.log_probabilities, -np.inf)
        return words._replace(log_probabilities=allowed)

    def _best_of(self, old: Finished, new: Finished) -> Finished:
        both = tf.nest.map_structure(lambda *parts: tf.concat(parts, axis=1), old, new)
        order = tf.math.top_k(both.scores, self._width).indices
        return tf.nest.map_structure(lambda part: tf.gather(part, order, batch_dims=1), both)

    def _rows(self, sentences: tf.Tensor, slots: tf.Tensor) -> tf.Tensor:
        """Where the network's cache keeps these slots of these sentences."""
        return tf.reshape(sentences[:, None] * self._width + slots, [-1])


def _slots_needed(done: tf.Tensor) -> tf.Tensor:
    """The live sentences, rounded up to one of a few batch sizes. Done ones idle in the rest."""
    live = tf.math.count_nonzero(~done, dtype=tf.int32)
    return tf.where(live <= 2, live, live + -live % SHAPE_STEP)


def _gather(nest: Any, indices: tf.Tensor) -> Any:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, indices), nest)


def _while(condition: Any, body: Any, start: tuple[Any, ...]) -> tuple[Any, ...]:
    """An axis that starts empty may grow."""
    shapes = tf.nest.map_structure(
        lambda tensor: tf.TensorShape([size or None for size in tensor.shape]), start
    )
    return tuple(tf.while_loop(condition, body, start, shape_invariants=shapes))
