"""The one way from a text to its translation.

text -> segments, marks hidden -> sentences -> candidates, ranked by the check -> marks back
"""

import functools
import itertools
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import keras
from rapidfuzz.distance import Indel

from nmt_keras_ol.adaptation.candidates import Candidates, Options, joined
from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.adaptation.searcher import Searcher
from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.adaptation.terms.terminology import Terminology
from nmt_keras_ol.adaptation.terms.words import key_of
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.decoding.alignment import Alignment
from nmt_keras_ol.decoding.hypothesis import Hypothesis, best_joinings, certain, distinct
from nmt_keras_ol.decoding.scoring import PairReader, log_probabilities
from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.blocks import segment_spans, wrapped_like
from nmt_keras_ol.markup.messages import translate_message
from nmt_keras_ol.markup.model_view import ModelView, ModelViews
from nmt_keras_ol.markup.numbers import with_numbers_carried
from nmt_keras_ol.markup.placement import Links
from nmt_keras_ol.markup.segmentation import cut_to_fit, list_label, rest_after, sentence_spans
from nmt_keras_ol.model.adapter import AdaptedNetwork, with_adapter
from nmt_keras_ol.model.checkpoint import save_model
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.model.transformer.stacks import TransformerNetwork
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.chunking import groups_of_similar_length
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.spacing import spaced_like
from nmt_keras_ol.text.spans import Span
from nmt_keras_ol.text.tokenizers.tokenizer import SHAPE_STEP

if TYPE_CHECKING:
    from nmt_keras_ol.runtime.network import RuntimeNetwork

_GROUP_TOKENS = 128
_MOST_TYPED_TOKENS = 1024  # Of one sentence. Reading more would take gigabytes.


