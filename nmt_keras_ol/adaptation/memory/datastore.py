"""The memory's voters: tokens of similar post-edits and of the source, which sway the next word.

A voter's score is a weighted sum of what is known of it beforehand, its traits, and of how it fits
the hypothesis at each step. The next word's probability is then

    (p_network(word) + Σ exp(score) over that word's voters) / (1 + Σ exp(score) over all voters)

so the memory's share is not fixed: it rises and falls with the evidence at each word.
"""

import functools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.adaptation.memory.post_edits import Memory, Neighbour, PostEdit
from nmt_keras_ol.adaptation.terms.matching import places_of
from nmt_keras_ol.adaptation.terms.words import is_function_word, key_of
from nmt_keras_ol.markup.model_view import ModelView
from nmt_keras_ol.markup.segmentation import sentence_spans
from nmt_keras_ol.markup.substitution import StoredPair, foreign_numbers, with_figures_of
from nmt_keras_ol.text.codec import Codec, clean
from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, EOS, UNK

# The names of `recall.fits`.
FITS = ("similarity", "follows_one", "follows_two", "log_probability", "doubt", "already_used")
# Fitted to development text by benchmarks.adaptation.fit_memory. A model that was trained here
# has the stored and the copied voters. A public model copies well by itself, and votes for the
# source's tokens would only make it leave sentences untranslated.
WEIGHTS = {
    "public": {
        "base": -8.26,
        "log_age": -0.2,
        "log_rank": -0.31,
        "in_source": 0.34,
        "ends": -0.93,
        "corrected": 0.76,
        "similarity": 10.63,
        "follows_one": 0.71,
        "follows_two": -1.42,
        "log_probability": 0.16,
        "already_used": -2.68,
        "shared_of_ours": 0.92,
        "shared_of_theirs": 1.27,
        "closest_match": -1.7,
        "doubt": 2.45,
    },
    "stored": {
        "base": -7.89,
        "log_age": -0.16,
        "log_rank": -0.06,
        "in_source": 0.49,
        "ends": -0.71,
        "corrected": 0.73,
        "similarity": 7.66,
        "follows_one": 2.01,
        "follows_two": 0.98,
        "log_probability": 0.2,
        "already_used": -0.21,
        "shared_of_ours": 0.9,
        "shared_of_theirs": 1.13,
        "closest_match": -0.91,
        "doubt": 2.17,
    },
    "copied": {
        "base": -8.0,
        "kept_before": 0.86,
        "like_code": 0.21,
        "like_a_name": 0.98,
        "log_pieces": 0.83,
        "follows_one": 4.42,
        "follows_two": 1.07,
        "log_probability": 0.2,
        "already_used": -1.1,
        "doubt": 2.78,
    },
}
# The default MEMORY_STRENGTH damps the fitted votes to a quarter. A public model's need no damping.
_PUBLIC_STRENGTH = 4
_OLDEST = 300  # Beyond this, age tells nothing more.
_READ_OVERHEAD = 5  # Tokens of each pair: its padding and the task's prefix
_OUTER_PUNCTUATION = re.compile(r"^\W+|\W+$")
_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")


class DatastoreEntries(NamedTuple):
    """The tokens of one sentence, in order and with its end mark."""

    kind: str
    ids: list[int]
    traits: dict[str, NDArray[np.floating] | Sequence[float] | float]
    source_ids: list[int] | None = None  # A stored pair's, from which its states are computed.
    silent: Sequence[int] = ()  # The places of tokens that may not vote.

    def context(self) -> NDArray[np.int32]:
        """`(tokens, 3)`: each token, the one before it, and the one before that."""
        padded = np.array([BOS, BOS, *self.ids], np.int32)
        return np.stack([padded[2:], padded[1:-1], padded[:-2]], axis=1)

    def weights(self, strength: float) -> NDArray[np.float32]:
        """`(tokens, 1 + len(FITS))`: the score of the traits, then the weight of each fit."""
        weights = WEIGHTS[self.kind]
        strength *= _PUBLIC_STRENGTH if self.kind == "public" else 1
        rows = np.tile([math.log(strength), *(weights.get(f, 0) for f in FITS)], (len(self.ids), 1))
        for name, values in self.traits.items():
            rows[:, 0] += weights[name] * np.asarray(values)
        rows[np.equal(self.ids, UNK), 0] = -np.inf  # It would stand for some other word.
        rows[list(self.silent), 0] = -np.inf
        return rows.astype(np.float32)


class _Encoded(NamedTuple):
    source_ids: list[int]
    target_ids: list[int]
    corrected: list[float]
    words: list[str]  # For each target token, the word that it is part of


