"""A trained model with its tokenizers: text in, text out."""

import logging
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.pipeline import Pipeline
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.decoding.alignment import Alignment
from nmt_keras_ol.decoding.hypothesis import Hypothesis
from nmt_keras_ol.hub.folder import public_name
from nmt_keras_ol.model.checkpoint import load_combined
from nmt_keras_ol.model.ensemble import ensemble
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.tokenizers.tokenizer import pad, shift_right

Location = str | os.PathLike[str]
_log = logging.getLogger(__name__)


class Translator:
    """Translates and scores text with a Keras model of this package.

    Its attributes `pipeline` and `memory` serve the package, and may change.

    Args:
        model: The model. It is shared, not copied: a change to its weights takes effect at once.
        use_memory: False leaves out the post-edits that came with the model, when it translates
            and when it saves. Its memory then starts empty, and what is added to it is used.
        fast: Search on ONNX Runtime in eight bits, if the model is one Transformer on a CPU. Later
            changes to the model's weights then do not show, but an adapter's do.
        **search: Search settings in lower case, such as `beam_size=4`.
    """

    def __init__(
        self, model: keras.Model, *, use_memory: bool = True, fast: bool = False, **search: Any
    ) -> None:
        self.model = model
        text = network_of(model).text
        self.pipeline = Pipeline(model, text.defaults.fill(SearchSettings(**search)), fast=fast)
        self.memory = _memory_of(text) if use_memory else Memory()

    @classmethod
    def load(
        cls,
        path: Location | Sequence[Location],
        *,
        weights: Sequence[float] | None = None,
        src_lan: str | None = None,
        trg_lan: str | None = None,
        use_memory: bool = True,
        fast: bool = False,
        **search: Any,
    ) -> Self:
        """Load a checkpoint. Several make an ensemble, with equal or the given `weights`.

        `path` may also name a public model, as MODEL_PATH does. `src_lan` and `trg_lan` then
        choose its pair. A checkpoint brings its own.
        """
        SearchSettings(**search)  # To find a mistake before a download.
        paths = [path] if isinstance(path, str | os.PathLike) else path
        files = [checkpoint_of(each, (src_lan, trg_lan)) for each in paths]
        model = load_combined(files, ensemble, weights)
        translator = cls(model, use_memory=use_memory, fast=fast, **search)
        # So that plain `model.save` writes the same memory as `save`.
        translator.pipeline.network.text.memory = translator.memory
        return translator

    def save(self, path: Location) -> None:
        """Write the checkpoint atomically, with any adapter, and the pairs of `remembered`."""
        self.pipeline.save(Path(path), self.memory)

    def export(self, folder: Location) -> None:
        """Write a TensorFlow SavedModel, search included, to a new folder."""
        if self.memory or self.memory.glossary:
            warnings.warn("a SavedModel has the weights, but not the memory", stacklevel=2)
        plain = Pipeline(self.model, self.pipeline.settings)
        with self.pipeline.merged():
            backend.export(self.model, plain.searcher.beam_search().best, Path(folder))

    @property
    def source_language(self) -> str:
        return self.pipeline.codec.source_language

    @property
    def target_language(self) -> str:
        return self.pipeline.codec.target_language

    def translate(self, sources: Sequence[str]) -> list[str]:
        """One translation for each source; only a blank source gives a blank one.

        A source of any length is translated whole. `check` says what may still be wrong.
        """
        return [hypotheses[0].text for hypotheses in self.n_best(sources, 1)]

    def n_best(self, sources: Sequence[str], n: int) -> list[list[Hypothesis]]:
        """Up to `n` different translations of each source, best first."""
        _require_list(sources)
        if not 1 <= n <= (most := self.pipeline.settings.beam_size):
            raise ValueError(f"n must be from 1 to the beam size, {most}")
        pipeline, memory = self.pipeline, self.memory
        if pipeline.is_bare(memory):
            return pipeline.n_best_of_segments(sources, n, memory)
        found = pipeline.n_best([source.strip() for source in sources], n, memory)
        # One line gives one line, even if the memory has several for it.
        return [
            options if "\n" in source.strip() else [replace(h, text=clean(h.text)) for h in options]
            for source, options in zip(sources, found, strict=True)
        ]

    def complete(self, source: str, prefix: str) -> str:
        """The best translation that starts with `prefix`, which may end in the middle of a word."""
        return self.pipeline.complete(source, prefix, self.memory)

    def check(self, sources: Sequence[str], translations: Sequence[str]) -> list[list[Finding]]:
        """For each pair, what is probably wrong with the translation: usually nothing."""
        _require_pairs(sources, translations)
        languages = self.pipeline.codec.languages
        glossary = self.memory.finder(languages, learned=False)
        pairs = zip(sources, translations, strict=True)
        return [findings(source, text, languages, glossary) for source, text in pairs]

    def remember(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Put (source, target) pairs in the memory, oldest first. No weight changes."""
        for source, target in pairs:
            self.memory.add(source, target)

    def remembered(self) -> list[tuple[str, str]]:
        """The newest pair of each source in the memory, oldest first."""
        return [(each.source, each.target) for each in self.memory]

    def forget(self) -> None:
        """Empty the memory and the glossary. What the weights have learned stays."""
        self.memory.clear()
        self.memory.glossary.clear()

    def add_terms(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Put (source, target) terms in the glossary, which outranks what was learned.

        A later translation of a source replaces an earlier. An empty one means that the source
        has no term, not even a learned one.
        """
        for source, target in pairs:
            self.memory.glossary.add(source, target)

    def terms(self) -> list[Term]:
        """The learned terms that now hold, newest first, and then the glossary's."""
        return self.pipeline.terms_of(self.memory).terms()

    def proposed_terms(self) -> list[Term]:
        """Corrections that may be terms, newest first. None is applied until `add_terms` has it."""
        judged = self.pipeline.terms_of(self.memory).judged()
        return [term for term in judged if term.origin == "proposed"]

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        """`log p(target | source)` of each pair, summed over the tokens and the end mark."""
        _require_pairs(sources, targets)
        return self.pipeline.score(sources, targets)

    def align(self, sources: Sequence[str], targets: Sequence[str]) -> list[Alignment]:
        """The attention between the words of each pair."""
        _require_pairs(sources, targets)
        return self.pipeline.align(sources, targets)

    def encode(
        self, sources: Sequence[str], targets: Sequence[str]
    ) -> tuple[list[NDArray[np.int32]], NDArray[np.int32]]:
        """`([source_text, state_below], labels)` for `model(...)` or `model.fit`; 0 is padding."""
        _require_pairs(sources, targets)
        source_text, labels = map(pad, self.pipeline.ids(sources, targets))
        return [source_text, shift_right(labels)], labels


def checkpoint_of(location: Location, languages: tuple[str | None, str | None]) -> Path:
    """`location` itself, or the checkpoint of the public model that it names."""
    if not (name := public_name(location)):
        return Path(location)
    from nmt_keras_ol.hub.public_model import PublicModel  # It is slow to import.

    model = PublicModel(name, languages)
    _log.info(model.summary())
    if model.to_convert:
        from nmt_keras_ol.model.pretrained.conversion import store

        store(model, model.download(_log.info, _log.isEnabledFor(logging.INFO)), _log.info)
    return model.path


def _memory_of(text: Text) -> Memory:
    """The checkpoint's own, which all translators of one model share."""
    if not isinstance(text.memory, Memory):
        text.memory = Memory.from_bytes(bytes(text.memory))
    return text.memory


def _require_list(texts: Sequence[str]) -> None:
    if isinstance(texts, str):
        raise TypeError("Expected a list of strings, not one string: write [text]")


def _require_pairs(sources: Sequence[str], targets: Sequence[str]) -> None:
    _require_list(sources)
    _require_list(targets)
    if len(sources) != len(targets):
        raise ValueError(f"There are {len(sources)} sources but {len(targets)} targets")
