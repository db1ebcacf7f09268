"""The second search, for a translation that lacks a term.

The first search's draft shows which words translate the term's source. This search must write the
term there, and may change the words round it that have to agree with it.
"""

import functools
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.decoding.beam_search import BeamSearch
from nmt_keras_ol.decoding.routed import Routed, stacked
from nmt_keras_ol.decoding.scoring import PairReader
from nmt_keras_ol.gradients.matmul import QuickProducts
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.terms.forms import Filled, filled, forms_of
from nmt_keras_ol.terms.links import Span, WordLinks
from nmt_keras_ol.terms.routes import RouteBuilder, Routes
from nmt_keras_ol.terms.slots import Slot
from nmt_keras_ol.terms.token_kinds import TokenKinds
from nmt_keras_ol.terms.words import words_of
from nmt_keras_ol.text.token_spans import token_spans
from nmt_keras_ol.text.tokenizer import PAD, SHAPE_STEP, UNK, pad

_WIDTH = 6
_BATCH_SENTENCES = 32
_SPARE_TOKENS = 8


class Draft(NamedTuple):
    links: WordLinks
    slots: Sequence[Slot]
    fixed: int = 0  # Characters at its start that were typed.


class TermSearch:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._codec = network.codec
        self._tokenizer = network.codec.target_tokenizer
        self._kinds = TokenKinds(self._tokenizer, network.codec.target_language)
        self._read = PairReader(self._token_scores, SHAPE_STEP)

    def translations(self, drafts: Sequence[Draft]) -> list[str]:
        order = sorted(range(len(drafts)), key=lambda n: len(drafts[n].links.target))
        found = {}
        for batch in chunks(order, _BATCH_SENTENCES):
            found.update(zip(batch, self._search([drafts[n] for n in batch]), strict=True))
        return [found[n] for n in range(len(drafts))]

    @functools.cached_property
    def _beam_search(self) -> BeamSearch:
        network = Routed(self._network, self._kinds)
        return BeamSearch(network, SearchSettings(beam_size=_WIDTH), [network.signature])

    def _search(self, drafts: Sequence[Draft]) -> list[str]:
        sources = [self._codec.encode_source(draft.links.source) for draft in drafts]
        mains, routes = zip(*map(self._plan, drafts, sources), strict=True)
        room = max(len(self._tokenizer.encode(main.text)) for main in mains) + _SPARE_TOKENS
        found = self._beam_search(pad(sources, SHAPE_STEP), 1, stacked(routes), room=room)
        return [
            self._best(draft, main, ids[scores > -np.inf])
            for draft, main, ids, scores in zip(drafts, mains, found.ids, found.scores, strict=True)
        ]

    def _plan(self, draft: Draft, source: list[int]) -> tuple[Filled, Routes]:
        """Chooses each term's form by how likely the model finds it in its slot."""
        links, slots = draft.links, draft.slots
        forms = [forms_of(slot, links) for slot in slots]
        # Each trial takes the next form of every term, or its first where none is left.
        trials = [
            filled(links, slots, [(own[n] if n < len(own) else own[0]).text for own in forms])
            for n in range(max(map(len, forms)))
        ]
        targets = [self._codec.encode_target(t) for t in (links.target, *(t.text for t in trials))]
        scores = self._read([source] * len(targets), targets)
        chosen = []
        for k, own in enumerate(forms):
            merits = [
                self._score_round(trial, trial.terms[k], row) - form.doubt
                for form, trial, row in zip(own, trials, scores[1:], strict=False)
            ]
            chosen.append(own[int(np.argmax(merits))].text)
        main = filled(links, slots, chosen)
        ids = self._codec.encode_target(main.text)
        if ids in targets:
            expected = scores[targets.index(ids)][: len(ids)].copy()
        else:
            expected = self._read([source], [ids])[0][: len(ids)].copy()
        spans, terms = token_spans(self._tokenizer, main.text), main.terms
        in_term = [any(a < end and b > start for start, end in terms) for a, b in spans] + [False]
        for old, new, size in SequenceMatcher(None, targets[0], ids, False).get_matching_blocks():
            for step in range(size):
                if not in_term[new + step]:
                    expected[new + step] = scores[0][old + step]
        return main, RouteBuilder(self._kinds, main, expected.tolist(), draft.fixed).routes()

    def _score_round(self, trial: Filled, term: Span, scores: np.ndarray) -> float:
        """Of the term and the word after it, which shows that the term has ended."""
        end = next((w.end for w in words_of(trial.text) if w.start >= term[1]), np.inf)
        spans = [*token_spans(self._tokenizer, trial.text), (len(trial.text), np.inf)]
        return float(
            sum(s for (a, b), s in zip(spans, scores, strict=False) if b > term[0] and a < end)
        )

    def _best(self, draft: Draft, main: Filled, ranked: np.ndarray) -> str:
        own = self._tokenizer.encode(main.text)
        pieces = zip(own, self._tokenizer.split(main.text), strict=True)
        unknowns = [piece for token, piece in pieces if token == UNK]
        for row in ranked:
            ids = [UNK if token < 0 else token for token in row.tolist() if token != PAD]
            if ids == own:
                break
            text = self._codec.decode_target(ids, unknowns)
            is_whole = all(text.count(main.text[a:b]) for a, b in main.terms)
            keeps_typed = text.startswith(main.text[: draft.fixed])
            if is_whole and keeps_typed and self._kinds.only_agrees(main.text, text):
                return text
        return main.text

    def _token_scores(self, source: tf.Tensor, below: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with QuickProducts(batched=not self._network.is_recurrent).in_use():
            logits = self._network.read(source, below).logits
        return -tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
