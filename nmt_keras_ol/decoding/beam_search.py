"""Batched beam search. On Keras it is compiled whole."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from keras import tree

from nmt_keras_ol.backends.interface import IDS, Spec
from nmt_keras_ol.decoding.arrays import backend, compiled, ops
from nmt_keras_ol.decoding.best_words import Candidates, best_words
from nmt_keras_ol.model.network import Network, reordered
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, EOS, PAD, SHAPE_STEP, UNK

_Key = TypeVar("_Key")
_BATCH_TOKENS = 640


class Finished(NamedTuple):
    """Each sentence's ended hypotheses, best first. An empty slot scores -inf."""

    # (sentences, width, length), padded and without EOS. An unknown word is -1 - j, where j is
    # the source token that had most attention.
    ids: Tensor
    log_probabilities: Tensor  # (sentences, width), with EOS
    scores: Tensor  # (sentences, width), by which they are ranked


class _Sentences(NamedTuple):
    """What stays the same while a sentence is searched. Each first axis is the sentence."""

    index: Tensor  # Its place in the batch
    fewest: Tensor  # The limits on its translation's length
    most: Tensor
    real: Tensor  # (sentences, source), 1 at a token
    is_word: Tensor  # The same, but 0 at the EOS
    has_unknown: Tensor
    source: Any


class _Beams(NamedTuple):
    """The live hypotheses. Each first axis is the sentence."""

    ids: Tensor  # (sentences, width, length)
    last: Tensor  # (sentences, width)
    log_probabilities: Tensor  # (sentences, width), best first; -inf in an empty slot
    coverage: Tensor  # (sentences, width, source)
    finished: Finished
    ended: Tensor  # How many hypotheses have ended
    done: Tensor


