"""Beam search on plain sentences that fit the model, with the memory's votes or a typed prefix."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from nmt_keras_ol.adaptation.memory.datastore import DatastoreBuilder, DatastoreEntries
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.memory.recall import Datastore, Recall
from nmt_keras_ol.decoding.beam_search import BeamSearch, Finished, batches
from nmt_keras_ol.decoding.hypothesis import Hypothesis
from nmt_keras_ol.decoding.prefix import Prefix, PrefixBuilder, Prefixed
from nmt_keras_ol.decoding.unknown_words import Speller
from nmt_keras_ol.markup.model_view import ModelView
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, SHAPE_STEP, UNK, pad

_RECURRENT_ROWS, _TRANSFORMER_ROWS, _RUNTIME_ROWS = 384, 192, 64  # Hypotheses in a batch


class Searcher:
    """Runs the beam search on texts, and spells its hypotheses."""

    def __init__(
        self, network: Network, settings: SearchSettings, view_of: Callable[[str], ModelView]
    ) -> None:
        self._network = network
        self._codec = network.codec
        self._settings = settings
        self._speller = Speller(self._codec, settings)
        self.voters = DatastoreBuilder(
            self._codec, view_of, network.text.origin is not None, settings.memory_neighbours
        )
        self._searches: dict[tuple[bool, bool], BeamSearch] = {}
        self.recall = Recall(network, settings.memory_strength)

    def search(
        self, sources: Iterable[str], n: int, memory: Memory | None
    ) -> dict[str, list[Hypothesis]]:
        ids = {source: self._codec.encode_source(source) for source in sources}
        # This order wastes little on padding, and does not depend on the document's order.
        ordered = sorted(ids, key=lambda source: (len(ids[source]), source))
        network = self._network
        rows = _RECURRENT_ROWS if network.is_recurrent else _TRANSFORMER_ROWS
        if network.own_backend:  # It sums a lone row in another order, so such a row stays alone.
            rows = _RUNTIME_ROWS if self._settings.beam_size > 1 else 1
        size = max(1, rows // self._settings.beam_size)
        voters = {source: self._voters(source, memory) for source in ordered}

        def search(batch: list[str]) -> Finished:
            store = self._datastore([voters[source] for source in batch])
            source_text = pad([ids[source] for source in batch], SHAPE_STEP)
            return self.beam_search(recalls=bool(store))(source_text, n, *store)

        groups = batches({source: ids[source] for source in ordered}, size, network)
        return {
            source: self._spell(source, Finished(*ranked), n)
            for batch, finished in zip(groups, network.map(search, groups), strict=True)
            for source, *ranked in zip(batch, *finished, strict=True)
        }

    def continuation(self, source: str, typed: str, memory: Memory | None) -> str:
        """What follows `typed` in the best translation that starts with it."""
        prefix, length = self._prefixes.prefix(typed)
        room = length + self._settings.maxlen_spare
        store = self._datastore([self._voters(source, memory)])
        source_text = pad([self._codec.encode_source(source)], SHAPE_STEP)
        search = self.beam_search(recalls=bool(store), prefixed=True)
        steering = Prefix(*(part[None] for part in prefix)), *store
        with self._network.foreseeing(prefix.forced.tolist()):
            found = search(source_text, 1, *steering, room=room)
        ids = [token for token in found.ids[0, 0].tolist() if token != PAD]
        # A closed vocabulary does not give back what was typed, so the rest is told by its ids.
        forced = len(prefix.forced)
        known = [UNK if token < 0 else token for token in ids[:forced]]
        text, head = (
            self._speller.spell(known + ids[forced:], source, len(typed)),
            self._speller.spell(known, ""),
        )
        rest = text[len(head) :]
        if len(prefix.spelt_after) > 1:
            return rest.lstrip()[len(typed.rpartition(" ")[2]) :]
        return rest.lstrip() if typed[-1:].isspace() else rest

    def beam_search(self, recalls: bool = False, prefixed: bool = False) -> BeamSearch:
        """Each kind is compiled when it is first needed."""
        if (recalls, prefixed) not in self._searches:
            network: Any = self.recall if recalls else self._network
            extras: list[Any] = [self.recall.signature] if recalls else []
            if prefixed:
                network = Prefixed(network)
                extras.insert(0, network.signature)
            self._searches[recalls, prefixed] = BeamSearch(network, self._settings, extras)
        return self._searches[recalls, prefixed]

    @functools.cached_property
    def _prefixes(self) -> PrefixBuilder:
        return PrefixBuilder(self._codec)

    def _voters(self, source: str, memory: Memory | None) -> list[DatastoreEntries]:
        if memory and self._settings.memory_neighbours:
            return self.voters.entries(source, memory)
        return []

    def _datastore(self, voters: Sequence[Sequence[DatastoreEntries]]) -> list[Datastore]:
        """One, or none if there is nothing to recall."""
        return [self.recall.datastore(voters)] if any(voters) else []

    def _spell(self, source: str, ranked: Finished, n: int) -> list[Hypothesis]:
        by_text: dict[str, Hypothesis] = {}  # Different subwords can spell one text.
        for row, log_probability, score in zip(*ranked, strict=True):
            if len(by_text) < n and (score > -np.inf or not by_text):
                text = self._speller.spell(row.tolist(), source)
                by_text.setdefault(text, Hypothesis(text, float(log_probability), float(score)))
        return list(by_text.values())
