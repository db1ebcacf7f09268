"""A trained model with its tokenizers: text in, text out."""

import functools
import os
import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import keras
import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.decoding.alignment import Alignment
from nmt_keras_ol.decoding.hypothesis import Hypothesis, best_joinings
from nmt_keras_ol.decoding.scoring import PairReader, log_probabilities
from nmt_keras_ol.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.model.checkpoint import load_combined, save_model
from nmt_keras_ol.model.ensemble import ensemble
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.markup import Markup
from nmt_keras_ol.text.placement import Links, restore
from nmt_keras_ol.text.segmentation import cut_to_fit, rest_after
from nmt_keras_ol.text.tokenizer import SHAPE_STEP, pad, shift_right

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.searcher import Searcher

Location = str | os.PathLike[str]


class Translator:
    """Translates and scores text with a Keras model of this package.

    Args:
        model: The model. It is shared, not copied: a change to its weights takes effect at once.
        use_memory: False translates without the model's memory of post-edits, if it has one.
        **search: Search settings in lower case, such as `beam_size=4`.
    """

    def __init__(self, model: keras.Model, *, use_memory: bool = True, **search: Any) -> None:
        self.model = model
        self._use_memory = use_memory
        self._network = network = Network(model)
        self._codec = network.codec
        self._settings = SearchSettings(**search)
        self._score = PairReader(lambda x, below, y: log_probabilities(model([x, below]), y))
        self._attend = PairReader(lambda x, below, y: network.read(x, below, 1)[1], SHAPE_STEP)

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

        if self._memory:
            warnings.warn("a SavedModel has the weights, but not the memory", stacklevel=2)
        export_saved_model(self.model, self._searcher.beam_search(), Path(folder))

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
        texts = list(map(clean, sources))
        searched = {text: self._markup(text) for text in texts if n > 1 or not self._known(text)}
        found = self._search_plain([markup.plain for markup in searched.values()], n)
        lists = []
        for text in texts:
            options = [Hypothesis(known, 0.0, 0.0)] if (known := self._known(text)) else []
            if markup := searched.get(text):
                restored = (self._with_marks(markup, each) for each in found[markup.plain])
                options += [each for each in restored if each.text != known]
            lists.append(options[:n])
        return lists

    def complete(self, source: str, prefix: str) -> str:
        """The best translation that starts with `prefix`, which may end in the middle of a word."""
        source, markup = clean(source), self._markup(source)
        if (known := self._known(source)) and known.startswith(prefix):
            return known
        if not (source and prefix.strip()):
            return prefix + self.translate([source])[0]
        typed = markup.hide(prefix)
        plain = typed + self._continuation(clean(markup.plain), typed)
        return restore(markup, plain, lambda: self._links(markup.plain, plain), prefix)

    def remember(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Put (source, target) pairs in the memory, oldest first. No weight changes."""
        for source, target in pairs:
            self._network.text.memory.add(source, target)

    def remembered(self) -> list[tuple[str, str]]:
        """The newest pair of each source in the memory, oldest first."""
        return [(each.source, each.target) for each in self._network.text.memory]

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
    def _searcher(self) -> "Searcher":
        if keras.backend.backend() != "tensorflow":
            raise RuntimeError("Search needs Keras's TensorFlow backend; scoring works on any")
        from nmt_keras_ol.decoding.searcher import Searcher

        return Searcher(self._network, self._settings, self._markup)

    @property
    def _memory(self) -> Memory | None:
        return self._network.text.memory if self._use_memory else None

    def _compile(self) -> None:
        """Build every graph that translating and completing can need, which takes seconds."""
        for memory in (None, Memory([PostEdit("a", "b")])) if self._use_memory else (None,):
            self._searcher.search(["a"], 1, memory)
            self._searcher.continuation("a", "b", memory)
        self.align(["a"], ["b"])

    def _label_weights(self, label: Hashable) -> None:
        """Promise a new label before any search with other weights. Completions are then faster."""
        self._searcher.recall.weights_label = label

    def _known(self, source: str) -> str | None:
        return clean(self._memory.exact(source) or "") if self._memory else None

    def _markup(self, source: str) -> Markup:
        return Markup.of(source) if self._settings.protect_markup else Markup(clean(source))

    def _search_plain(self, texts: Sequence[str], n: int) -> dict[str, list[Hypothesis]]:
        parts = {text: cut_to_fit(clean(text), self._fits) if clean(text) else [] for text in texts}
        # A sentence of a long line may have been corrected on its own.
        known = {part: self._known(part) for line in parts.values() if line[1:] for part in line}
        wanted = {part for line in parts.values() for part in line if not known.get(part)}
        found = self._searcher.search(wanted, n, self._memory)
        found |= {part: [Hypothesis(text, 0.0, 0.0)] for part, text in known.items() if text}
        return {text: best_joinings([found[p] for p in line], n) for text, line in parts.items()}

    def _continuation(self, source: str, typed: str) -> str:
        spelt = clean(f"{typed}.")[:-1]  # As the model reads it, but with the space at its end.
        if source and self._fits(source):
            return self._searcher.continuation(source, spelt, self._memory)
        [whole] = self._search_plain([source], 1)[source]
        return rest_after(spelt, whole.text)

    def _with_marks(self, markup: Markup, hypothesis: Hypothesis) -> Hypothesis:
        if not markup.marks:
            return hypothesis
        # With no word to translate, the model would only invent one.
        plain = hypothesis.text if any(map(str.isalpha, markup.plain)) else markup.plain
        text = restore(markup, plain, lambda: self._links(markup.plain, plain))
        return replace(hypothesis, text=text.strip())

    def _links(self, source: str, target: str) -> Links | None:
        if not self._fits(source):
            return None
        [found] = self.align([source], [target])
        return Links(found.source_words, found.target_words, found.attention)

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
