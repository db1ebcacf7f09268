"""A trained model with its tokenizers: text in, text out."""

import functools
import heapq
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import keras
import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.decoding.alignment import Alignment
from nmt_keras_ol.decoding.scoring import PairReader, log_probabilities
from nmt_keras_ol.decoding.unknown_words import Speller
from nmt_keras_ol.model.checkpoint import load_combined, save_model
from nmt_keras_ol.model.ensemble import ensemble
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.segmentation import cut_to_fit
from nmt_keras_ol.text.tokenizer import SHAPE_STEP, pad, shift_right

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.beam_search import BeamSearch

Location = str | os.PathLike[str]
_SEARCH_ROWS = 384  # Hypotheses searched side by side.


@dataclass(frozen=True)
class Hypothesis:
    """A translation. `score` is its log-probability after the length and coverage terms."""

    text: str
    log_probability: float
    score: float


class Translator:
    """Translates and scores text with a Keras model of this package.

    Args:
        model: The model. It is shared, not copied: a change to its weights takes effect at once.
        **search: Search settings in lower case, such as `beam_size=4`.
    """

    def __init__(self, model: keras.Model, **search: Any) -> None:
        self.model = model
        self._network = network = Network(model)
        self._codec = network.codec
        self._settings = SearchSettings(**search)
        self._speller = Speller(self._codec, self._settings)
        self._score = PairReader(lambda x, below, y: log_probabilities(model([x, below]), y))
        self._attend = PairReader(lambda x, below, y: network.read(x, below, 1)[1])

    @classmethod
    def load(
        cls,
        path: Location | Sequence[Location],
        *,
        weights: Sequence[float] | None = None,
        **search: Any,
    ) -> Self:
        """Load a checkpoint. Several make an ensemble, with equal or the given `weights`."""
        paths = [path] if isinstance(path, str | os.PathLike) else path
        return cls(load_combined([Path(each) for each in paths], ensemble, weights), **search)

    def save(self, path: Location) -> None:
        """Write the checkpoint atomically."""
        save_model(self.model, Path(path))

    def export(self, folder: Location) -> None:
        """Write a TensorFlow SavedModel, search included, to a new folder."""
        from nmt_keras_ol.decoding.export import export_saved_model

        export_saved_model(self.model, self._search, Path(folder))

    @property
    def source_language(self) -> str:
        return self._codec.source_language

    @property
    def target_language(self) -> str:
        return self._codec.target_language

    def translate(self, sources: Sequence[str]) -> list[str]:
        """One translation for each source; only a blank source gives a blank one.

        A source longer than the model's limit is cut at sentence ends and translated whole.
        """
        return [hypotheses[0].text for hypotheses in self.n_best(sources, 1)]

    def n_best(self, sources: Sequence[str], n: int) -> list[list[Hypothesis]]:
        """Up to `n` different translations of each source, best first."""
        _require_list(sources)
        if not 1 <= n <= self._settings.beam_size:
            raise ValueError(f"n must be from 1 to the beam size, {self._settings.beam_size}")
        lines = [cut_to_fit(text, self._fits) if text else [] for text in map(clean, sources)]
        found = self._search_all({part for line in lines for part in line}, n)
        return [_best_joinings([found[part] for part in line], n) for line in lines]

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        """`log p(target | source)` of each pair, summed over the tokens and the end mark."""
        return [float(score) for score in self._score(*self._ids(sources, targets))]

    def align(self, sources: Sequence[str], targets: Sequence[str]) -> list[Alignment]:
        """The attention between the words of each pair."""
        matrices, codec = self._attend(*self._ids(sources, targets)), self._codec
        return [
            Alignment.of_words(
                codec.source_tokenizer.words(clean(source)),
                codec.target_tokenizer.words(clean(target)),
                matrix,
            )
            for source, target, matrix in zip(sources, targets, matrices, strict=True)
        ]

    def encode(
        self, sources: Sequence[str], targets: Sequence[str]
    ) -> tuple[list[NDArray[np.int32]], NDArray[np.int32]]:
        """`([source_text, state_below], labels)` for `model(...)` or `model.fit`; 0 is padding."""
        source_text, labels = map(pad, self._ids(sources, targets))
        return [source_text, shift_right(labels)], labels

    @functools.cached_property
    def _search(self) -> "BeamSearch":
        if keras.backend.backend() != "tensorflow":
            raise RuntimeError("Search needs Keras's TensorFlow backend; scoring works on any")
        from nmt_keras_ol.decoding.beam_search import BeamSearch

        return BeamSearch(self._network, self._settings)

    def _search_all(self, sources: set[str], n: int) -> dict[str, list[Hypothesis]]:
        ids = {source: self._codec.encode_source(source) for source in sources}
        # This order wastes little on padding, and does not depend on the document's order.
        ordered = sorted(ids, key=lambda source: (len(ids[source]), source))
        size, hypotheses = max(1, _SEARCH_ROWS // self._settings.beam_size), {}
        for start in range(0, len(ordered), size):
            batch = ordered[start : start + size]
            finished = self._search(pad([ids[source] for source in batch], SHAPE_STEP), n)
            for source, *ranked in zip(batch, *finished, strict=True):
                by_text: dict[str, Hypothesis] = {}  # Different subwords can spell one text.
                for row, log_probability, score in zip(*ranked, strict=True):
                    if len(by_text) < n and (score > -np.inf or not by_text):
                        text = self._speller.spell(row.tolist(), source) or source
                        hypothesis = Hypothesis(text, float(log_probability), float(score))
                        by_text.setdefault(text, hypothesis)
                hypotheses[source] = list(by_text.values())
        return hypotheses

    def _ids(
        self, sources: Sequence[str], targets: Sequence[str]
    ) -> tuple[list[list[int]], list[list[int]]]:
        _require_list(sources)
        _require_list(targets)
        if len(sources) != len(targets):
            raise ValueError(f"There are {len(sources)} sources but {len(targets)} targets")
        codec = self._codec
        return list(map(codec.encode_source, sources)), list(map(codec.encode_target, targets))

    def _fits(self, source: str) -> bool:
        return self._codec.source_fits(self._codec.encode_source(source))


def _require_list(texts: Sequence[str]) -> None:
    if isinstance(texts, str):
        raise TypeError("Expected a list of strings, not one string: write [text]")


def _best_joinings(parts: Sequence[list[Hypothesis]], n: int) -> list[Hypothesis]:
    """The `n` best ways to put a line together from its parts, whose scores add up."""
    best = parts[0] if parts else [Hypothesis("", 0.0, 0.0)]
    for options in parts[1:]:
        joined = (
            Hypothesis(
                f"{a.text} {b.text}", a.log_probability + b.log_probability, a.score + b.score
            )
            for a in best
            for b in options
        )
        best = heapq.nlargest(n, joined, key=lambda hypothesis: hypothesis.score)
    return best
