"""The way from a source text to its translation: the memory, the markup, the search and back."""

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import keras

from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.adaptation.pauses import between_pauses, pause
from nmt_keras_ol.adaptation.searcher import Searcher
from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.adaptation.terms.terminology import Terminology
from nmt_keras_ol.adaptation.terms.words import key_of
from nmt_keras_ol.decoding.alignment import Alignment
from nmt_keras_ol.decoding.hypothesis import Hypothesis, best_joinings, distinct
from nmt_keras_ol.decoding.scoring import PairReader, log_probabilities
from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.blocks import translated_by_blocks
from nmt_keras_ol.markup.messages import translate_message
from nmt_keras_ol.markup.model_view import ModelView, ModelViews
from nmt_keras_ol.markup.placement import Links
from nmt_keras_ol.markup.repair import with_the_sources_figures
from nmt_keras_ol.markup.segmentation import cut_to_fit, rest_after
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.spacing import spaced_like
from nmt_keras_ol.text.tokenizers.tokenizer import SHAPE_STEP


class Pipeline:
    """It holds no client's text: each call is given the memory that it may draw on, or None."""

    def __init__(self, model: keras.Model, settings: SearchSettings) -> None:
        self.model = model
        self.settings = settings
        self.network = network = network_of(model)
        self.codec = network.codec
        self._views = ModelViews(self.codec, settings.protect_markup)
        self._score = PairReader(
            lambda x, below, y: log_probabilities(model([x, below]), y), network.variables, "score"
        )
        self._attend = PairReader(
            lambda x, below, y: network.read(x, below).attention,
            network.variables,
            "attend",
            SHAPE_STEP,
        )
        self.terminology = Terminology(network, self._attend)

    @functools.cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.network, self.settings, self.view_of)

    def warm_ups(self, with_memory: bool = True) -> list[Callable[[], object]]:
        """Each builds a graph that translating or completing can need, which takes seconds."""
        memories = [None, Memory([PostEdit("a", "b")])] if with_memory else [None]
        return [
            *(functools.partial(self.searcher.search, ["a"], 1, each) for each in memories),
            functools.partial(self.align, ["a"], ["b"]),
            *(functools.partial(self.searcher.continuation, "a", "b", each) for each in memories),
            self.terminology.compile,
        ]

    def label_weights(self, label: Hashable) -> None:
        """Promise a new label before any search with other weights. Completions are then faster."""
        self.searcher.recall.weights_label = label

    def view_of(self, source: str) -> ModelView:
        return self._views.of(source)

    def fits(self, source: str) -> bool:
        return self.codec.source_fits(self.codec.encode_source(source))

    def _translate(self, sources: Sequence[str], memory: Memory | None) -> list[str]:
        return [hypotheses[0].text for hypotheses in self.n_best(sources, 1, memory)]

    def translate(self, texts: Sequence[str], memory: Memory | None) -> list[str]:
        """Each line or block of HTML on its own, unless the memory has the whole text."""
        known = [memory.exact(text, self.codec.languages) if memory else None for text in texts]
        unknown = [text for text, whole in zip(texts, known, strict=True) if not whole]
        found = iter(translated_by_blocks(unknown, lambda lines: self._translate(lines, memory)))
        return [
            spaced_like(text, whole) if whole else next(found)
            for text, whole in zip(texts, known, strict=True)
        ]

    def n_best(
        self, sources: Sequence[str], n: int, memory: Memory | None
    ) -> list[list[Hypothesis]]:
        texts = list(map(clean, sources))
        found = {text: self._by_rule(text, memory) for text in dict.fromkeys(texts)}
        views = {
            text: self.view_of(text)
            for text, options in found.items()
            if len(options) < n and not self._is_message(text)
        }
        searched = self._search_plain([v.plain for v in views.values() if _has_words(v)], n, memory)
        for text, view in views.items():
            # With no word to translate, the model would only invent one.
            options = searched[view.plain] if _has_words(view) else [_certain(view.plain)]
            found[text] += [
                replace(each, text=view.reveal(each.text, self._links).strip()) for each in options
            ]
        return [distinct(found[text])[:n] for text in texts]

    def complete(self, source: str, prefix: str, memory: Memory | None) -> str:
        source, view = clean(source), self.view_of(source)
        if (known := self._known(source, memory)) and known.startswith(prefix):
            return known
        if not (source and prefix.strip()):
            return prefix + self._translate([source], memory)[0]
        if self._is_message(source):
            return prefix + rest_after(prefix, self._translate([source], memory)[0])
        typed, plain_source = view.hide(prefix), clean(view.plain)
        plain = typed + self._continuation(plain_source, typed, memory)
        if memory:
            plain = self._repaired(plain_source, plain, len(typed))
        [plain] = self._with_terms([(plain_source, plain)], memory, len(typed))
        return view.reveal(plain, self._links, prefix)

    def terms_of(self, memory: Memory) -> TermFinder:
        return memory.finder(self.codec.languages, self.settings.memory_terms)

    def corrections(
        self, source: str, target: str, shown: str | None, memory: Memory
    ) -> tuple[Correction, ...]:
        """What a post-edit teaches about terms. It is to take its source's place in `memory`."""
        view = self.view_of(source)
        if not (self.settings.memory_terms and shown and self.fits(view.plain)):
            return ()
        plain, before, after = map(clean, (view.plain, view.hide(shown), view.hide(target)))
        if not all(self.codec.target_fits(self.codec.encode_target(t)) for t in (before, after)):
            return ()
        earlier = held[1].corrections if (held := memory.numbered(source)) else ()
        kept = (each for each in earlier if set(key_of(each.chosen)) <= set(key_of(after)))
        return tuple(dict.fromkeys([*self.terminology.corrections(plain, before, after), *kept]))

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

    def _known(self, source: str, memory: Memory | None) -> str | None:
        return clean(memory.exact(source, self.codec.languages) or "") if memory else None

    def _is_message(self, text: str) -> bool:
        return self.settings.protect_markup and bool(icu.choices(text))

    def _by_rule(self, text: str, memory: Memory | None) -> list[Hypothesis]:
        """A remembered sentence, or an ICU message put together from its branches; or nothing."""
        if known := self._known(text, memory):
            return [_certain(known)]
        if self._is_message(text):
            return [_certain(translate_message(text, lambda parts: self._translate(parts, memory)))]
        return []

    def _search_plain(
        self, texts: Sequence[str], n: int, memory: Memory | None
    ) -> dict[str, list[Hypothesis]]:
        language = self.codec.source_language
        parts = {t: cut_to_fit(clean(t), self.fits, language) if clean(t) else [] for t in texts}
        # It may have been corrected without its marks, in lower case, or as part of a long line.
        known = {part: self._known(part, memory) for line in parts.values() for part in line}
        found = {part: [_certain(text)] if text else [] for part, text in known.items()}
        wanted = [part for part, options in found.items() if len(options) < n]
        for group in between_pauses(wanted, lambda part: len(self.codec.encode_source(part))):
            for part, options in self._search_parts(group, n, memory).items():
                found[part] = distinct(found[part] + options)
        return {text: best_joinings([found[p] for p in line], n) for text, line in parts.items()}

    def _search_parts(
        self, parts: Sequence[str], n: int, memory: Memory | None
    ) -> dict[str, list[Hypothesis]]:
        searched = self.searcher.search(parts, n, memory)
        drafts = [
            (part, (self._repaired(part, each.text) or part) if memory else each.text)
            for part, options in searched.items()
            for each in options
        ]
        final = iter(self._with_terms(drafts, memory))
        return {
            part: [replace(each, text=next(final)) for each in options]
            for part, options in searched.items()
        }

    def _with_terms(
        self, pairs: Sequence[tuple[str, str]], memory: Memory | None, fixed: int = 0
    ) -> list[str]:
        if memory is not None and (finder := self.terms_of(memory)):
            return self.terminology.applied(pairs, finder, fixed)
        return [draft for _, draft in pairs]

    def _continuation(self, source: str, typed: str, memory: Memory | None) -> str:
        spelt = clean(f"{typed}.")[:-1]  # As the model reads it, but with the space at its end.
        if source and self.fits(source):
            return self.searcher.continuation(source, spelt, memory)
        [whole] = self._search_plain([source], 1, memory)[source]
        return rest_after(spelt, whole.text)

    def _repaired(self, source: str, translation: str, start: int = 0) -> str:
        links = functools.partial(self._links, source)
        return with_the_sources_figures(source, translation, self.codec.languages, links, start)

    def _links(self, source: str, target: str) -> Links | None:
        if not self.fits(source):
            return None
        pause()
        [found] = self.align([source], [target])
        return Links(found.source_words, found.target_words, found.attention)


def _certain(text: str) -> Hypothesis:
    return Hypothesis(text, 0.0, 0.0)


def _has_words(view: ModelView) -> bool:
    return not view.markup.marks or any(map(str.isalpha, view.plain))
