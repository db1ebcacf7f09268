"""The terms that apply to a source: the glossary's, and where it has none, learned ones."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from nmt_keras_ol.adaptation.terms.corrections import Correction, changes_a_word
from nmt_keras_ol.adaptation.terms.evidence import Evidence, Lesson, Sighting, plain_key
from nmt_keras_ol.adaptation.terms.glossary import Glossary
from nmt_keras_ol.adaptation.terms.learned import LearnedTerms, Numbered
from nmt_keras_ol.adaptation.terms.matching import PhraseIndex, Place, are_one_phrase, places_of
from nmt_keras_ol.adaptation.terms.roles import (
    Role,
    conflict,
    infinitive,
    is_a_plural,
    is_in_an_idiom,
    looks_like_a_noun,
    role_in,
    role_of,
    singular,
)
from nmt_keras_ol.adaptation.terms.term import Occurrence, Term
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of, without_marks, words_of
from nmt_keras_ol.text.dictionary import english_readings, forms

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
    """A term, at its place in a source."""

    place: Place
    term: Term
    evidence: Evidence | None  # None for a glossary's term, which needs none.

    @property
    def run(self) -> range:
        return self.place.run


class TermFinder:
    """Judges a memory's corrections and its glossary, for one pair of languages."""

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
        learned = [term for term in self.judged() if term.origin == "learned"]
        return learned + self.glossary()

    def glossary(self) -> list[Term]:
        return [term for term in self._glossary if term.target]

    def given(self, source: str) -> Term | None:
        """The glossary's term that a new translation of this source would replace."""
        term = self._glossary.get(source)
        return term if term and term.target else None

    def judged(self) -> list[Term]:
        """The learned terms and the proposed ones, newest first."""
        language, seen, found = self.languages[0], PhraseIndex(), []
        for source in self._learned.sources():
            words, key = words_of(source), key_of(source)
            whole = Place(range(len(key)))
            decided = [*seen.find(key, language), *self._glossary.find(source, words, language)]
            if all(place != whole for place, _ in decided):
                seen.add(key)
                corrections = self._learned.corrected_in(key, language)[whole]
                if best := self._best(source, words, whole, corrections, None):
                    found.append(best.term)
        return list(dict.fromkeys(found))

    def occurrences(self, source: str, proposed: bool = False) -> list[Occurrence]:
        """In their order, and none within another. The source may have tags."""
        text = without_marks(source)
        words, found = words_of(text), self.candidates(text, proposed)
        return sorted(
            Occurrence(words[c.run[0]].start, words[c.run[-1]].end, c.term) for c in found
        )

    def candidates(self, text: str, proposed: bool = False) -> list[Candidate]:
        """The terms in force. The glossary's outrank learned ones, and a longer one a shorter."""
        words, keys, language = words_of(text), key_of(text), self.languages[0]
        entries = [Candidate(*each, None) for each in self._glossary.find(text, words, language)]
        given = [each for each in entries if each.term.target and self._suits(each, keys)]
        decided = {each.place for each in entries}
        learned = [
            self._best(text, words, place, corrections, role_in(keys, place.run, language))
            for place, corrections in self._learned.corrected_in(keys, language).items()
            if place not in decided
        ]
        holding = [each for each in learned if each and each.term.origin == "learned"]
        others = [each for each in learned if proposed and each and each.term.origin != "learned"]
        ranked = [each for own in (given, holding, others) for each in sorted(own, key=_longer)]
        return _without_overlaps(
            each
            for each in ranked
            if not is_in_an_idiom(keys, each.run, language) and self._suits_the_capital(each, text)
        )

    def withdrawn(self, text: str) -> list[str]:
        """The translations of this source's words that were removed or replaced in the glossary."""
        if not self._glossary:
            return []
        words, language, found = words_of(text), self.languages[0], list[str]()
        corrected = self._learned.corrected_in(key_of(text), language)
        for place, term in self._glossary.find(text, words, language):
            targets = [each.chosen for _, each in corrected.get(place, [])]
            targets.append(self._glossary.earlier_target(term.source))
            found += (each for each in targets if each and not term.is_in(each, self.languages[1]))
        return list(dict.fromkeys(found))

    def _suits_the_capital(self, candidate: Candidate, text: str) -> bool:
        """Inside a sentence it marks a name: "Press Enter" has no second verb."""
        (source, target, _), evidence, words = candidate.term, candidate.evidence, words_of(text)
        before = words[candidate.run.start - 1].key if candidate.run.start else "."
        is_inside, found = before.isalpha() or before == "+", text[words[candidate.run[0]].start]
        if evidence and source.lower() == target.lower():
            return found.isupper() == source[0].isupper() or not is_inside
        role = evidence.lessons[0].role if evidence else role_of(candidate.term, self.languages[1])
        return not (is_inside and found.isupper() and role == "verb")

    def _suits(self, candidate: Candidate, keys: Key) -> bool:
        """A term that may be a noun or a verb in the source is only one in its translation."""
        source, target, _ = candidate.term
        if len(key_of(source)) == 1 and (role := role_in(keys, candidate.run, self.languages[0])):
            is_either = {"NOUN", "VERB"} <= english_readings(source.lower()).keys()
            if is_either or role_in(key_of(source), range(1), self.languages[0]) != role:
                return source == target or not conflict(
                    role, role_of(candidate.term, self.languages[1])
                )
        return True

    def _best(
        self, text: str, words: Sequence[Word], place: Place, found: Sequence[Numbered], role: Role
    ) -> Candidate | None:
        """Of the translations that were chosen for these words, the one that is used most."""
        lessons = [
            self._lesson(*each)
            for each in found[:_CORRECTIONS]
            if changes_a_word(each[1], self.languages)
        ]
        candidates = []
        is_plural = is_a_plural(words[place.run[-1]].key, self.languages[0])
        for group in self._by_choice([each for each in lessons if not conflict(each.role, role)]):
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

    def _lesson(self, number: int, correction: Correction) -> Lesson:
        post_edit, language = self._post_edits.at(number), self.languages[0]
        keys = plain_key(post_edit.source)
        places = places_of(key_of(correction.source), keys, language)
        role = role_in(keys, places[0].run, language) if places else None
        looks = looks_like_a_noun(correction.chosen, post_edit.target, self.languages[1])
        is_noun = role != "verb" and (role == "noun" if looks is None else looks)
        shown, edited = plain_key(post_edit.shown or ""), plain_key(post_edit.target)
        is_plural = is_a_plural(key_of(correction.source)[-1], language)
        return Lesson(correction, shown, edited, "noun" if is_noun else role, is_noun, is_plural)

    def _by_choice(self, lessons: Sequence[Lesson]) -> list[list[Lesson]]:
        """Grouped by their translation, in any of its forms."""
        groups: dict[Key, list[Lesson]] = {}
        for lesson in lessons:
            chosen = key_of(lesson.correction.chosen)
            key = next((k for k in groups if are_one_phrase(k, chosen, self.languages[1])), chosen)
            groups.setdefault(key, []).append(lesson)
        return list(groups.values())

    def _sightings(self, phrase: Key, role: Role, spelt: str) -> Iterator[Sighting]:
        """`spelt` is empty at the start of a sentence, where a capital tells nothing."""
        language = self.languages[0]
        word = max(phrase, key=len)
        spellings = {*forms(word, language), *forms(word.capitalize(), language)}
        for number in self._post_edits.newest_with(spellings):
            post_edit = self._post_edits.at(number)
            theirs = plain_key(post_edit.source)
            runs = [place.run for place in places_of(phrase, theirs, language)]
            if runs := [run for run in runs if not conflict(role, role_in(theirs, run, language))]:
                same_case = spelt[:3] in post_edit.source or not runs[0].start
                yield Sighting(plain_key(post_edit.target), same_case)


def _as_in_a_dictionary(
    source: str, target: str, evidence: Evidence, languages: tuple[str, str]
) -> tuple[str, str]:
    """A noun in the singular, and a verb in the infinitive. A name and a phrase stay as taught."""
    if source == target or len(key_of(source)) > 1 or len(key_of(target)) > 1:
        return source, target
    if evidence.is_noun:
        lesson = min(evidence.lessons, key=lambda each: bool(each.is_plural))
        source, _, target = lesson.correction
        return singular(source, languages[0]), singular(target, languages[1], lesson.is_plural)
    ours, theirs = infinitive(source, languages[0]), infinitive(target, languages[1])
    is_a_verb = evidence.lessons[0].role == "verb"
    return (ours, theirs) if ours and theirs and is_a_verb else (source, target)


def _longer(candidate: Candidate) -> int:
    return -len(candidate.run) - (candidate.place.particle is not None)


def _without_overlaps(ranked: Iterable[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for candidate in ranked:
        if all(set(candidate.run).isdisjoint(each.run) for each in kept):
            kept.append(candidate)
    return kept