class Pipeline:
    """Translates and completes texts. Each call is given a client's memory, or None.

    A method that takes `searched` does not search those sentences again, and adds the others to it.
    So a caller can do a long text in short steps: `sentence_groups`, `search_sentences` for each,
    and then that method.

    Args:
        fast: Search on ONNX Runtime, if the model is one Transformer on a CPU. Only an adapter may
            then learn: changes to the model's own weights would not show.

    Attributes:
        always_checks: False leaves the search bare, as the thesis has it, while the memory is
            empty. It starts so only for a model that was trained here.
    """

    def __init__(
        self,
        model: keras.Model,
        settings: SearchSettings,
        adapter: AdaptedNetwork | None = None,
        fast: bool = False,
    ) -> None:
        self.model = model
        self.settings = settings
        self.adapter = adapter
        self.network = network = adapter or network_of(model)
        self.codec = network.codec
        self.always_checks = network.text.origin is not None
        self._views = ModelViews(self.codec, settings.protect_markup)
        logits = (lambda inputs: network.read(*inputs).logits) if adapter else model
        self._score = PairReader(
            lambda x, below, y: log_probabilities(logits([x, below]), y), network
        )
        self._runtime = _on_the_runtime(model, adapter) if fast else None
        self._searched = searched = self._runtime or network
        self._attend = PairReader(
            lambda x, below, y: searched.read_states(x, below).attention, searched, SHAPE_STEP
        )
        self.terminology = Terminology(searched, self._attend)

    @functools.cached_property
    def searcher(self) -> Searcher:
        return Searcher(self._searched, self.settings, self._views.of)

    @functools.cached_property
    def candidates(self) -> Candidates:
        frozen = self.adapter.set_aside if self.adapter else None
        return Candidates(self.searcher, self.codec.languages, self.settings.beam_size, frozen)

    @property
    def is_fast(self) -> bool:
        return self._runtime is not None

    @property
    def weights(self) -> list[keras.Variable]:
        """Those that learning may change."""
        return self.adapter.weights if self.adapter else self.model.weights

    def adapted(self) -> "Pipeline":
        """One that has an adapter, and is otherwise like this."""
        if self.adapter:
            return self
        return self._with(with_adapter(self.model, self.network), self.is_fast)

    def fast(self) -> "Pipeline":
        """One that is like this but searches on ONNX Runtime, or this one if none can."""
        other = self if self.is_fast else self._with(self.adapter, True)
        return other if other.is_fast else self

    def _with(self, adapter: AdaptedNetwork | None, fast: bool) -> "Pipeline":
        pipeline = Pipeline(self.model, self.settings, adapter, fast)
        pipeline.always_checks = self.always_checks
        return pipeline

    def save(self, path: Path, memory: Memory) -> None:
        """An ordinary checkpoint, whose matrices include the adapter's changes."""
        with self.merged(), self.network.text.saving(memory):
            save_model(self.model, path)

    def merged(self) -> AbstractContextManager[None]:
        return self.adapter.merged() if self.adapter else nullcontext()

    def warm_ups(self, with_memory: bool = True) -> list[Callable[[], object]]:
        """Each builds a graph that translating or completing can need, which takes seconds."""
        if self._runtime:
            return self._runtime.warm_ups()
        memories = [None, Memory([PostEdit("a", "b")])] if with_memory else [None]
        return [
            *(functools.partial(self.searcher.search, ["a"], 1, each) for each in memories),
            functools.partial(self.align, ["a"], ["b"]),
            *(functools.partial(self.searcher.continuation, "a", "b", each) for each in memories),
            self.terminology.compile,
        ]

    def label_weights(self, label: Hashable) -> None:
        """Promise a new label before any search with other weights. Completions are then faster."""
        self._searched.weights_label = label

    def is_bare(self, memory: Memory | None) -> bool:
        return not (self.always_checks or memory or (memory is not None and memory.glossary))

    def view_of(self, source: str, memory: Memory | None = None) -> ModelView:
        return self._views.of(source, tidied=not self.is_bare(memory))

    def fits(self, source: str) -> bool:
        return self.codec.source_fits(self.codec.encode_source(source))

    def translate(
        self, texts: Sequence[str], memory: Memory | None, searched: Options | None = None
    ) -> list[str]:
        return [hypotheses[0].text for hypotheses in self.n_best(texts, 1, memory, searched)]

    def n_best(
        self, texts: Sequence[str], n: int, memory: Memory | None, searched: Options | None = None
    ) -> list[list[Hypothesis]]:
        """What lies between a text's lines and blocks stays, unless the memory has all of it."""
        known = {text: memory and memory.exact(text, self.codec.languages) for text in texts}
        wanted = (text for text, whole in known.items() if n > 1 or not whole)
        spans = {text: list(segment_spans(text, not self.is_bare(memory))) for text in wanted}
        segments = list({text[a:b]: None for text, own in spans.items() for a, b in own})
        options = dict(
            zip(segments, self.n_best_of_segments(segments, n, memory, searched), strict=True)
        )
        found = {t: [certain(spaced_like(t, whole))] if whole else [] for t, whole in known.items()}
        for text, own in spans.items():
            found[text] += _in_place(text, own, options, n)
        return [distinct(found[text])[:n] for text in texts]

    def n_best_of_segments(
        self,
        segments: Sequence[str],
        n: int,
        memory: Memory | None,
        searched: Options | None = None,
    ) -> list[list[Hypothesis]]:
        """Each is taken as one line."""
        texts = list(map(clean, segments))
        found = {text: self._by_rule(text, memory) for text in dict.fromkeys(texts)}
        views = {
            text: self.view_of(text, memory)
            for text, options in found.items()
            if len(options) < n and not self._is_message(text)
        }
        lines = [view.plain for view in views.values() if _has_words(view)]
        of_line = self._of_plain(lines, n, memory, searched)
        for text, view in views.items():
            # With no word to translate, the model would only invent one.
            options = of_line[view.plain] if _has_words(view) else [certain(view.plain)]
            found[text] += [
                replace(each, text=view.reveal(each.text, self._links).strip()) for each in options
            ]
        return [distinct(found[text])[:n] for text in texts]

    def sentence_groups(
        self, texts: Sequence[str], n: int, memory: Memory | None
    ) -> list[list[str]]:
        """What `n_best` would search, in groups of about the same length."""

        def unknown(texts: Iterable[str]) -> list[str]:
            return [text for text in dict.fromkeys(texts) if n > 1 or not self._known(text, memory)]

        joins_lines = not self.is_bare(memory)
        segments = (clean(t[a:b]) for t in unknown(texts) for a, b in segment_spans(t, joins_lines))
        views = (self.view_of(s, memory) for s in unknown(segments) if not self._is_message(s))
        cut = (self._cut(clean(view.plain), memory) for view in views if _has_words(view))
        sentences = unknown(part for _, parts in cut for part in parts)
        lengths = [len(self.codec.encode_source(sentence)) for sentence in sentences]
        groups = groups_of_similar_length(lengths, _GROUP_TOKENS)
        return [[sentences[number] for number in group] for group in groups]

    def search_sentences(self, sentences: Sequence[str], n: int, memory: Memory | None) -> Options:
        if self.is_bare(memory):
            searched = self.searcher.search(sentences, n, None)
            return {s: [replace(h, text=h.text or s) for h in own] for s, own in searched.items()}
        ranked = {s: own[:n] for s, own in self.candidates.ranked(sentences, memory).items()}
        pairs = [(sentence, each.text) for sentence, own in ranked.items() for each in own]
        final = iter(self._with_terms(pairs, memory))
        return {s: [replace(each, text=next(final)) for each in own] for s, own in ranked.items()}

    def complete(
        self, source: str, prefix: str, memory: Memory | None, searched: Options | None = None
    ) -> str:
        source, view = clean(source), self.view_of(source, memory)
        if (known := self._known(source, memory)) and known.startswith(prefix):
            return known
        if not (source and prefix.strip()):
            return prefix + self.n_best_of_segments([source], 1, memory, searched)[0][0].text
        if self._is_message(source):
            return prefix + rest_after(prefix, self._one_line([source], memory)[0])
        typed, plain_source = view.hide(prefix), clean(view.plain)
        plain = self._completed(plain_source, typed, memory, searched)
        [plain] = self._with_terms([(plain_source, plain)], memory, len(typed))
        return view.reveal(plain, self._links, prefix)

    def terms_of(self, memory: Memory) -> TermFinder:
        return memory.finder(self.codec.languages, self.settings.memory_terms)

    def corrections(
        self, source: str, target: str, shown: str | None, memory: Memory
    ) -> tuple[Correction, ...]:
        """What a post-edit teaches about terms. It is to take its source's place in `memory`."""
        view = self._views.of(source)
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

    def _one_line(self, segments: Sequence[str], memory: Memory | None) -> list[str]:
        return [options[0].text for options in self.n_best_of_segments(segments, 1, memory)]

    def _by_rule(self, text: str, memory: Memory | None) -> list[Hypothesis]:
        """A remembered sentence, or an ICU message put together from its branches; or nothing."""
        if known := self._known(text, memory):
            return [certain(known)]
        if self._is_message(text):
            return [certain(translate_message(text, lambda parts: self._one_line(parts, memory)))]
        return []

    def _of_plain(
        self, lines: Sequence[str], n: int, memory: Memory | None, searched: Options | None = None
    ) -> Options:
        cut = {line: self._cut(clean(line), memory) for line in lines}
        # It may have been corrected without its marks, in lower case, or as part of a long line.
        known = {part: self._known(part, memory) for _, parts in cut.values() for part in parts}
        found = {part: [certain(text)] if text else [] for part, text in known.items()}
        wanted = [part for part, options in found.items() if len(options) < n]
        searched = {} if searched is None else searched
        searched |= self.search_sentences([p for p in wanted if p not in searched], n, memory)
        for part in wanted:
            found[part] = distinct(found[part] + searched[part])
        return {
            line: best_joinings([[certain(label)], joined([found[part] for part in parts], n)], n)
            for line, (label, parts) in cut.items()
        }

    def _cut(self, line: str, memory: Memory | None) -> tuple[str, list[str]]:
        """A list's label, which the model is not shown, and the parts that it translates."""
        language = self.codec.source_language
        if not line or self.is_bare(memory) or self._known(line, memory):
            return "", cut_to_fit(line, self.fits, language) if line else []
        label = list_label(line, language)
        line = line[len(label) :]
        sentences = (line[start:end] for start, end in sentence_spans(line, language))
        return label, [part for each in sentences for part in cut_to_fit(each, self.fits, language)]

    def _with_terms(
        self, pairs: Sequence[tuple[str, str]], memory: Memory | None, fixed: int = 0
    ) -> list[str]:
        """The translation of each pair with its terms, unless the check finds that worse."""
        if memory is None or not (finder := self.terms_of(memory)):
            return [text for _, text in pairs]

        def search(sources: list[str]) -> list[list[str]]:
            found = self.candidates.beam_of([s for s in sources if self.fits(s)], memory)
            return [found.get(source, []) for source in sources]

        proposed = self.terminology.applied(pairs, finder, search, fixed)
        return [
            new if new == old or self.candidates.is_no_worse(source, new, old) else old
            for (source, old), new in zip(pairs, proposed, strict=True)
        ]

    def _completed(
        self, source: str, typed: str, memory: Memory | None, searched: Options | None
    ) -> str:
        """The sentence that is being typed is continued, and those after it are translated."""
        label, parts = self._cut(source, memory)
        if label and typed.startswith(label):
            return label + self._completed(
                source[len(label) :], typed[len(label) :], memory, searched
            )
        if self.is_bare(memory) or len(parts) < 2:
            return self._continued(source, typed, memory, searched)
        found = self._of_plain(parts, 1, memory, searched)
        sentences = [found[part][0] for part in parts]
        # The translator may have split or joined sentences, so their count tells nothing.
        start = sentence_spans(f"{typed}X", self.codec.target_language)[-1][0]
        place = min(_sentences_covered(typed[:start], sentences), len(parts) - 1)
        text = typed[:start] + self._continued(parts[place], typed[start:], memory, searched)
        later = sentences[max(place + 1, _sentences_covered(text, sentences)) :]
        return joined([[each] for each in (certain(text), *later)], 1)[0].text

    def _continued(
        self, source: str, typed: str, memory: Memory | None, searched: Options | None
    ) -> str:
        """The search goes on from what is typed. If that fails, a whole translation's end does."""
        if not (typed or self.is_bare(memory)):
            return self._of_plain([source], 1, memory, searched)[source][0].text
        spelt = clean(f"{typed}.")[:-1]  # As the model reads it, but with the space at its end.
        options = []
        is_in_reach = len(self.codec.encode_target(spelt)) <= _MOST_TYPED_TOKENS
        if source and self.fits(source) and is_in_reach:
            text = typed + self.searcher.continuation(source, spelt, memory)
            if self.is_bare(memory):
                return text
            carried = with_numbers_carried(source, text, self.codec.languages)
            options.append(carried if carried.startswith(typed) else text)
            if not self.candidates.fault(source, options[0]):
                return options[0]
        [whole] = self._of_plain([source], 1, memory, searched)[source]
        return self.candidates.best(source, [*options, typed + rest_after(spelt, whole.text)])

    def _links(self, source: str, target: str) -> Links | None:
        if not self.fits(source):
            return None
        [found] = self.align([source], [target])
        return Links(found.source_words, found.target_words, found.attention)


