"""The network's part in terms: aligning a post-edit, and writing a sentence with its terms."""

import functools
from collections.abc import Callable, Sequence

from nmt_keras_ol.adaptation.terms.corrections import Correction, corrections_between
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.adaptation.terms.learned import TermMatch
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.writing.choices import choices_for, nouns_of
from nmt_keras_ol.adaptation.terms.writing.genders import Genders
from nmt_keras_ol.adaptation.terms.writing.lattice import ConfinedSearch, Lattice, Written
from nmt_keras_ol.adaptation.terms.writing.rewriting import is_sound, source_with
from nmt_keras_ol.adaptation.terms.writing.slots import Needs, needs_of, needs_work
from nmt_keras_ol.decoding.arrays import backend, ops
from nmt_keras_ol.decoding.scoring import PairReader
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.languages import base_languages
from nmt_keras_ol.text.tokenizers.tokenizer import SHAPE_STEP, token_spans

Search = Callable[[list[str]], list[list[str]]]  # Each source's translations, the best first


class Terminology:
    """Finds a post-edit's corrections, and puts terms into translations.

    All texts are clean, and as the model sees them. `attend` reads the network's attention.
    """

    def __init__(self, network: Network, attend: PairReader) -> None:
        self._codec = network.codec
        self._languages = base_languages(network.codec.languages)
        self._attend = attend
        self._confined = ConfinedSearch(network)
        self._read = PairReader(functools.partial(_token_scores, network), network, SHAPE_STEP)

    def compile(self) -> None:
        self._end_scores([("a", "a", "a")])
        self._confined(["a"], [Lattice("a", [], self._codec.target_tokenizer)])

    def corrections(self, source: str, shown: str, target: str) -> tuple[Correction, ...]:
        if not (shown and target) or shown == target:
            return ()
        return corrections_between(*self.links([(source, shown), (source, target)]))

    def applied(
        self, pairs: Sequence[tuple[str, str]], finder: TermFinder, search: Search, fixed: int = 0
    ) -> list[str]:
        """For each source and translation, one with the terms. `fixed` characters of it stay.

        A translation that has its terms is left as it is, and so is one that none can be made for.
        """
        texts = [text for _, text in pairs]
        matches = {source: finder.terms_in(source) for source, _ in pairs}
        doubted = [
            number
            for number, (source, text) in enumerate(pairs)
            if len(text) > fixed and needs_work(matches[source], text, self._languages[1])
        ]
        links = dict(zip(doubted, self.links([pairs[n] for n in doubted]), strict=True))
        links = {n: own for n, own in links.items() if own.target_words}
        needs = {n: needs_of(own, matches[own.source]) for n, own in links.items()}
        unplaced = {n: own.unplaced for n, own in needs.items() if own.unplaced and not fixed}
        for n, text in self._rewritten(links, unplaced, search).items():
            texts[n], [links[n]] = text, self.links([(pairs[n][0], text)])
            needs[n] = needs_of(links[n], matches[pairs[n][0]], in_doubt=unplaced[n])
        for n, text in self._filled(links, needs, fixed).items():
            texts[n] = text
        return texts

    def links(self, pairs: Sequence[tuple[str, str]]) -> list[WordLinks]:
        codec, found = self._codec, []
        matrices = self._attend(
            [codec.encode_source(source) for source, _ in pairs],
            [codec.encode_target(target) for _, target in pairs],
        )
        for (source, target), matrix in zip(pairs, matrices, strict=True):
            spans = (
                token_spans(codec.source_tokenizer, source),
                token_spans(codec.target_tokenizer, target),
            )
            found.append(WordLinks.of_tokens((source, target), codec.languages, spans, matrix))
        return found

    def _rewritten(
        self, links: dict[int, WordLinks], unplaced: dict[int, list[TermMatch]], search: Search
    ) -> dict[int, str]:
        """Where a term has no word to replace, the network translates anew."""
        languages, found = self._languages, {}
        sources = [source_with(links[n].source, own, languages) for n, own in unplaced.items()]
        for (n, own), options in zip(unplaced.items(), search(sources), strict=True):
            sound = (text for text in options if is_sound(text, links[n], own))
            if text := next(sound, None):
                found[n] = text
        return found

    def _filled(
        self, links: dict[int, WordLinks], needs: dict[int, Needs], fixed: int
    ) -> dict[int, str]:
        """The network writes each again, choosing the forms of its terms and their neighbours."""
        slots = {
            n: [slot for slot in needs[n].slots if own.span(slot.rival)[0] >= fixed]
            for n, own in links.items()
        }
        nouns = [noun for n, own in links.items() for noun in nouns_of(own, slots[n])]
        genders = Genders(nouns, self._languages[1], self._end_scores)
        numbers, lattices = [], []
        for n, own in links.items():
            for choices in choices_for(own, slots[n], genders) if slots[n] else ():
                free = [choice for choice in choices if choice.start >= fixed]
                numbers.append(n)
                lattices.append(Lattice(own.target, free, self._codec.target_tokenizer))
        best: dict[int, Written] = {}
        found = self._confined([links[n].source for n in numbers], lattices)
        for n, written in zip(numbers, found, strict=True):
            if n not in best or written.score > best[n].score:
                best[n] = written
        return {n: written.text for n, written in best.items()}

    def _end_scores(self, asked: Sequence[tuple[str, str, str]]) -> list[float]:
        """For each source, the log-probability of a translation's last words after its first."""
        encode = self._codec.encode_target
        targets = [encode(f"{first} {last}") for _, first, last in asked]
        rows = self._read([self._codec.encode_source(source) for source, _, _ in asked], targets)
        return [
            float(row[len(encode(first)) - 1 : len(ids) - 1].sum())
            for row, ids, (_, first, _) in zip(rows, targets, asked, strict=True)
        ]


def _token_scores(network: Network, source: Tensor, below: Tensor, labels: Tensor) -> Tensor:
    with backend.quick_products(network.is_recurrent):
        logits = network.read(source, below).logits
    return -ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)
