"""Making a search begin with what the translator has typed, which may end in mid-word."""

import bisect
import re
from typing import Any, NamedTuple

import numpy as np

from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.decoding.arrays import backend, ops
from nmt_keras_ol.model.network import Output, Steered
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.codec import Codec
from nmt_keras_ol.text.tokenizers.tokenizer import PAD

_LONGEST_OPEN_WORD = 48  # Bytes. Text without spaces is forced up to its last few characters.


class Prefix(NamedTuple):
    """The typed start of a translation. Whole words are `forced`; any tokens may spell the rest."""

    forced: Any  # (tokens,)
    # (bytes of the rest + 1, vocabulary): how many of those bytes are spelt after each token, or
    # -1 if the token contradicts them.
    spelt_after: Any


class PrefixBuilder:
    """Builds the `Prefix` of a text."""

    def __init__(self, codec: Codec) -> None:
        self._tokenizer = codec.target_tokenizer
        ranked = sorted((text, token) for token, text in enumerate(self._tokenizer.surfaces()))
        self._texts = [text for text, _ in ranked]
        self._tokens = np.array([token for _, token in ranked])

    def prefix(self, typed: str) -> tuple[Prefix, int]:
        """The `Prefix` of a typed text, and the most tokens that it can take."""
        whole, _, word = f" {typed}".rpartition(" ")
        rest = (f" {word}" if self._tokenizer.method != "characters" else "").encode()
        if len(rest) > _LONGEST_OPEN_WORD or not typed:
            rest = b""
        table = self._table(rest)
        if not (rest and (table[0] > 0).any()):  # Perhaps no word of a closed vocabulary starts so.
            whole, rest, table = f" {typed}", b"", self._table(b"")
        forced = self._tokenizer.encode(re.sub("^ ", "", whole))
        return Prefix(np.array(forced, np.int32), table), len(forced) + len(rest)

    def _table(self, rest: bytes) -> np.ndarray:
        table = np.full((len(rest) + 1, len(self._texts)), -1, np.int32)
        table[-1] = len(rest)
        for done in reversed(range(len(rest))):
            for end in range(done + 1, len(rest)):
                if (table[end] >= 0).any():
                    table[done, self._between(rest[done:end], rest[done:end] + b"\0")] = end
            table[done, self._between(rest[done:], rest[done:] + b"\xff\xff")] = len(rest)
        return table

    def _between(self, low: bytes, high: bytes) -> np.ndarray:
        first, last = (bisect.bisect_left(self._texts, bound) for bound in (low, high))
        return self._tokens[first:last]


class Prefixed(Steered):
    """A network for the search of one sentence, in which only the prefix can come first."""

    def __init__(self, network: Any) -> None:
        super().__init__(network)
        size = len(self.codec.target_tokenizer)
        self.signature = Prefix(Spec((1, "tokens")), Spec((1, "bytes", size)))

    def start(
        self, source_ids: Tensor, width: int, capacity: int | None, prefix: Prefix, *others: Any
    ) -> tuple[Any, Any]:
        source, cache = self._network.start(source_ids, width, capacity, *others)
        zeros = ops.zeros((ops.shape(source_ids)[0] * width,), "int32")
        # Padded, so that there is a forced token to look at when none is left.
        prefix = prefix._replace(forced=ops.pad(prefix.forced, [[0, 0], [0, 1]]))
        shapeless = Prefix(*(backend.take(part, zeros[::width]) for part in prefix))
        return (source, shapeless), (cache, zeros)

    def step(
        self, sources: Any, caches: Any, last_words: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        (source, prefix), (cache, spelt) = sources, caches
        (logits, vectors, attention), cache = self._network.step(
            source, cache, last_words, time, width
        )
        forced, table, size = prefix.forced[0], prefix.spelt_after[0], logits.shape[-1]
        count = ops.sum(forced != PAD)
        after_last = backend.take(ops.reshape(table, (-1,)), spelt * size + last_words)
        spelt = ops.where(time > count, ops.maximum(after_last, 0), spelt)
        if self.own_backend and time >= count and (spelt == len(table) - 1).all():
            return Output(logits, vectors, attention), (cache, spelt)  # Nothing is ruled out.
        words = ops.arange(size, dtype="int32")
        token = backend.take(forced, ops.minimum(time, count))
        allowed = ops.where(token == PAD, backend.take(table, spelt) >= 0, token == words)
        # What is ruled out keeps its probability, at an id that search never writes. So the
        # hypotheses that obey still compare as the network sees them.
        probabilities = ops.softmax(logits) + 1e-30
        kept = ops.where(allowed, probabilities, 0.0)
        rest = ops.sum(probabilities - kept, axis=1, keepdims=True)
        logits = ops.log(ops.where(words == PAD, kept + rest, kept))
        return Output(logits, vectors, attention), (cache, spelt)
