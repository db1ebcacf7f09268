"""Telling a term from a one-off rewording, by what the post-edits with its source words say."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.adaptation.terms.grammar import Role
from nmt_keras_ol.adaptation.terms.matching import places_of
from nmt_keras_ol.adaptation.terms.words import Key, is_function_word, key_of, without_marks

_DECAY = 0.7  # Of a post-edit's weight, for each newer one with the same source words
_OTHER_CASE = 0.3  # "Next" may be a keyword, where "next" is a word.
_NEITHER = 0.5  # The weight of a post-edit that has neither the term nor what it replaced
_STEADY_USE, _MOST_USE, _MUCH_USE, _SOME_USE = 0.8, 0.6, 0.4, 0.3
_HARDLY_CHANGED, _MOSTLY_KEPT, _HALF_KEPT = 0.85, 0.7, 0.5


class Sighting(NamedTuple):
    """A post-edit whose source has the phrase."""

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
    """For translating a phrase as `examples` chose to. Both lists have the newest first."""

    examples: Sequence[Example]
    sightings: Sequence[Sighting]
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
        is_last = newest.edited == self.sightings[0].target
        if not newest.is_noun:  # Synonyms of verbs and adjectives come and go.
            return is_last and self._is_the_only_change(newest)
        return is_last and self._anchors(newest) == 2 and self._kept(newest) >= _HARDLY_CHANGED

    @functools.cached_property
    def share(self) -> float:
        """Of the post-edits with the phrase, those that have this translation. Newer count more."""
        rejected = {key_of(example.correction.rejected) for example in self.examples}
        used = total = 0.0
        for age, (sighting, use) in enumerate(zip(self.sightings, self._uses, strict=True)):
            weight = _DECAY**age * (1 if sighting.has_same_case else _OTHER_CASE)
            is_against = any(places_of(each, sighting.target, self.language) for each in rejected)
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
        later = itertools.takewhile(lambda each: each.target != first, self.sightings)
        pairs = zip(later, self._uses, strict=False)
        return any(
            not use and places_of(key_of(rival), s.target, self.language) for s, use in pairs
        )

    @functools.cached_property
    def articles(self) -> frozenset[str]:
        """The words that the translator has put just before the term in the singular."""
        texts = [each.edited for each in self.examples if not each.is_plural]
        if self.language != "de":  # There a plural has the same articles.
            texts += [each.target for each in self.sightings]
        return frozenset(self._before(self._chosen, texts))

    @functools.cached_property
    def wrong_words_before(self) -> frozenset[str]:
        """Those of the old word, which the translator changed with it."""
        texts = [
            *(each.edited for each in self.examples),
            *(each.target for each in self.sightings),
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
        return [bool(places_of(self._chosen, s.target, self.language)) for s in self.sightings]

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
