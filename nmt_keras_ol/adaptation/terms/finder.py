"""The terms that apply to a source: the glossary's, and where it has none, learned ones."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from nmt_keras_ol.adaptation.terms.grammar import (
    conflict,
    is_a_product,
    is_in_an_idiom,
    role_in,
    role_of,
)
from nmt_keras_ol.adaptation.terms.learned import LearnedTerms, TermJudge, TermMatch
from nmt_keras_ol.adaptation.terms.matching import PhraseIndex, Place
from nmt_keras_ol.adaptation.terms.term import Occurrence, Term
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of, without_marks, words_of
from nmt_keras_ol.text.dictionary import english_readings
from nmt_keras_ol.text.languages import Languages, base_languages
from nmt_keras_ol.text.spans import without_overlaps

if TYPE_CHECKING:
    from nmt_keras_ol.adaptation.memory.post_edits import Memory

_CODE = re.compile(r"\\|/.*/.*/|^[~.]?/\w|[$%].*/|\w!\w|\w\(\)")


class TermFinder:
    """Finds a memory's terms in a source, for one pair of languages."""

    def __init__(self, memory: "Memory", learned: LearnedTerms, languages: Languages) -> None:
        self.languages = base_languages(languages)
        self._glossary = memory.glossary
        self._learned = learned
        self._judge = TermJudge(memory, self.languages)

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
                if best := self._judge.best(source, words, whole, corrections, None):
                    found.append(best.term)
        return list(dict.fromkeys(found))

    def occurrences(self, source: str, proposed: bool = False) -> list[Occurrence]:
        """In their order, and none within another. The source may have tags."""
        text = without_marks(source)
        words, found = words_of(text), self.terms_in(text, proposed)
        return sorted(
            Occurrence(words[c.run[0]].start, words[c.run[-1]].end, c.term) for c in found
        )

    def terms_in(self, text: str, proposed: bool = False) -> list[TermMatch]:
        """The terms in force. The glossary's outrank learned ones, and a longer one a shorter."""
        words, keys, language = words_of(text), key_of(text), self.languages[0]
        entries = [TermMatch(*each, None) for each in self._glossary.find(text, words, language)]
        given = [each for each in entries if each.term.target and self._suits(each, keys)]
        decided = {each.place for each in entries}
        learned = [
            self._judge.best(text, words, place, corrections, role_in(keys, place.run, language))
            for place, corrections in self._learned.corrected_in(keys, language).items()
            if place not in decided
        ]
        holding = [each for each in learned if each and each.term.origin == "learned"]
        others = [each for each in learned if proposed and each and each.term.origin != "learned"]
        ranked = [each for own in (given, holding, others) for each in sorted(own, key=_longer)]
        suiting = (
            each
            for each in ranked
            if not is_in_an_idiom(keys, each.run, language)
            and not _is_in_code(text, words[each.run[0]])
            and self._suits_the_capital(each, text, words)
        )
        return without_overlaps(suiting, lambda each: (each.run.start, each.run.stop))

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

    def _suits_the_capital(self, match: TermMatch, text: str, words: Sequence[Word]) -> bool:
        """Inside a sentence it marks a name: "Press Enter" has no second verb."""
        (source, target, _), evidence, run = match.term, match.evidence, match.run
        start, before = words[run[0]].start, words[run.start - 1].key if run.start else "."
        is_inside, found = before.isalpha() or before == "+", text[start : words[run[-1]].end]
        if is_a_product(text[start:]) and len(run) == 1:
            return is_a_product(source)
        if evidence and source.lower() == target.lower():
            return _is_the_name(found, source, is_inside)
        role = evidence.examples[0].role if evidence else role_of(match.term, self.languages[1])
        return not (is_inside and found[0].isupper() and role == "verb")

    def _suits(self, match: TermMatch, keys: Key) -> bool:
        """A term that may be a noun or a verb in the source is only one in its translation."""
        source, target, _ = match.term
        if len(key_of(source)) == 1 and (role := role_in(keys, match.run, self.languages[0])):
            is_either = {"NOUN", "VERB"} <= english_readings(source.lower()).keys()
            if is_either or role_in(key_of(source), range(1), self.languages[0]) != role:
                return source == target or not conflict(
                    role, role_of(match.term, self.languages[1])
                )
        return True


def _is_the_name(found: str, name: str, is_inside: bool) -> bool:
    """A keyword is spelt as it was taught, and "Long" is none in "Long lines"."""
    if is_inside:
        return found == name
    return found.lower() == name.lower() and "ADJ" not in english_readings(name.lower())


def _is_in_code(text: str, word: Word) -> bool:
    """Such as a path, which must stay as it is."""
    before, after = text[: word.start].rpartition(" ")[2], text[word.end :].partition(" ")[0]
    return bool(_CODE.search(f"{before}w{after}"))


def _longer(match: TermMatch) -> int:
    return -len(match.run) - (match.place.particle is not None)
