"""The second search, for a translation that lacks a term.

The first search's draft shows which words translate the term's source. This search must write the
term there, and may change the words round it that have to agree with it. The model first reads a
source that has the term in it already: the old source would still suggest the old word's article.
But a model is careless of the gender of a word that it only copies. So if that changes nothing, the
search with the old source decides. A model that cannot copy a word has only the old source.
"""

import functools
import itertools
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from keras import ops

from nmt_keras_ol.adaptation.terms.articles import with_taught_article
from nmt_keras_ol.adaptation.terms.forms import Filled, filled, forms_of, source_with
from nmt_keras_ol.adaptation.terms.links import Span, WordLinks
from nmt_keras_ol.adaptation.terms.routed import Routed, stacked
from nmt_keras_ol.adaptation.terms.routes import RouteBuilder
from nmt_keras_ol.adaptation.terms.slots import Slot
from nmt_keras_ol.adaptation.terms.token_kinds import TokenKinds
from nmt_keras_ol.adaptation.terms.words import words_of
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.decoding.beam_search import BeamSearch
from nmt_keras_ol.decoding.scoring import PairReader
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.tokenizers.token_spans import token_spans
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, SHAPE_STEP, UNK, pad

_WIDTH = 4
_BATCH_SENTENCES = 32
_BATCH_TOKENS = 512
_SPARE_TOKENS = 8
_MADE_UP_WORDS = "Kolimar", "Tunesbo"
_COPYING_GAIN = 8.0  # Nats


class Draft(NamedTuple):
    links: WordLinks
    slots: Sequence[Slot]
    fixed: int = 0  # Characters at its start that were typed.


class _Plan(NamedTuple):
    source: str
    main: Filled
    builder: RouteBuilder


class TermSearch:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._codec = network.codec
        self._tokenizer = network.codec.target_tokenizer
        self._kinds = TokenKinds(self._tokenizer, network.codec.target_language)
        self._read = PairReader(
            self._token_scores, network.variables, "token_scores", SHAPE_STEP, _BATCH_TOKENS
        )

    def compile(self) -> None:
        main = Filled("a", [(0, 1)])
        [scores] = self._scores([("a", main.text)])
        self._search([_Plan("a", main, RouteBuilder(self._kinds, main, scores, scores))])

    def translations(self, drafts: Sequence[Draft]) -> list[str]:
        plans = self._plans(drafts)
        texts = [own[0].main.text for own in plans]
        doubted = [
            (number, plan)
            for number in sorted(range(len(plans)), key=lambda n: len(texts[n]))
            for plan in plans[number]
            if plan.builder.may_pay_to_leave()
        ]
        for batch in chunks(doubted, _BATCH_SENTENCES):
            found = self._search([plan for _, plan in batch])
            for (number, plan), ranked in zip(batch, found, strict=True):
                if texts[number] == plan.main.text:
                    texts[number] = self._best(drafts[number], plan.main, ranked)
        return texts

    @functools.cached_property
    def _beam_search(self) -> BeamSearch:
        network = Routed(self._network, self._kinds)
        return BeamSearch(
            network, SearchSettings(beam_size=_WIDTH), [network.signature], "term_search"
        )

    def _can_copy(self) -> bool:
        """Asked each time: learning changes it, and a server's profiles share this object."""
        copied, guessed = self._scores([(word, _MADE_UP_WORDS[0]) for word in _MADE_UP_WORDS])
        return bool(copied.sum() - guessed.sum() > _COPYING_GAIN)

    def _search(self, plans: Sequence[_Plan]) -> list[np.ndarray]:
        sources = pad([self._codec.encode_source(plan.source) for plan in plans], SHAPE_STEP)
        room = max(len(self._tokenizer.encode(plan.main.text)) for plan in plans) + _SPARE_TOKENS
        routes = stacked([plan.builder.routes() for plan in plans])
        found = self._beam_search(sources, 1, routes, room=room)
        return [ids[scores > -np.inf] for ids, scores in zip(found.ids, found.scores, strict=True)]

    def _plans(self, drafts: Sequence[Draft]) -> list[list[_Plan]]:
        """For each draft, one for each source that the model is to read."""
        wanted, pairs, can_copy = [], [], self._can_copy()
        for draft in drafts:
            links, forms = draft.links, self._likeliest_forms(draft)
            main, sources = _with_taught_articles(draft, forms), [links.source]
            if can_copy:
                sources.insert(0, source_with(links, draft.slots, forms))
            wanted.append((main, sources))
            pairs += [(links.source, links.target), *((source, main.text) for source in sources)]
        scores, plans = iter(self._scores(pairs)), []
        for draft, (main, sources) in zip(drafts, wanted, strict=True):
            before = next(scores)
            plans.append([self._plan(draft, main, s, before, next(scores)) for s in sources])
        return plans

    def _plan(
        self, draft: Draft, main: Filled, source: str, before: np.ndarray, now: np.ndarray
    ) -> _Plan:
        old, new = (self._codec.encode_target(t) for t in (draft.links.target, main.text))
        expected = now.copy()
        for i, j, size in SequenceMatcher(None, old, new, False).get_matching_blocks():
            expected[j : j + size] = before[i : i + size]
        return _Plan(source, main, RouteBuilder(self._kinds, main, expected, now, draft.fixed))

    def _likeliest_forms(self, draft: Draft) -> list[str]:
        """Of each term, by how likely the model finds it in its slot."""
        links, slots = draft.links, draft.slots
        forms = [forms_of(slot, links) for slot in slots]
        if max(map(len, forms)) == 1:
            return [own[0].text for own in forms]
        # Each trial takes the next form of every term, or its first where none is left.
        trials = [
            filled(
                links, slots, [(form or own[0]).text for form, own in zip(row, forms, strict=True)]
            )
            for row in itertools.zip_longest(*forms)
        ]
        scores, chosen = self._scores([(links.source, trial.text) for trial in trials]), []
        for k, own in enumerate(forms):
            merits = [
                self._score_round(trial, trial.terms[k], row) - form.doubt
                for form, trial, row in zip(own, trials, scores, strict=False)
            ]
            chosen.append(own[int(np.argmax(merits))].text)
        return chosen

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

    def _scores(self, pairs: Sequence[tuple[str, str]]) -> list[np.ndarray]:
        """The log-probability of each target token, and of the end."""
        sources = [self._codec.encode_source(source) for source, _ in pairs]
        targets = [self._codec.encode_target(target) for _, target in pairs]
        return [
            row[: len(ids)] for row, ids in zip(self._read(sources, targets), targets, strict=True)
        ]

    def _token_scores(self, source: Tensor, below: Tensor, labels: Tensor) -> Tensor:
        with backend.quick_products(self._network.is_recurrent):
            logits = self._network.read(source, below).logits
        return -ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)


def _with_taught_articles(draft: Draft, forms: Sequence[str]) -> Filled:
    slots, texts, free = [], [], 0  # The first word that no earlier slot has
    for slot, form in zip(draft.slots, forms, strict=True):
        wider, text = with_taught_article(slot, form, draft.links)
        first = wider.rival.start
        is_free = first >= free and draft.links.target_words[first].start >= draft.fixed
        slots.append(wider if is_free else slot)
        texts.append(text if is_free else form)
        free = slot.rival.stop
    return filled(draft.links, slots, texts)