class BeamSearch:
    """Beam search over a `Network`. No sentence's result depends on the others in its batch.

    `network` is a `Network`, or something round one that changes its logits. `extras` are the
    signatures of what its `start` takes beside the source.
    """

    def __init__(
        self,
        network: Any,
        settings: SearchSettings,
        extras: Sequence[Any] = (),
    ) -> None:
        self._network = network
        self._ranking = Ranking(settings)
        self._width = settings.beam_size
        self._tracks_coverage = settings.coverage_penalty
        self._banned = network.codec.target_tokenizer.unspeakable_ids()
        # A public model writes UNK only to carry over a character that it could not read.
        self._carries = network.codec.source_reading is not None
        if self._carries:
            self._banned.remove(UNK)
        self._signature = [IDS, Spec(()), Spec(()), tuple(extras)]
        self.compiled: dict[int | None, Callable[..., Any]] = {}  # By the network's capacity

    def __call__(
        self, source_text: np.ndarray, wanted: int = 1, *extras: Any, room: int = 0
    ) -> Finished:
        """Search padded source ids until the best `wanted` hypotheses of each are settled.

        The limit on a translation's length is at least `room`.
        """
        capacity = None
        if backend.has_fixed_shapes:
            capacity = self._ranking.bound(backend.rounded(source_text.shape[1]))
            capacity = 1 + (capacity if room <= capacity else backend.rounded(room))
        if capacity not in self.compiled:
            self.compiled[capacity] = compiled(
                partial(self._search, capacity), self._signature, self._network
            )
        found = self.compiled[capacity](source_text, np.int32(wanted), np.int32(room), extras)
        return Finished(*(np.asarray(tensor)[: len(source_text)] for tensor in found))

    def best(self, source_text: Tensor) -> Finished:
        """The plain search, as a part of another graph."""
        return self._search(None, source_text, 1, 0, ())

    def _search(
        self, capacity: int | None, source_text: Tensor, wanted: Tensor, room: Tensor, extras: Any
    ) -> Finished:
        def advance_while(goes_on: Any, time: Tensor, sentences: _Sentences, *live: Any) -> Any:
            return backend.repeat_while(
                lambda time, beams, cache: goes_on(beams.done),
                lambda time, *live: (time + 1, *self._advance(time, wanted, sentences, *live)),
                (time, *live),
            )

        def finish_some(
            time: Tensor, sentences: _Sentences, beams: _Beams, cache: Any, results: Finished
        ) -> tuple[Any, ...]:
            """Search until the batch can shrink, then drop the sentences that are done."""
            time, beams, cache = advance_while(self._fills_its_batch, time, sentences, beams, cache)
            pairs, places = zip(results, beams.finished, strict=True), sentences.index[:, None]
            results = Finished(*(ops.scatter_update(old, places, new) for old, new in pairs))
            remaining = ops.argsort(ops.cast(beams.done, "int32"))[: self._slots_needed(beams.done)]
            rows = self._rows(remaining, _count_to(self._width))
            cache = reordered(cache, partial(_take, rows), partial(_take, remaining))
            return (
                time,
                *tree.map_structure(partial(_take, remaining), (sentences, beams)),
                cache,
                results,
            )

        with backend.quick_products(self._network.is_recurrent):
            sentences, beams, cache = self._start(capacity, source_text, room, extras)
            loop = (ops.array(0, "int32"), sentences, beams, cache)
            if capacity:  # The batch cannot shrink, so sentences that are done idle in it.
                return advance_while(lambda done: ~ops.all(done), *loop)[1].finished
            return backend.repeat_while(
                lambda _, left, *__: ops.shape(left.index)[0] > 0,
                finish_some,
                (*loop, beams.finished),
            )[-1]

    def _start(
        self, capacity: int | None, source_text: Tensor, room: Tensor, extras: Any
    ) -> tuple[_Sentences, _Beams, Any]:
        real = ops.cast(source_text != PAD, "float32")
        is_word = real * ops.cast(source_text != EOS, "float32")
        lengths, (count, columns) = ops.sum(real, axis=1), ops.shape(source_text)
        fewest, most = self._ranking.length_limits(lengths)
        most = ops.maximum(most, room)
        source, cache = self._network.start(source_text, self._width, capacity, *extras)
        no_ids = ops.full((count, self._width, capacity or ops.max(most) + 1), PAD, "int32")
        nothing = ops.full((count, self._width), -np.inf, "float32")
        beams = _Beams(
            ids=no_ids,
            last=ops.full((count, self._width), BOS, "int32"),
            log_probabilities=ops.where(_count_to(self._width) == 0, 0.0, nothing),
            coverage=ops.zeros((count, self._width, columns), "float32"),
            finished=Finished(no_ids, nothing, nothing),
            ended=ops.zeros_like(most),
            done=lengths == 0,  # A row of padding
        )
        has_unknown = ops.any(source_text == UNK, axis=1)
        sentences = _Sentences(_count_to(count), fewest, most, real, is_word, has_unknown, source)
        return sentences, beams, cache

    def _advance(
        self, time: Tensor, wanted: Tensor, sentences: _Sentences, beams: _Beams, cache: Any
    ) -> tuple[_Beams, Any]:
        """Extend every hypothesis of `time` tokens by one word, or end it."""
        width, ranking = self._width, self._ranking
        last_ids = ops.ravel(beams.last)
        output, cache = self._network.step(sentences.source, cache, last_ids, time, width)
        attention = ops.reshape(output.attention, (-1, width, ops.shape(sentences.real)[1]))
        words = self._candidates(output.logits, sentences)
        choices, so_far = words.ids.shape[1], ops.ravel(beams.log_probabilities)
        extended = ops.reshape(words.log_probabilities + so_far[:, None], (-1, width * choices))
        scores, picks = ops.top_k(extended, width)
        last = backend.take(ops.reshape(words.ids, (-1, width * choices)), picks, 1, 1)
        parents = picks // choices

        # An ending counts if it would have kept a place in the beam.
        endings = ops.reshape(words.ending + so_far, (-1, width))
        at_limit = time >= sentences.most
        ends = (endings >= scores[:, -1:]) | at_limit[:, None]
        ends &= (endings > -np.inf) & ((time >= sentences.fewest) & ~beams.done)[:, None]
        endings = ops.where(ends, endings, -np.inf)
        ranked, coverage = ranking.normalized(endings, time + 1), beams.coverage
        if self._tracks_coverage:
            ranked += ranking.coverage_penalty(coverage + attention, sentences.real)
            coverage = backend.take(coverage + attention, parents, 1, 1)
        finished = self._best_of(beams.finished, Finished(beams.ids, endings, ranked))
        ended = beams.ended + ops.sum(ends, axis=1)

        best_possible = ranking.normalized(scores[:, 0], sentences.most + 1)
        unbeatable = finished.scores[:, wanted - 1] >= best_possible
        leading = finished.scores[:, 0] >= ranking.normalized(scores[:, 0], time + 1)
        done = beams.done | at_limit | unbeatable | (leading & (ended >= width))

        written = last
        if UNK not in self._banned:
            attended = ops.top_k(attention * sentences.is_word[:, None], 1)[1][..., 0]
            written = ops.where(last == UNK, -1 - backend.take(attended, parents, 1, 1), last)
        ids = backend.take(beams.ids, parents, 1, 1)
        ids = ops.where(_count_to(ops.shape(ids)[2]) == time, written[:, :, None], ids)
        rows = self._rows(_count_to(ops.shape(ids)[0]), parents)
        cache = reordered(cache, partial(_take, rows), lambda shared: shared)
        return _Beams(ids, last, scores, coverage, finished, ended, done), cache

    def _candidates(self, logits: Tensor, sentences: _Sentences) -> Candidates:
        if not self._carries:
            return best_words(logits, self._width, self._banned)
        words = best_words(logits, self._width + 1, self._banned)
        may_carry = ops.repeat(sentences.has_unknown, self._width)[:, None]
        allowed = ops.where((words.ids != UNK) | may_carry, words.log_probabilities, -np.inf)
        return words._replace(log_probabilities=allowed)

    def _best_of(self, old: Finished, new: Finished) -> Finished:
        both = Finished(*(ops.concatenate(parts, axis=1) for parts in zip(old, new, strict=True)))
        order = ops.top_k(both.scores, self._width)[1]
        return Finished(*(backend.take(part, order, 1, 1) for part in both))

    def _slots_needed(self, done: Tensor) -> Tensor:
        """The live sentences, rounded up to one of a few batch sizes. Done ones fill the rest."""
        live, step = ops.sum(~done), SHAPE_STEP if self._network.is_recurrent else 2
        if self._network.own_backend:
            return live
        return ops.where(live <= 2, live, live + -live % step)

    def _fills_its_batch(self, done: Tensor) -> Tensor:
        return self._slots_needed(done) >= ops.shape(done)[0]

    def _rows(self, sentences: Tensor, slots: Tensor) -> Tensor:
        """Where the network's cache keeps these slots of these sentences."""
        return ops.ravel(sentences[:, None] * self._width + slots)


