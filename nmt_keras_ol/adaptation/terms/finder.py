"""The terms that apply to a source: the glossary's, and where it has none, learned ones."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from nmt_keras_ol.adaptation.terms.evidence import Evidence, Rival, Sighting, plain_key
from nmt_keras_ol.adaptation.terms.glossary import Glossary
from nmt_keras_ol.adaptation.terms.learned import LearnedTerms, Numbered
from nmt_keras_ol.adaptation.terms.plurals import plurals_of
from nmt_keras_ol.adaptation.terms.term import Occurrence, Term, places_of
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of, without_marks, words_of

_SIGHTINGS = 10
_CORRECTIONS = 12  # The newest of a phrase


class _PostEdit(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def shown(self) -> str | None: ...


class PostEdits(Protocol):
    def at(self, number: int) -> _PostEdit: ...
    def newest_with(self, spellings: Iterable[str]) -> list[int]: ...


class Candidate(NamedTuple):
    run: range  # Of the source's words
    term: Term
    evidence: Evidence | None  # None for a glossary's term, which needs none.

    @property
    def odds(self) -> float:
        """Against the words that it was last chosen over."""
        if self.evidence is None:
            return float("inf")
        return self.evidence.odds(Rival(self.evidence.corrections[0].rejected))


class TermFinder:
    def __init__(
        self,
        glossary: Glossary,
        learned: LearnedTerms,
        post_edits: PostEdits,
        languages: tuple[str, str],
    ) -> None:
        self._glossary = glossary
        self._learned = learned
        self._post_edits = post_edits
        self.languages = languages

    def __bool__(self) -> bool:
        return bool(self._glossary or self._learned)

    def terms(self) -> list[Term]:
        """The learned terms that now hold, newest first, and then the glossary's."""
        language, learned = self.languages[0], Glossary()
        for source in self._learned.sources():
            if not (self._glossary.has(source, language) or learned.has(source, language)):
                words = words_of(source)
                whole = range(len(words))
                corrections = self._learned.corrected_in(words, language)[whole]
                best = self._best(source, words, whole, corrections)
                if best and best.odds > 0:
                    learned.add(source, best.term.target)
        given = [term for term in self._glossary if term.target]
        return [*(term._replace(origin="learned") for term in learned), *given]

    def occurrences(self, source: str) -> list[Occurrence]:
        """In their order, and none within another. The source may have tags."""
        text = without_marks(source)
        words = words_of(text)
        holding = without_overlaps(each for each in self.candidates(text) if each.odds > 0)
        found = (Occurrence(words[r[0]].start, words[r[-1]].end, term) for r, term, _ in holding)
        return sorted(found)

    def candidates(self, text: str) -> list[Candidate]:
        """By rank: the glossary's before learned ones, and then the longer. Those may overlap."""
        words, language = words_of(text), self.languages[0]
        found = (Candidate(*each, None) for each in self._glossary.find(text, words, language))
        given = without_overlaps(sorted(found, key=lambda each: -len(each.run)))
        taken = {index for each in given for index in each.run}
        learned = [
            best
            for run, corrections in self._learned.corrected_in(words, language).items()
            if taken.isdisjoint(run) and (best := self._best(text, words, run, corrections))
        ]
        learned.sort(key=lambda each: (-len(each.run), -each.odds))
        return [*(each for each in given if each.term.target), *learned]

    def _best(
        self, text: str, words: Sequence[Word], run: range, corrections: Sequence[Numbered]
    ) -> Candidate | None:
        """The likeliest of the translations that were chosen for these words."""
        sightings = list(itertools.islice(self._sightings(text, words, run), _SIGHTINGS))
        if not sightings:
            return None
        candidates = []
        for group in self._by_choice(corrections[:_CORRECTIONS]):
            number, newest = group[0]
            post_edit = self._post_edits.at(number)
            texts = plain_key(post_edit.shown or ""), plain_key(post_edit.target)
            evidence = Evidence([c for _, c in group], *texts, sightings, self.languages)
            candidates.append(
                Candidate(run, Term(newest.source, newest.chosen, "learned"), evidence)
            )
        if candidates[0].evidence and candidates[0].evidence.is_decisive:
            return candidates[0]
        return max(candidates, key=lambda each: each.odds)

    def _by_choice(self, corrections: Sequence[Numbered]) -> list[list[Numbered]]:
        """Grouped by their translation, in either number."""
        groups: dict[Key, list[Numbered]] = {}
        for numbered in corrections:
            chosen = key_of(numbered[1].chosen)
            same = (k for k in groups if len(k) == len(chosen))
            key = next((k for k in same if places_of(k, chosen, self.languages[1])), chosen)
            groups.setdefault(key, []).append(numbered)
        return list(groups.values())

    def _sightings(self, text: str, words: Sequence[Word], run: range) -> Iterator[Sighting]:
        keys = tuple(word.key for word in words)
        phrase, language = keys[run.start : run.stop], self.languages[0]
        spelt = text[words[run[0]].start : words[run[0]].end]
        spellings = plurals_of(language).either_number(max(phrase, key=len))
        for number in self._post_edits.newest_with(spellings):
            post_edit = self._post_edits.at(number)
            theirs = plain_key(post_edit.source)
            if places := places_of(phrase, theirs, language):
                neighbours = max(
                    _same_neighbours(keys, run.start, theirs, n, len(run)) for n in places
                )
                # At the start of a sentence, a capital tells nothing.
                same_case = spelt[:3] in post_edit.source or not (run.start and places[0])
                yield Sighting(plain_key(post_edit.target), same_case, neighbours)


def without_overlaps(ranked: Iterable[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for candidate in ranked:
        if all(set(candidate.run).isdisjoint(each.run) for each in kept):
            kept.append(candidate)
    return kept


def _same_neighbours(ours: Key, start: int, theirs: Key, place: int, length: int) -> int:
    before = ours[max(start - 1, 0) : start] == theirs[max(place - 1, 0) : place]
    return before + (ours[start + length :][:1] == theirs[place + length :][:1])
