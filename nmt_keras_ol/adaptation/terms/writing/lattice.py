"""A sentence with choices in it, and the search in which the network makes those choices."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.decoding.arrays import backend, ops
from nmt_keras_ol.decoding.beam_search import BeamSearch, batches
from nmt_keras_ol.model.network import Network, Output, Steered
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.spans import spliced
from nmt_keras_ol.text.tokenizers.tokenizer import EOS, PAD, SHAPE_STEP, UNK, Tokenizer, pad

DEAD, START = 0, 1  # No token leaves the dead state.
_MOST_OPTIONS = 256  # For words that are written together
_WIDTH = 4
_BATCH_SENTENCES = 32


class Choice(NamedTuple):
    """Characters of a sentence, and what may stand there, each with a cost in nats."""

    start: int
    end: int
    options: dict[str, float]


class Edges(NamedTuple):
    """An automaton's transitions. Each is `(states, edges)`, after the sentence in a batch."""

    tokens: NDArray[np.int32]  # PAD where there is no edge
    targets: NDArray[np.int32]
    costs: NDArray[np.float32]


class _Option(NamedTuple):
    text: str
    cost: float
    ids: list[int]


class Lattice:
    """A set of sentences: all that the choices, which are in order and apart, make of `text`."""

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
                    entered = {token: (to, cost + owed) for token, (to, cost) in root.items()}
                    states[end] = entered | states[end]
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
            splices = ((*choice[:2], pick[0]) for choice, pick in zip(choices, picks, strict=True))
            piece = spliced(text[:end], splices)[start:]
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


class Written(NamedTuple):
    text: str
    score: float  # Its log-probability less its costs; -inf if the network cannot spell it.


class ConfinedSearch:
    """Lets the network choose each lattice's best sentence."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, sources: Sequence[str], lattices: Sequence[Lattice]) -> list[Written]:
        written = {}
        order = sorted(range(len(sources)), key=lambda n: lattices[n].most_tokens)
        source_ids = {n: self._network.codec.encode_source(sources[n]) for n in order}
        for batch in batches(source_ids, _BATCH_SENTENCES, self._network):
            edges = _stacked([lattices[n].edges() for n in batch])
            room = max(lattices[n].most_tokens for n in batch) + 1
            found = self._search(
                pad([source_ids[n] for n in batch], SHAPE_STEP), 1, edges, room=room
            )
            for n, row, score in zip(batch, found.ids[:, 0], found.scores[:, 0], strict=True):
                ids = [UNK if token < 0 else token for token in row.tolist() if token != PAD]
                written[n] = Written(lattices[n].text_of(ids), float(score))
        return [written[n] for n in range(len(sources))]

    @functools.cached_property
    def _search(self) -> BeamSearch:
        network = _Confined(self._network)
        settings = SearchSettings(beam_size=_WIDTH, normalize_sampling=False)
        return BeamSearch(network, settings, [network.signature])


class _Confined(Steered):
    """A network for search, whose hypotheses follow the edges of an automaton."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        axes = "rows", "states", "edges"
        specs: list[Any] = [Spec(axes), Spec(axes), Spec(axes, "float32")]
        self.signature = Edges(*specs)

    def start(
        self, source_ids: Tensor, width: int, capacity: int | None, edges: Edges
    ) -> tuple[Any, Any]:
        source, cache = self._network.start(source_ids, width, capacity)
        states = ops.full((ops.shape(source_ids)[0] * width,), START, "int32")
        return (source, edges), (cache, states)

    def step(
        self, sources: Any, caches: Any, last_words: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        (source, edges), (cache, states) = sources, caches
        output, cache = self._network.step(source, cache, last_words, time, width)
        before = _at(edges, states, width)
        after = ops.max(ops.where(before.tokens == last_words[:, None], before.targets, DEAD), 1)
        states = ops.where(time > 0, after, states)
        logits = _logits(_at(edges, states, width), output.logits)
        return output._replace(logits=logits), (cache, states)


def _logits(here: Edges, logits: Tensor) -> Tensor:
    """What is ruled out keeps its probability, at PAD, which search never writes."""
    scores = backend.take(ops.log_softmax(logits), here.tokens, 1, 1) - here.costs
    is_edge = here.tokens != PAD
    left = 1 - ops.sum(ops.where(is_edge, ops.exp(scores), 0.0), axis=1, keepdims=True)
    tokens = ops.pad(here.tokens, [[0, 0], [0, 1]], constant_values=PAD)
    scores = ops.where(
        tokens == PAD, ops.log(ops.maximum(left, 1e-9)), ops.pad(scores, [[0, 0], [0, 1]])
    )
    rows = ops.arange(ops.shape(tokens)[0], dtype="int32")[:, None] + ops.zeros_like(tokens)
    cells = ops.reshape(ops.stack([rows, tokens], axis=2), (-1, 2))
    found = ops.scatter_update(ops.full_like(logits, -np.inf), cells, ops.reshape(scores, (-1,)))
    return ops.reshape(found, (-1, logits.shape[-1]))


def _stacked(sentences: Sequence[Edges]) -> Edges:
    """As a batch. Zeros pad it, which mean PAD and DEAD."""

    def stack(*tables: np.ndarray) -> np.ndarray:
        shape = np.max([table.shape for table in tables], axis=0)
        return np.stack([np.pad(t, [(0, n) for n in shape - t.shape]) for t in tables])

    return Edges(*map(stack, *sentences))


def _at(edges: Edges, states: Tensor, width: int) -> Edges:
    """The row of each hypothesis's state."""
    by_sentence, rows = ops.reshape(states, (-1, width)), ops.shape(states)[0]
    found = (backend.take(table, by_sentence, 1, 1) for table in edges)
    return Edges(*(ops.reshape(part, (rows, -1)) for part in found))
