"""A sentence with choices in it, as an automaton over a tokenizer's ids."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.text.tokenizers.tokenizer import EOS, PAD, Tokenizer

DEAD, START = 0, 1  # No token leaves the dead state.
_MOST_OPTIONS = 256  # For words that are written together


class Choice(NamedTuple):
    """Characters of a sentence, and what may stand there, each with a cost in nats."""

    start: int
    end: int
    options: dict[str, float]


class Edges(NamedTuple):
    """Each is `(states, edges)`. In a batch, the sentence comes before those axes."""

    tokens: NDArray[np.int32]  # PAD where there is no edge
    targets: NDArray[np.int32]
    costs: NDArray[np.float32]


class _Option(NamedTuple):
    text: str
    cost: float
    ids: list[int]


class Lattice:
    """All the sentences that the choices, which are in order and apart, make of `text`."""

    def __init__(self, text: str, choices: Sequence[Choice], tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._pieces = [list(self._options(text, *each)) for each in _pieces(text, choices)]

    @property
    def most_tokens(self) -> int:
        return sum(max(len(each.ids) for each in options) for options in self._pieces)

    def text_of(self, ids: Sequence[int]) -> str:
        """Each piece takes its first option where the ids have none of them."""
        text, ids = "", list(ids)
        for options in self._pieces:
            fitting = (each for each in options if ids[: len(each.ids)] == each.ids)
            option = max(fitting, key=lambda each: len(each.ids), default=options[0])
            text, ids = text + option.text, ids[len(option.ids) :]
        return text

    def edges(self) -> Edges:
        states: list[dict[int, tuple[int, float]]] = [{}, {}]  # By token: the target and the cost
        ends = {START: 0.0}  # Where the last piece may have ended, with what is still owed
        for options in [*self._pieces, [_Option("", 0.0, [EOS])]]:
            root, new_ends = dict[int, tuple[int, float]](), dict[int, float]()
            # A cost is paid at the first token that tells, or else it would not thin out the beam.
            for option in sorted(options, key=lambda option: option.cost):
                here, state, owed = root, DEAD, option.cost
                for token in option.ids:
                    if token not in here:
                        here[token] = len(states), owed
                        states.append({})
                    state, paid = here[token]
                    here, owed = states[state], owed - paid
                new_ends.setdefault(state, owed)
            if root:
                for end, owed in ends.items():
                    states[end] = {t: (to, cost + owed) for t, (to, cost) in root.items()} | states[
                        end
                    ]
                ends = new_ends
        width = max(map(len, states))
        rows = [[(token, *rest) for token, rest in own.items()] for own in states]
        table = np.array([row + [(PAD, DEAD, 0)] * (width - len(row)) for row in rows])
        tokens, targets, costs = np.moveaxis(table, 2, 0)
        return Edges(tokens.astype(np.int32), targets.astype(np.int32), costs.astype(np.float32))

    def _options(
        self, text: str, start: int, end: int, choices: Sequence[Choice]
    ) -> Iterator[_Option]:
        before = "a" if start else ""  # A tokenizer would drop a space at the start.
        skipped = len(self._tokenizer.encode(before))
        every = itertools.product(*(choice.options.items() for choice in choices))
        for picks in itertools.islice(every, _MOST_OPTIONS):
            piece, position = "", start
            for choice, (option, _) in zip(choices, picks, strict=True):
                piece, position = piece + text[position : choice.start] + option, choice.end
            piece += text[position:end]
            ids = self._tokenizer.encode(before + piece)[skipped:]
            yield _Option(piece, sum(cost for _, cost in picks), ids)


def _pieces(text: str, choices: Sequence[Choice]) -> Iterator[tuple[int, int, list[Choice]]]:
    """Cut before each space that no choice has, as no token spans one."""
    spaces = (n for n, sign in enumerate(text) if sign == " ")
    cuts = [n for n in spaces if n and not any(c.start <= n < c.end for c in choices)]
    left = list(choices)
    for start, end in itertools.pairwise([0, *cuts, len(text)]):
        own = [choice for choice in left if choice.end <= end]
        left = left[len(own) :]
        yield start, end, own
