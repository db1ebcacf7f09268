"""Mixing the memory's votes into search: kNN-MT (Khandelwal et al. 2021) without a stored state.

Each sentence gets a small datastore of its own, as in Dai et al. 2023. Its states are computed from
the stored text just before the search, so they always belong to the present weights.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nmt_keras_ol.adaptation.memory.datastore import FITS, DatastoreEntries
from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.decoding.arrays import backend, ops
from nmt_keras_ol.decoding.scoring import BATCH_TOKENS, PairReader
from nmt_keras_ol.model.network import Network, Output, Steered
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, SHAPE_STEP

_VOTER_STEP = 256 if backend.has_fixed_shapes else 64  # Each fixed size is compiled apart.
_TRANSFORMER_BATCH_TOKENS = 160  # It takes no steps in time, so padding costs more than a call.
_PRIOR_VECTORS = 8  # With few stored vectors, each dimension's variance leans on the others'.


class Datastore(NamedTuple):
    """The voters of a batch, as arrays. The first axis is the sentence, the second the voter."""

    keys: Any  # Decoder vectors of length 1; zero for a token of the source.
    context: Any  # `DatastoreEntries.context`
    weights: Any  # `DatastoreEntries.weights`
    standard: Any  # (sentences, 2, size): what was taken from each key, and what then divided it


class Recall(Steered):
    """A `Network` for search, whose logits include the votes."""

    def __init__(self, network: Network, strength: float) -> None:
        super().__init__(network)
        self._strength = strength
        tokens = BATCH_TOKENS if network.is_recurrent else _TRANSFORMER_BATCH_TOKENS
        self._read = PairReader(self._read_keys, network, SHAPE_STEP, tokens)
        self._last_read: tuple[Any, list[Any]] = None, []
        self.signature = Datastore(
            Spec(("rows", "voters", network.vector_size), "float32"),
            Spec(("rows", "voters", 3)),
            Spec(("rows", "voters", 1 + len(FITS)), "float32"),
            Spec(("rows", 2, network.vector_size), "float32"),
        )

    def datastore(self, sentences: Sequence[Sequence[DatastoreEntries]]) -> Datastore:
        pairs = list(
            {_pair(each): None for voters in sentences for each in voters if each.source_ids}
        )
        label, kept = self._network.weights_label, self._last_read
        if label is None or kept[0] != (label, pairs):
            read = self._read([list(x) for x, _ in pairs], [list(y) for _, y in pairs])
            self._last_read = kept = (label, pairs), read
        states = dict(zip(pairs, kept[1], strict=True))
        most = max(sum(len(each.ids) for each in voters) for voters in sentences)
        # Padded here, as a voter of zeros would vote.
        sizes = {"rows": len(sentences), "voters": backend.rounded(most + -most % _VOTER_STEP)}
        store = Datastore(
            *(np.zeros([sizes.get(n, n) for n in s.shape], s.dtype) for s in self.signature)
        )
        store.weights[:, :, 0] = -np.inf
        for row, voters in enumerate(sentences):
            end = 0
            for each in voters:
                place, end = slice(end, end + len(each.ids)), end + len(each.ids)
                store.context[row, place] = each.context()
                store.weights[row, place] = each.weights(self._strength)
                if each.source_ids:
                    store.keys[row, place] = states[_pair(each)][: len(each.ids)]
            if not self.is_recurrent:
                store.standard[row] = _standardise(store.keys[row])
        return store

    def queries(self, store: Datastore, vectors: Tensor) -> Tensor:
        """Decoder vectors `(sentences, hypotheses, size)`, treated as the keys were."""
        queries = _unit(vectors)
        if self.is_recurrent:
            return queries
        return _unit((queries - store.standard[:, :1]) / store.standard[:, 1:])

    def start(
        self, source_ids: Tensor, width: int, capacity: int | None, store: Datastore
    ) -> tuple[Any, Any]:
        source, cache = self._network.start(source_ids, width, capacity)
        rows = ops.shape(source_ids)[0] * width
        used = ops.zeros((rows, ops.shape(store.keys)[1]), "bool")
        return (source, store), (cache, ops.full((rows,), BOS, "int32"), used)

    def step(
        self, sources: Any, caches: Any, last_words: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        (source, store), (cache, words_before, used) = sources, caches
        (logits, vectors, attention), cache = self._network.step(
            source, cache, last_words, time, width
        )
        probabilities, size = ops.softmax(logits), logits.shape[-1]
        voters = ops.shape(store.keys)[1]
        last, before = (ops.reshape(words, (-1, width, 1)) for words in (last_words, words_before))
        token, follows = (store.context[:, None, :, column] for column in (0, 1))
        # Against loops: this hypothesis has had the voter's token after that same word.
        used = ops.reshape(used, (-1, width, voters)) | ((token == last) & (follows == before))
        queries = self.queries(store, ops.reshape(vectors, (-1, width, self._network.vector_size)))
        by_sentence = ops.reshape(probabilities, (-1, width, size))
        found = fits(store, queries, by_sentence, last, before, used)
        weights = store.weights[:, None]
        votes = ops.exp(weights[..., 0] + ops.sum(found * weights[..., 1:], axis=3))

        rows = ops.shape(last_words)[0]
        cells = ops.reshape(ops.arange(rows, dtype="int32") * size, (-1, width, 1)) + token
        counted = ops.segment_sum(ops.ravel(votes), ops.ravel(cells), rows * size)
        logits = ops.log(probabilities + ops.reshape(counted, (-1, size)) + 1e-30)
        used = ops.reshape(used, (-1, voters))
        return Output(logits, vectors, attention), (cache, last_words, used)

    def _read_keys(self, source_text: Tensor, state_below: Tensor, labels: Any) -> Tensor:
        with backend.quick_products(self.is_recurrent):
            return _unit(self._network.read_states(source_text, state_below).vectors)


def _unit(vectors: Tensor) -> Tensor:
    """The product of two keys is the cosine of their vectors."""
    return vectors * ops.rsqrt(ops.maximum(ops.sum(ops.square(vectors), -1, keepdims=True), 1e-12))


def _standardise(keys: np.ndarray) -> np.ndarray:
    """Changes one sentence's keys in place, and returns the mean and deviation that they had.

    A Transformer's vectors share a few large dimensions, which would make all cosines high.
    """
    stored = keys.any(axis=1)
    if not (count := stored.sum()):
        return np.stack([np.zeros(keys.shape[1]), np.ones(keys.shape[1])])
    mean, variance = keys[stored].mean(axis=0), keys[stored].var(axis=0)
    variance = (count * variance + _PRIOR_VECTORS * np.median(variance)) / (count + _PRIOR_VECTORS)
    deviation = np.sqrt(variance + 1e-12)
    scores = (keys[stored] - mean) / deviation
    keys[stored] = scores / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-6)
    return np.stack([mean, deviation])


def fits(
    store: Datastore,
    queries: Tensor,
    probabilities: Tensor,
    last: Tensor,
    before: Tensor,
    used: Tensor,
) -> Tensor:
    """`(sentences, hypotheses, voters, FITS)`: how each voter suits each hypothesis."""
    cosines = ops.transpose(ops.matmul(store.keys, ops.transpose(queries, (0, 2, 1))), (0, 2, 1))
    follows_one = store.context[:, None, :, 1] == last
    own = backend.take(probabilities, store.context[:, :, 0], 2, 1)
    found = {
        "similarity": ops.square(ops.relu(cosines)),
        "follows_one": follows_one,
        "follows_two": follows_one & (store.context[:, None, :, 2] == before),
        "log_probability": ops.log(own + 1e-9),
        "doubt": ops.broadcast_to(1 - ops.max(probabilities, 2, keepdims=True), ops.shape(own)),
        "already_used": used,
    }
    return ops.stack([ops.cast(found[name], "float32") for name in FITS], axis=3)


def _pair(voters: DatastoreEntries) -> tuple[tuple[int, ...], tuple[int, ...]]:
    return tuple(voters.source_ids or ()), tuple(voters.ids)
