"""The way from a source text to its translation: the memory, the markup, the search and back."""

import functools
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import keras

from nmt_keras_ol.decoding.alignment import Alignment
from nmt_keras_ol.decoding.hypothesis import Hypothesis, best_joinings
from nmt_keras_ol.decoding.scoring import PairReader, log_probabilities
from nmt_keras_ol.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.formats.base import spaced_like
from nmt_keras_ol.text.markup import Markup
from nmt_keras_ol.text.placement import Links, restore
from nmt_keras_ol.text.segmentation import cut_to_fit, rest_after
from nmt_keras_ol.text.tokenizer import SHAPE_STEP

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.searcher import Searcher


class Pipeline:
    """It holds no client's text: each call is given the memory that it may draw on, or None."""

    def __init__(self, model: keras.Model, settings: SearchSettings) -> None:
        self.model = model
        self.settings = settings
        self.network = network = network_of(model)
        self.codec = network.codec
        self._score = PairReader(lambda x, below, y: log_probabilities(model([x, below]), y))
        self._attend = PairReader(lambda x, below, y: network.read(x, below).attention, SHAPE_STEP)

    @functools.cached_property
    def searcher(self) -> "Searcher":
        if keras.backend.backend() != "tensorflow":
            raise RuntimeError("Search needs Keras's TensorFlow backend; scoring works on any")
        from nmt_keras_ol.decoding.searcher import Searcher

        return Searcher(self.network, self.settings, self.markup)

    def compile(self, with_memory: bool = True) -> None:
        """Build every graph that translating and completing can need, which takes seconds."""
        for memory in (None, Memory([PostEdit("a", "b")])) if with_memory else (None,):
            self.searcher.search(["a"], 1, memory)
            self.searcher.continuation("a", "b", memory)
        self.align(["a"], ["b"])

    def label_weights(self, label: Hashable) -> None:
        """Promise a new label before any search with other weights. Completions are then faster."""
        self.searcher.recall.weights_label = label

    def markup(self, source: str) -> Markup:
        return Markup.of(source) if self.settings.protect_markup else Markup(clean(source))

    def fits(self, source: str) -> bool:
        return self.codec.source_fits(self.codec.encode_source(source))

    def translate(self, sources: Sequence[str], memory: Memory | None) -> list[str]:
        return [hypotheses[0].text for hypotheses in self.n_best(sources, 1, memory)]

    def translate_keeping_lines(self, texts: Sequence[str], memory: Memory | None) -> list[str]:
        """Line by line, each with its outer spaces, unless the memory has the whole text."""
        known = [memory.exact(text) if memory else None for text in texts]
        unknown = (text for text, whole in zip(texts, known, strict=True) if not whole)
        lines = [line for text in unknown for line in text.split("\n") if line.strip()]
        translations = map(spaced_like, lines, self.translate(lines, memory))
        found = dict(zip(lines, translations, strict=True))
        return [
            spaced_like(text, whole)
            if whole
            else "\n".join(found.get(line, line) for line in text.split("\n"))
            for text, whole in zip(texts, known, strict=True)
        ]

    def n_best(
        self, sources: Sequence[str], n: int, memory: Memory | None
    ) -> list[list[Hypothesis]]:
        texts = list(map(clean, sources))
        searched = {text: self.markup(text) for text in texts if n > 1 or not _known(text, memory)}
        found = self._search_plain([markup.plain for markup in searched.values()], n, memory)
        lists = []
        for text in texts:
            options = [Hypothesis(known, 0.0, 0.0)] if (known := _known(text, memory)) else []
            if markup := searched.get(text):
                restored = (self._with_marks(markup, each) for each in found[markup.plain])
                options += [each for each in restored if each.text != known]
            lists.append(options[:n])
        return lists

    def complete(self, source: str, prefix: str, memory: Memory | None) -> str:
        source, markup = clean(source), self.markup(source)
        if (known := _known(source, memory)) and known.startswith(prefix):
            return known
        if not (source and prefix.strip()):
            return prefix + self.translate([source], memory)[0]
        typed = markup.hide(prefix)
        plain = typed + self._continuation(clean(markup.plain), typed, memory)
        return restore(markup, plain, lambda: self._links(markup.plain, plain), prefix)

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        return [float(score) for score in self._score(*self.ids(sources, targets))]

    def align(self, sources: Sequence[str], targets: Sequence[str]) -> list[Alignment]:
        matrices, codec = self._attend(*self.ids(sources, targets)), self.codec
        return [
            Alignment.of_words(
                codec.source_tokenizer.words(clean(source)),
                codec.target_tokenizer.words(clean(target)),
                matrix,
            )
            for source, target, matrix in zip(sources, targets, matrices, strict=True)
        ]

    def ids(
        self, sources: Sequence[str], targets: Sequence[str]
    ) -> tuple[list[list[int]], list[list[int]]]:
        codec = self.codec
        return list(map(codec.encode_source, sources)), list(map(codec.encode_target, targets))

    def _search_plain(
        self, texts: Sequence[str], n: int, memory: Memory | None
    ) -> dict[str, list[Hypothesis]]:
        parts = {text: cut_to_fit(clean(text), self.fits) if clean(text) else [] for text in texts}
        # A sentence of a long line may have been corrected on its own.
        known = {p: _known(p, memory) for line in parts.values() if len(line) > 1 for p in line}
        wanted = {part for line in parts.values() for part in line if not known.get(part)}
        found = self.searcher.search(wanted, n, memory)
        found |= {part: [Hypothesis(text, 0.0, 0.0)] for part, text in known.items() if text}
        return {text: best_joinings([found[p] for p in line], n) for text, line in parts.items()}

    def _continuation(self, source: str, typed: str, memory: Memory | None) -> str:
        spelt = clean(f"{typed}.")[:-1]  # As the model reads it, but with the space at its end.
        if source and self.fits(source):
            return self.searcher.continuation(source, spelt, memory)
        [whole] = self._search_plain([source], 1, memory)[source]
        return rest_after(spelt, whole.text)

    def _with_marks(self, markup: Markup, hypothesis: Hypothesis) -> Hypothesis:
        if not markup.marks:
            return hypothesis
        # With no word to translate, the model would only invent one.
        plain = hypothesis.text if any(map(str.isalpha, markup.plain)) else markup.plain
        text = restore(markup, plain, lambda: self._links(markup.plain, plain))
        return replace(hypothesis, text=text.strip())

    def _links(self, source: str, target: str) -> Links | None:
        if not self.fits(source):
            return None
        [found] = self.align([source], [target])
        return Links(found.source_words, found.target_words, found.attention)


def _known(source: str, memory: Memory | None) -> str | None:
    return clean(memory.exact(source) or "") if memory else None
