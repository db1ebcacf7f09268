"""Learned terms: the corrections in a memory, by their source words, and the terms they teach."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from nmt_keras_ol.adaptation.terms.corrections import Correction, changes_a_word
from nmt_keras_ol.adaptation.terms.evidence import Evidence, Example, Sighting, plain_key
from nmt_keras_ol.adaptation.terms.grammar import (
    Role,
    conflict,
    infinitive,
    is_a_plural,
    looks_like_a_noun,
    role_in,
    singular,
)
from nmt_keras_ol.adaptation.terms.matching import PhraseIndex, Place, are_one_phrase, places_of
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of
from nmt_keras_ol.text.dictionary import forms
from nmt_keras_ol.text.languages import Languages

if TYPE_CHECKING:
    from nmt_keras_ol.adaptation.memory.post_edits import Memory

Numbered = tuple[int, Correction]  # With the number of its post-edit
_SIGHTINGS = 10
_CORRECTIONS = 12  # The newest of a phrase


class LearnedTerms:
    """It only indexes. Whether a correction is a term is judged when its words come again."""

    def __init__(self) -> None:
        self._corrections: dict[Key, tuple[Numbered, ...]] = {}
        self._index = PhraseIndex()

    def __bool__(self) -> bool:
        return bool(self._corrections)

    def add(self, number: int, corrections: Iterable[Correction]) -> None:
        for correction in corrections:
            key = key_of(correction.source)
            self._corrections[key] = (*self._corrections.get(key, ()), (number, correction))
            self._index.add(key)

    def remove(self, number: int, corrections: Iterable[Correction]) -> None:
        for key in {key_of(correction.source) for correction in corrections}:
            self._corrections[key] = tuple(c for c in self._corrections[key] if c[0] != number)
            if not self._corrections[key]:
                del self._corrections[key]

    def copy(self) -> "LearnedTerms":
        twin = LearnedTerms()
        twin._corrections, twin._index = self._corrections.copy(), self._index.copy()
        return twin

    def sources(self) -> Iterator[str]:
        """Each corrected phrase, as it was last spelt, the newest first."""
        newest = sorted((max(each) for each in self._corrections.values()), reverse=True)
        return (correction.source for _, correction in newest)

    def corrected_in(self, text: Key, language: str) -> dict[Place, list[Numbered]]:
        """The words that were corrected in any of their forms, each with its newest first."""
        found: dict[Place, list[Numbered]] = {}
        for place, key in self._index.find(text, language):
            if key in self._corrections:
                found.setdefault(place, []).extend(self._corrections[key])
        return {place: sorted(each, reverse=True) for place, each in found.items()}


class Candidate(NamedTuple):
    """A term, at its place in a source."""

    place: Place
    term: Term
    evidence: Evidence | None  # None for a glossary's term, which needs none.

    @property
    def run(self) -> range:
        return self.place.run


class Judge:
    """Finds the term, if any, in the corrections of some source words."""

    def __init__(self, memory: "Memory", languages: Languages) -> None:
        self._memory = memory
        self.languages = languages

    def best(
        self, text: str, words: Sequence[Word], place: Place, found: Sequence[Numbered], role: Role
    ) -> Candidate | None:
        """Of the translations that were chosen for these words, the one that is used most."""
        examples = [
            self._example(*each)
            for each in found[:_CORRECTIONS]
            if changes_a_word(each[1], self.languages)
        ]
        candidates = []
        is_plural = is_a_plural(words[place.run[-1]].key, self.languages[0])
        for group in self._by_choice([each for each in examples if not conflict(each.role, role)]):
            source, _, chosen = group[0].correction
            spelt = text[words[place.run[0]].start : words[place.run[0]].end]
            seen = self._sightings(key_of(source), group[0].role, spelt if place.run.start else "")
            if sightings := list(itertools.islice(seen, _SIGHTINGS)):
                evidence = Evidence(group, sightings, self.languages[1])
                if evidence.holds or evidence.is_proposed:
                    names = _as_in_a_dictionary(source, chosen, evidence, self.languages)
                    term = Term(*names, "learned" if evidence.holds else "proposed")
                    # The dictionary may not know two forms for one word.
                    has_this_number = any(each.is_plural == is_plural for each in group)
                    rank = evidence.is_decisive, evidence.holds, has_this_number, evidence.share
                    candidates.append((rank, Candidate(place, term, evidence)))
        return max(candidates, key=lambda each: each[0])[1] if candidates else None

    def _example(self, number: int, correction: Correction) -> Example:
        post_edit, language = self._memory.at(number), self.languages[0]
        keys = plain_key(post_edit.source)
        places = places_of(key_of(correction.source), keys, language)
        role = role_in(keys, places[0].run, language) if places else None
        looks = looks_like_a_noun(correction.chosen, post_edit.target, self.languages[1])
        is_noun = role != "verb" and (role == "noun" if looks is None else looks)
        shown, edited = plain_key(post_edit.shown or ""), plain_key(post_edit.target)
        is_plural = is_a_plural(key_of(correction.source)[-1], language)
        return Example(correction, shown, edited, "noun" if is_noun else role, is_noun, is_plural)

    def _by_choice(self, examples: Sequence[Example]) -> list[list[Example]]:
        """Grouped by their translation, in any of its forms."""
        groups: dict[Key, list[Example]] = {}
        for example in examples:
            chosen = key_of(example.correction.chosen)
            key = next((k for k in groups if are_one_phrase(k, chosen, self.languages[1])), chosen)
            groups.setdefault(key, []).append(example)
        return list(groups.values())

    def _sightings(self, phrase: Key, role: Role, spelt: str) -> Iterator[Sighting]:
        """`spelt` is empty at the start of a sentence, where a capital tells nothing."""
        language = self.languages[0]
        word = max(phrase, key=len)
        spellings = {*forms(word, language), *forms(word.capitalize(), language)}
        for number in self._memory.newest_with(spellings):
            post_edit = self._memory.at(number)
            theirs = plain_key(post_edit.source)
            runs = [place.run for place in places_of(phrase, theirs, language)]
            if runs := [run for run in runs if not conflict(role, role_in(theirs, run, language))]:
                same_case = spelt[:3] in post_edit.source or not runs[0].start
                yield Sighting(plain_key(post_edit.target), same_case)


def _as_in_a_dictionary(
    source: str, target: str, evidence: Evidence, languages: Languages
) -> tuple[str, str]:
    """A noun in the singular, and a verb in the infinitive. A name and a phrase stay as taught."""
    if source == target or len(key_of(source)) > 1 or len(key_of(target)) > 1:
        return source, target
    if evidence.is_noun:
        example = min(evidence.examples, key=lambda each: bool(each.is_plural))
        source, _, target = example.correction
        return singular(source, languages[0]), singular(target, languages[1], example.is_plural)
    ours, theirs = infinitive(source, languages[0]), infinitive(target, languages[1])
    is_a_verb = evidence.examples[0].role == "verb"
    return (ours, theirs) if ours and theirs and is_a_verb else (source, target)