class DatastoreBuilder:
    """Finds the voters for a source. `view_of` says how the model sees a source."""

    def __init__(
        self, codec: Codec, view_of: Callable[[str], ModelView], is_public: bool, neighbours: int
    ) -> None:
        self._codec = codec
        self._view_of = view_of
        self._is_public = is_public
        self._neighbours = neighbours
        self._sentences = functools.lru_cache(maxsize=4096)(self._as_seen)
        self._encoded = functools.lru_cache(maxsize=4096)(self._encode)

    def entries(self, source: str, memory: Memory) -> list[DatastoreEntries]:
        neighbours = memory.similar(source, self._neighbours)
        withdrawn = memory.finder(self._codec.languages).withdrawn(source)
        stored = self._stored(source, neighbours, withdrawn)
        if not self._is_public:
            return [self._copied(source, neighbours), *stored]
        # Reading them all would take such a model longer than the search.
        left = self._neighbours * (len(self._codec.encode_source(source)) + 2)
        found: list[DatastoreEntries] = []
        for each in stored:
            cost = len(each.source_ids or ()) + len(each.ids) + _READ_OVERHEAD
            if cost <= left or not found:
                found.append(each)
                left -= cost
        return found

    def _stored(
        self, source: str, neighbours: Sequence[Neighbour], withdrawn: Sequence[str]
    ) -> Iterator[DatastoreEntries]:
        codec, ours = self._codec, _grams(source)
        own_ids = set(codec.encode_target(source))
        sentences = [
            max(self._sentences(each), key=lambda seen: _overlap(ours, seen.source))
            for each, _ in neighbours
        ]
        closest = max((_overlap(ours, seen.source) for seen in sentences), default=0)
        for rank, (seen, (_, age)) in enumerate(zip(sentences, neighbours, strict=True)):
            pair = with_figures_of(source, StoredPair(seen.source, seen.target), codec.languages)
            source_ids, ids, corrected, words = self._encoded(PostEdit(*pair, seen.shown))
            if codec.source_fits(source_ids) and codec.target_fits(ids):
                theirs = _grams(seen.source)
                traits: dict[str, NDArray[np.floating] | Sequence[float] | float] = {
                    "base": 1.0,
                    "log_age": math.log(min(age, _OLDEST)),
                    "log_rank": math.log1p(rank),
                    "shared_of_ours": len(ours & theirs) / len(ours),
                    "shared_of_theirs": len(ours & theirs) / len(theirs),
                    "closest_match": closest,
                    "in_source": [float(token in own_ids) for token in ids],
                    "ends": [float(token == EOS) for token in ids],
                    "corrected": corrected,
                }
                silent = self._foreign_tokens(source, pair.target, words)
                silent += self._tokens_of(withdrawn, words)
                kind = "public" if self._is_public else "stored"
                yield DatastoreEntries(kind, ids, traits, source_ids, silent)

    def _as_seen(self, post_edit: PostEdit) -> list[PostEdit]:
        """Without its marks, and sentence by sentence if both sides have as many."""
        view = self._view_of(post_edit.source)
        shown = post_edit.shown and view.hide(post_edit.shown)
        texts = view.plain, clean(view.hide(post_edit.target))
        sources, targets = (
            [text[start:end] for start, end in sentence_spans(text, language)]
            for text, language in zip(texts, self._codec.languages, strict=True)
        )
        pairs = zip(sources, targets, strict=True) if len(sources) == len(targets) > 1 else [texts]
        return [PostEdit(*pair, shown) for pair in pairs]

    def _encode(self, post_edit: PostEdit) -> _Encoded:
        codec, shown = self._codec, set(_WORD.findall(post_edit.shown or post_edit.target))
        by_word = codec.target_tokenizer.words(post_edit.target)
        words = [word for word, pieces in by_word for _ in range(pieces)]
        corrected = [float(not shown.issuperset(_WORD.findall(word))) for word in words]
        ids = codec.encode_source(post_edit.source), codec.encode_target(post_edit.target)
        return _Encoded(*ids, [*corrected, 0.0], words)

    def _foreign_tokens(self, source: str, target: str, words: Sequence[str]) -> list[int]:
        """Those of the numbers that the source lacks."""
        foreign = foreign_numbers(source, target, self._codec.source_language)
        digits = {run for number in foreign for run in _DIGITS.findall(number.text)}
        return [n for n, word in enumerate(words) if digits.intersection(_DIGITS.findall(word))]

    def _tokens_of(self, phrases: Sequence[str], words: Sequence[str]) -> list[int]:
        """Those of the words of these phrases, in any form."""
        language = base_language(self._codec.target_language)
        keys = [key for each in phrases for key in key_of(each) if key.isalnum()]
        telling = [(key,) for key in keys if not is_function_word(key, language)]
        return [
            n
            for n, word in enumerate(words)
            if any(places_of(k, key_of(word), language) for k in telling)
        ]

    def _copied(self, source: str, neighbours: Sequence[Neighbour]) -> DatastoreEntries:
        """Names, numbers and code pass unchanged, above all where the translator left them so."""
        rows = []
        for place, (word, pieces) in enumerate(self._codec.target_tokenizer.words(clean(source))):
            core = _OUTER_PUNCTUATION.sub("", word)
            kept = [core in each.target for each, _ in neighbours if core and core in each.source]
            like_code = bool(re.search(r"\d|.[A-Z]|_", word))
            kept_before = 2 * sum(kept) / len(kept) - 1 if kept else 0
            row = kept_before, like_code, place > 0 and word[:1].isupper(), math.log(pieces)
            rows += [row] * pieces
        columns = np.array([*rows, (0, 0, 0, 0)], float).T
        names = "kept_before", "like_code", "like_a_name", "log_pieces"
        traits = {"base": 1.0, **dict(zip(names, columns, strict=True))}
        return DatastoreEntries("copied", self._codec.encode_target(source), traits)


def _overlap(grams: set[str], sentence: str) -> float:
    theirs = _grams(sentence)
    return len(grams & theirs) / len(grams | theirs)


def _grams(sentence: str) -> set[str]:
    """Its runs of four characters, in which long and so rarer words count for more."""
    text = f"  {sentence.lower()}  "
    return {text[start : start + 4] for start in range(len(text) - 3)}