def _on_the_runtime(model: keras.Model, adapter: AdaptedNetwork | None) -> "RuntimeNetwork | None":
    if not (isinstance(plain := network_of(model), TransformerNetwork) and backend.can_use_runtime):
        return None
    from nmt_keras_ol.runtime.network import RuntimeNetwork  # It is slow to import.

    try:
        return RuntimeNetwork(model, plain, adapter)
    except NotImplementedError as error:  # A later Keras may use other operations.
        warnings.warn(f"search stays on Keras, and is slower: {error}", stacklevel=2)
        return None


def _in_place(text: str, spans: Sequence[Span], options: Options, n: int) -> list[Hypothesis]:
    """The text with each of its segments replaced by one of that segment's options."""
    parts, position = [], 0
    for start, end in spans:
        segment = text[start:end]
        own = [replace(each, text=wrapped_like(segment, each.text)) for each in options[segment]]
        parts += [[certain(text[position:start])], own]
        position = end
    return best_joinings([*parts, [certain(text[position:])]], n)


def _sentences_covered(text: str, sentences: Sequence[Hypothesis]) -> int:
    """How many of them, from the first on, the text stands for."""
    beginnings = list(itertools.accumulate((f"{each.text} " for each in sentences), initial=""))
    return min(range(len(beginnings)), key=lambda n: Indel.distance(text, beginnings[n]))


def _has_words(view: ModelView) -> bool:
    return not view.markup.marks or any(map(str.isalpha, view.plain))
