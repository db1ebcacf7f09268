"""The translations that a search for terms may write, as an automaton over tokens.

The main route is the draft with its terms put in. A detour may write other function words before
a term, or give a word near it another ending. It is taken if the terms make the model prefer it.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.adaptation.terms.forms import Filled
from nmt_keras_ol.adaptation.terms.token_kinds import (
    ELISION,
    ENDING,
    SAME_STEM,
    SMALL_WORD,
    TokenKinds,
)
from nmt_keras_ol.adaptation.terms.words import words_of
from nmt_keras_ol.text.tokenizers.token_spans import token_spans
from nmt_keras_ol.text.tokenizers.tokenizer import EOS, PAD

DEAD = 0  # The state that no token leaves.
START = 1
_WORDS_BEFORE, _WORDS_AFTER = 4, 8
_DETOUR_TOKENS = 4
_MOST_GAIN = 20.0
MARGIN = 1.0  # Nats that a detour must gain.
INSERTION_MARGIN = 2.0


class Routes(NamedTuple):
    """The first axis is the state. In a batch, the sentence comes before it."""

    tokens: NDArray[np.int32]  # (states, edges), PAD where there is no edge
    targets: NDArray[np.int32]  # (states, edges)
    scoring: NDArray[np.float32]  # (states, edges, 2): what is added to log p, and the sum's cap
    detours: NDArray[np.int32]  # (states, kinds): the next state, or DEAD
    detour_costs: NDArray[np.float32]  # (states,): what is taken off a detour's log p
    stems: NDArray[np.int32]  # (states,)


_Edge = tuple[int, int, float, float]  # As in `Routes`: the token, the target and the scoring


class _State(NamedTuple):
    edges: list[_Edge]
    detours: dict[int, int]
    cost: float = 0.0
    stem: int = -1


class RouteBuilder:
    """For one sentence.

    Args:
        expected: The log-probability of each token, and of the end, before the terms came. Only
            a loss from it counts, so a word stays that was unlikely all along.
        actual: The same with the terms. A term costs nothing however unlikely the model finds it.
        fixed: This many characters at the start may not change.
    """

    def __init__(
        self,
        kinds: TokenKinds,
        draft: Filled,
        expected: NDArray[np.floating],
        actual: NDArray[np.floating],
        fixed: int = 0,
    ) -> None:
        self._kinds, self._actual, self._fixed = kinds, actual, fixed
        self._ids = [*kinds.tokenizer.encode(draft.text), EOS]
        spans = token_spans(kinds.tokenizer, draft.text)
        self._words = words_of(draft.text)
        ends = [word.end for word in self._words]
        # The word of each token. A lone space belongs to the word after it.
        self._word_of = [int(np.searchsorted(ends, start, "right")) for start, _ in spans]
        self._word_of.append(len(self._words))
        self._terms: dict[int, tuple[int, str]] = {}  # By first token: the end, and the text
        for start, end in draft.terms:
            own = [n for n, (a, b) in enumerate(spans) if a < end and b > start]
            self._terms[own[0]] = own[-1] + 1, draft.text[start:end]
        self._in_term = np.zeros(len(self._ids), bool)
        for first, (end, _) in self._terms.items():
            self._in_term[first:end] = True
        self._expected = np.where(self._in_term, actual, expected)
        self._free = self._neighbours()
        self._numbers: dict[Hashable, int] = {}
        self._waiting: list[tuple[Any, ...]] = []

    def may_pay_to_leave(self) -> bool:
        """False if the main route has too little to lose near its terms, which spares a search."""
        near = np.isin(self._word_of, [n + step for n in self._free for step in (0, 1)])
        losses = np.maximum(self._expected - self._actual, 0)[near].sum()
        return bool(losses - self._actual[self._in_term].sum() > MARGIN)

    def routes(self) -> Routes:
        self._state(self._main, 0)
        states = [_State([], {})]
        while len(states) <= len(self._waiting):
            build, *arguments = self._waiting[len(states) - 1]
            states.append(build(*arguments))
        width = max(len(state.edges) for state in states)
        edges = np.array([s.edges + [(PAD, DEAD, 0, 0)] * (width - len(s.edges)) for s in states])
        detours = [[s.detours.get(kind, DEAD) for kind in range(SAME_STEM + 1)] for s in states]
        return Routes(
            edges[..., 0].astype(np.int32),
            edges[..., 1].astype(np.int32),
            edges[..., 2:].astype(np.float32),
            np.array(detours, np.int32),
            np.array([state.cost for state in states], np.float32),
            np.array([state.stem for state in states], np.int32),
        )

    def _neighbours(self) -> set[int]:
        """The words that may change."""
        own, near = set[int](), set[int]()
        for first, (end, _) in self._terms.items():
            start, stop = self._word_of[first], self._word_of[end - 1] + 1
            own.update(range(start, stop))
            near.update(range(max(start - _WORDS_BEFORE, 0), start))
            # After a word that is new to it, a model would drop or swap function words at random.
            near.update(n for n in range(stop, stop + _WORDS_AFTER) if not self._is_small(n))
        words = self._words
        free = {n for n in near - own if n < len(words) and words[n].start >= self._fixed}
        return {n for n in free if words[n].key.isalpha() or words[n].key == "'"}

    def _state(self, *recipe: Any) -> int:
        """The number of the state that `recipe[0]` builds from the other arguments."""
        if recipe not in self._numbers:
            self._waiting.append(recipe)
            self._numbers[recipe] = len(self._waiting)
        return self._numbers[recipe]

    def _main(self, place: int) -> _State:
        """The tokens before `place` are written."""
        if place == len(self._ids):
            return _State([], {})
        word, detours = self._word_of[place], {}
        is_first = self._starts_a_word(place)
        if word in self._free and self._is_small(word):
            if is_first and self._is_spaced(place):
                detours[SMALL_WORD] = self._state(self._small_words, place, 1, False)
                detours[ELISION] = self._state(self._small_words, place, 1, True)
            else:
                detours[ENDING] = self._state(self._small_words, place, 1, False)
                detours[ELISION] = self._state(self._small_words, place, 1, True)
        elif word in self._free:
            kind = SAME_STEM if is_first else ENDING
            detours[kind] = self._state(self._ending, self._next_word(place), 1)
        if is_first and word - 1 in self._free and self._words[word - 1].has_letters:
            detours.setdefault(ENDING, self._state(self._ending, place, 1))
        cost = MARGIN
        # A noun in place of an adjective may need a preposition.
        if place in self._terms and word - 1 in self._free and not self._is_small(word - 1):
            detours[SMALL_WORD] = self._state(self._small_words, place, 1, False)
            detours[ELISION] = self._state(self._small_words, place, 1, True)
            cost = INSERTION_MARGIN
        return _State([self._edge(place)], detours, cost, int(self._kinds.stems[self._ids[place]]))

    def _small_words(self, place: int, written: int, is_elided: bool) -> _State:
        """Other function words are being written, in place of those from `place` on."""
        edges = self._edges_back(place, spaced=not is_elided) if place in self._terms else []
        later = place
        while self._word_of[later] in self._free and self._is_small(self._word_of[later]):
            later = self._next_word(later)
            edges += self._edges_back(later, spaced=not is_elided)
        detours = {}
        if written < _DETOUR_TOKENS and not is_elided:
            plain, elided = (
                self._state(self._small_words, place, written + 1, e) for e in (False, True)
            )
            detours = {SMALL_WORD: plain, ENDING: plain, ELISION: elided}
        return _State(edges, detours)

    def _ending(self, place: int, written: int) -> _State:
        """The word before `place` is getting another ending."""
        detours = {ENDING: self._state(self._ending, place, written + 1)} if written < 3 else {}
        return _State([self._edge(place)], detours)

    def _respelt(self, first: int, ids: tuple[int, ...], written: int) -> _State:
        return _State([self._respelt_edge(first, ids, written)], {})

    def _edge(self, place: int) -> _Edge:
        # Only a term can gain. Other words would gain from detours that have nothing to do with it.
        cap = _MOST_GAIN if self._in_term[place] else 0.0
        return self._ids[place], self._state(self._main, place + 1), -self._expected[place], cap

    def _edges_back(self, place: int, spaced: bool) -> list[_Edge]:
        """To the main route. A term is spelt anew if it gains or loses the space before it."""
        word = self._word_of[place]
        is_sign = word == len(self._words) or not self._words[word].key[0].isalnum()
        if self._is_spaced(place) == spaced or (spaced and is_sign and not self._is_small(word)):
            return [self._edge(place)]
        if place in self._terms and (
            ids := self._kinds.spellings(self._terms[place][1]).get(spaced)
        ):
            return [self._respelt_edge(place, tuple(ids), 0)]
        return []

    def _respelt_edge(self, first: int, ids: tuple[int, ...], written: int) -> _Edge:
        end = self._terms[first][0]
        if written + 1 < len(ids):
            target = self._state(self._respelt, first, ids, written + 1)
        else:
            target = self._state(self._main, end)
        # Most of a term's cost is at its start.
        costs = [*self._expected[first:end], *[0.0] * len(ids)]
        expected = costs[written] if written + 1 < len(ids) else sum(costs[written:])
        return ids[written], target, -expected, _MOST_GAIN

    def _starts_a_word(self, place: int) -> bool:
        return not place or self._word_of[place] != self._word_of[place - 1]

    def _next_word(self, place: int) -> int:
        return next(n for n in range(place + 1, len(self._ids)) if self._starts_a_word(n))

    def _is_spaced(self, place: int) -> bool:
        return self._kinds.surfaces[self._ids[place]].startswith(b" ")

    def _is_small(self, word: int) -> bool:
        return word < len(self._words) and self._kinds.is_small_word(self._words[word].key)