def batches(sources: Mapping[_Key, list[int]], size: int, network: Network) -> list[list[_Key]]:
    """Their keys, in order, at most `size` in a batch.

    Outside Keras, only sources of one padded length share a batch. Each core may have one there,
    so its tokens are limited too.
    """
    if not network.own_backend:
        return list(chunks(sources, size))
    by_length: dict[int, list[_Key]] = {}
    for key, ids in sources.items():
        by_length.setdefault(len(ids) + -len(ids) % SHAPE_STEP, []).append(key)
    sizes = {length: min(size, max(1, _BATCH_TOKENS // length)) for length in by_length}
    return [batch for length, keys in by_length.items() for batch in chunks(keys, sizes[length])]


def _count_to(size: Tensor) -> Tensor:
    return ops.arange(0, size, dtype="int32")


def _take(indices: Tensor, x: Tensor) -> Tensor:
    return backend.take(x, indices)


class Ranking:
    """How long a translation may be, and how finished ones of different lengths compare."""

    def __init__(self, settings: SearchSettings) -> None:
        self._settings = settings

    def length_limits(self, source_length: Tensor) -> tuple[Tensor, Tensor]:
        """The fewest and the most tokens of a translation. `source_length` counts the EOS."""
        settings, length = self._settings, ops.cast(source_length, "float32")
        most = ops.cast(length * settings.maxlen_given_x_factor, "int32") + settings.maxlen_spare
        if settings.max_output_text_len_test:
            most = ops.minimum(most, settings.max_output_text_len_test)
        fewest = ops.zeros_like(most)
        if settings.minlen_given_x:
            fewest = ops.cast(length / settings.minlen_given_x_factor, "int32")
        return ops.maximum(ops.minimum(fewest, most), 1), ops.maximum(most, 1)

    def bound(self, source_length: int) -> int:
        """No fewer than the most tokens, as a plain number."""
        settings = self._settings
        most = math.ceil(source_length * settings.maxlen_given_x_factor) + settings.maxlen_spare
        return min(most, settings.max_output_text_len_test or most)

    def normalized(self, log_probability: Tensor, length: Tensor) -> Tensor:
        settings, length = self._settings, ops.cast(length, "float32")
        if settings.length_penalty:  # Wu et al. 2016, section 7
            return log_probability / ((5.0 + length) / 6.0) ** settings.length_norm_factor
        if settings.normalize_sampling and not settings.coverage_penalty:
            return log_probability / length**settings.alpha_factor
        return log_probability

    def coverage_penalty(self, coverage: Tensor, real: Tensor) -> Tensor:
        """At most 0. `coverage` is the attention that each source token has had, in all."""
        shortfall = ops.log(ops.clip(coverage, 1e-10, 1.0)) * real[:, None, :]
        return self._settings.coverage_norm_factor * ops.sum(shortfall, axis=2)
