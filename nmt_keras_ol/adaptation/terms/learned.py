"""Learned terms: the corrections in a memory, and the rules that tell a term from a one-off.

A correction is weighed against all the post-edits that have its source words.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz.distance import Indel

from nmt_keras_ol.adaptation.terms.corrections import Correction, changes_a_word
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
from nmt_keras_ol.adaptation.terms.words import Key, Word, is_function_word, key_of, without_marks
from nmt_keras_ol.text.dictionary import forms
from nmt_keras_ol.text.languages import Languages

_DECAY = 0.7  # Of a post-edit's weight, for each newer one with the same source words
_OTHER_CASE = 0.3  # "Next" may be a keyword, where "next" is a word.
_NEITHER = 0.5  # The weight of a post-edit that has neither the term nor what it replaced
_STEADY_USE, _MOST_USE, _MUCH_USE, _SOME_USE = 0.8, 0.6, 0.4, 0.3
_HARDLY_CHANGED, _MOSTLY_KEPT, _HALF_KEPT = 0.85, 0.7, 0.5
if TYPE_CHECKING:
    from nmt_keras_ol.adaptation.memory.post_edits import Memory

Numbered = tuple[int, Correction]  # With the number of its post-edit
_MENTIONS = 10
_CORRECTIONS = 12  # The newest of a phrase


class Mention(NamedTuple):
    """A post-edit whose source has the phrase that is being judged."""

    target: Key
    has_same_case: bool


class Example(NamedTuple):
    """A correction, in the post-edit that made it."""

    correction: Correction
    shown: Key
    edited: Key
    role: Role  # Of its source words there
    is_noun: bool  # On both sides
    is_plural: bool | None


@dataclass(frozen=True)
class Evidence:
    """The case for one translation of a phrase. Both lists have the newest first."""

    examples: Sequence[Example]
    mentions: Sequence[Mention]
    language: str

    @functools.cached_property
    def holds(self) -> bool:
        """Whether it is applied. The clear case takes one correction, and any other more."""
        if self.is_decisive:
            return True
        if self.share < (_MOST_USE if len(self.examples) < 3 else _MUCH_USE):
            return False
        replacing = [example for example in self.examples if example.correction.rejected]
        if not self.is_noun:
            needed = 2 if all(example.role == "verb" for example in replacing) else 3
            return (
                len(replacing) >= needed
                and len(self._chosen) == 1
                and self.share >= (_STEADY_USE if len(replacing) == needed else _MOST_USE)
            )
        if len(self.examples) > 1 or (replacing and sum(self._uses) > 2):
            return True
        if not replacing:
            return False
        anchors, kept = self._anchors(replacing[0]), self._kept(replacing[0])
        if len(self._chosen) > 1:
            return anchors == 2 and kept >= _MOSTLY_KEPT and len(self._chosen) <= 4
        return anchors > 0 or kept >= _HALF_KEPT

    @property
    def is_proposed(self) -> bool:
        return not self.holds and self.share >= _SOME_USE

    @functools.cached_property
    def is_decisive(self) -> bool:
        """The last post-edit with the phrase made this change, in place, and hardly any other."""
        newest = self.examples[0]
        is_last = newest.edited == self.mentions[0].target
        if not newest.is_noun:  # Synonyms of verbs and adjectives come and go.
            return is_last and self._is_the_only_change(newest)
        return is_last and self._anchors(newest) == 2 and self._kept(newest) >= _HARDLY_CHANGED

    @functools.cached_property
    def share(self) -> float:
        """Of the post-edits with the phrase, those that have this translation. Newer count more."""
        rejected = {key_of(example.correction.rejected) for example in self.examples}
        used = total = 0.0
        for age, (mention, use) in enumerate(zip(self.mentions, self._uses, strict=True)):
            weight = _DECAY**age * (1 if mention.has_same_case else _OTHER_CASE)
            is_against = any(places_of(each, mention.target, self.language) for each in rejected)
            used += weight * use
            total += weight * (1 if use or is_against else _NEITHER)
        return used / total

    def was_accepted(self, rival: str) -> bool:
        """Whether a post-edit since the first correction has these words in place of the term."""
        if any(
            places_of(key_of(each.correction.rejected), key_of(rival), self.language)
            for each in self.examples
        ):
            return False
        first = self.examples[-1].edited
        later = itertools.takewhile(lambda each: each.target != first, self.mentions)
        pairs = zip(later, self._uses, strict=False)
        return any(
            not use and places_of(key_of(rival), s.target, self.language) for s, use in pairs
        )

    @functools.cached_property
    def articles(self) -> frozenset[str]:
        """The words that the translator has put just before the term in the singular."""
        texts = [each.edited for each in self.examples if not each.is_plural]
        if self.language != "de":  # There a plural has the same articles.
            texts += [each.target for each in self.mentions]
        return frozenset(self._before(self._chosen, texts))

    @functools.cached_property
    def wrong_words_before(self) -> frozenset[str]:
        """Those of the old word, which the translator changed with it."""
        texts = [
            *(each.edited for each in self.examples),
            *(each.target for each in self.mentions),
        ]
        old = (self._before(key_of(e.correction.rejected), [e.shown]) for e in self.examples)
        small = {word for words in old for word in words if is_function_word(word, self.language)}
        return frozenset(small.difference(self._before(self._chosen, texts)))

    def _before(self, phrase: Key, texts: Sequence[Key]) -> list[str]:
        places = ((text, each) for text in texts for each in places_of(phrase, text, self.language))
        return [("", *text)[place.run.start] for text, place in places]

    @property
    def _chosen(self) -> Key:
        return key_of(self.examples[0].correction.chosen)

    @property
    def is_noun(self) -> bool:
        return any(example.is_noun for example in self.examples)

    @functools.cached_property
    def _uses(self) -> list[bool]:
        return [bool(places_of(self._chosen, s.target, self.language)) for s in self.mentions]

    def _anchors(self, example: Example) -> int:
        """On how many sides the words round it stayed. An article may change with its noun."""
        _, rejected, chosen = map(key_of, example.correction)
        before = self._surroundings(rejected, example.shown)
        after = self._surroundings(chosen, example.edited)
        if not rejected:  # It was left out, so it is in place only if nothing else changed.
            return 2 if self._kept(example) >= _HARDLY_CHANGED else 0
        pairs = (zip(one, other, strict=True) for one in before for other in after)
        return max((sum(bool(a & b) for a, b in sides) for sides in pairs), default=0)

    def _is_the_only_change(self, example: Example) -> bool:
        _, rejected, chosen = map(key_of, example.correction)
        return Indel.distance(example.shown, example.edited) <= len(rejected) + len(chosen)

    def _surroundings(self, phrase: Key, text: Key) -> list[tuple[set[str], set[str]]]:
        padded = ("", "", *text, "", "")
        runs = (place.run for place in places_of(phrase, text, self.language))
        return [({*padded[r.start : r.start + 2]}, {*padded[r.stop + 2 :][:2]}) for r in runs]

    def _kept(self, example: Example) -> float:
        """How much of the rest of the suggestion the post-edit kept, small words aside."""
        shown, edited, rejected, chosen = (
            [word for word in text if len(word) > 1 and not is_function_word(word, self.language)]
            for text in (example.shown, example.edited, *map(key_of, example.correction[1:]))
        )
        rest = len(shown) + len(edited) - len(rejected) - len(chosen)
        return min(1.0, Indel.similarity(shown, edited) / rest) if rest > 0 else 1.0


@functools.lru_cache(maxsize=4096)
def plain_key(text: str) -> Key:
    return key_of(without_marks(text))


class LearnedTerms:
    """An index of corrections by their source words. They are judged when those come again."""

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


class TermMatch(NamedTuple):
    """A term, at its place in a source."""

    place: Place
    term: Term
    evidence: Evidence | None  # None for a glossary's term, which needs none.

    @property
    def run(self) -> range:
        return self.place.run


class TermJudge:
    """Finds the term, if any, in the corrections of some source words."""

    def __init__(self, memory: "Memory", languages: Languages) -> None:
        self._memory = memory
        self.languages = languages

    def best(
        self, text: str, words: Sequence[Word], place: Place, found: Sequence[Numbered], role: Role
    ) -> TermMatch | None:
        """Of the translations that were chosen for these words, the one that is used most."""
        examples = [
            self._example(*each)
            for each in found[:_CORRECTIONS]
            if changes_a_word(each[1], self.languages)
        ]
        matches = []
        is_plural = is_a_plural(words[place.run[-1]].key, self.languages[0])
        for group in self._by_choice([each for each in examples if not conflict(each.role, role)]):
            source, _, chosen = group[0].correction
            spelt = text[words[place.run[0]].start : words[place.run[0]].end]
            seen = self._mentions(key_of(source), group[0].role, spelt if place.run.start else "")
            if mentions := list(itertools.islice(seen, _MENTIONS)):
                evidence = Evidence(group, mentions, self.languages[1])
                if evidence.holds or evidence.is_proposed:
                    names = _as_in_a_dictionary(source, chosen, evidence, self.languages)
                    term = Term(*names, "learned" if evidence.holds else "proposed")
                    # The dictionary may not know two forms for one word.
                    has_this_number = any(each.is_plural == is_plural for each in group)
                    rank = evidence.is_decisive, evidence.holds, has_this_number, evidence.share
                    matches.append((rank, TermMatch(place, term, evidence)))
        return max(matches, key=lambda each: each[0])[1] if matches else None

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

    def _mentions(self, phrase: Key, role: Role, spelt: str) -> Iterator[Mention]:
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
                yield Mention(plain_key(post_edit.target), same_case)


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
