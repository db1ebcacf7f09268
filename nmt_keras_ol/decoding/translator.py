"""A trained model with its tokenizers: text in, text out."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from nmt_keras_ol.decoding.beam_search import BeamSearch
from nmt_keras_ol.decoding.scoring import log_probabilities
from nmt_keras_ol.model.checkpoint import load_model, save_model
from nmt_keras_ol.model.graph import Network
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.segmentation import cut_to_fit
from nmt_keras_ol.text.tokenizer import PAD, pad, shift_right

_SEARCH_ROWS = 384  # Hypotheses searched side by side.
_SCORED_TOKENS = 2048  # Scoring holds this many rows of logits.


class Translator:
    """Translates and scores text with a Keras model of this package.

    Args:
        model: The model. It is shared, not copied: a change to its weights takes effect at once.
        **search: Search settings in lower case, such as `beam_size=4`.
    """

    def __init__(self, model: keras.Model, **search: Any) -> None:
        self.model = model
        network = Network(model)
        self._codec = network.text.codec
        settings = SearchSettings(**search)
        self._search = BeamSearch(network, settings)
        self._batch_size = max(1, _SEARCH_ROWS // settings.beam_size)
        self._score = tf.function(
            lambda source, state_below, labels: log_probabilities(
                model([source, state_below], training=False), labels
            ),
            input_signature=[tf.TensorSpec((None, None), tf.int32)] * 3,
            autograph=False,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str], **search: Any) -> Self:
        return cls(load_model(Path(path)), **search)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the checkpoint atomically."""
        save_model(self.model, Path(path))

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
        _require_list(sources)
        lines = [cut_to_fit(text, self._fits) if text else [] for text in map(clean, sources)]
        ids = {part: self._codec.encode_source(part) for line in lines for part in line}
        # This order wastes little on padding, and does not depend on the document's order.
        parts = sorted(ids, key=lambda part: (len(ids[part]), part))
        translations = {}
        for start in range(0, len(parts), self._batch_size):
            batch = parts[start : start + self._batch_size]
            found = self._search(pad([ids[part] for part in batch])).ids
            for part, row in zip(batch, found, strict=True):
                translations[part] = self._codec.decode_target(row[row != PAD].tolist()) or part
        return [" ".join(translations[part] for part in line) for line in lines]

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        """`log p(target | source)` of each pair, summed over the subwords and the end mark."""
        source_ids, target_ids = self._ids(sources, targets)
        scores = np.zeros(len(source_ids))
        lengths = [max(len(s), len(t)) for s, t in zip(source_ids, target_ids, strict=True)]
        for batch in _batches_of_similar_length(lengths):
            labels = pad([target_ids[index] for index in batch])
            source_text = pad([source_ids[index] for index in batch])
            scores[batch] = self._score(source_text, shift_right(labels), labels)
        return [float(score) for score in scores]

    def encode(
        self, sources: Sequence[str], targets: Sequence[str]
    ) -> tuple[list[NDArray[np.int32]], NDArray[np.int32]]:
        """`([source_text, state_below], labels)` for `model(...)` or `model.fit`; 0 is padding."""
        source_text, labels = map(pad, self._ids(sources, targets))
        return [source_text, shift_right(labels)], labels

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


def _batches_of_similar_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _SCORED_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
