"""Telling a term from a one-off rewording, by what the post-edits with its source words say."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel, Prefix

from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.adaptation.terms.term import places_of
from nmt_keras_ol.adaptation.terms.words import (
    Key,
    is_function_word,
    key_of,
    stop_words,
    without_marks,
)

# Fitted to development text by benchmarks/fit_terms.py.
WEIGHTS = {
    "base": -1.58,
    "share": 1.31,
    "newest": 0.16,
    "log_uses": 0.86,
    "log_misses": -0.73,
    "kept_share": 0.06,
    "in_place": 0.55,
    "same_neighbours": -0.12,
    "extra_words": -0.38,
    "stop_word": -0.13,
    "source_words": 0.64,
    "untranslated": 0.08,
    "rival_share": -2.25,
    "rival_newest": -0.34,
    "rival_rejected": -0.08,
    "rival_is_a_form": -0.91,
    "rival_is_part": 0.07,
    "rival_is_inflected": -0.54,
    "rival_untranslated": 0.23,
    "rival_is_slight": -1.01,
    "source_stop_word": -0.98,
    "follows_the_same": 0.86,
    "follows_the_like": 0.13,
    "link": -0.07,
}
_DECAY = 0.7
_MOSTLY_KEPT, _HARDLY_CHANGED, _UNCHANGED = 0.6, 0.75, 0.9
_MARGIN = 1.0  # A wrong term ruins a sentence, where a missing one costs a word.
_INCREDIBLE = -0.5
_NEVER_TWICE = 0.5  # A word that was only ever rejected annoys more than a needless term.
_OTHER_CASE = 0.3  # "Next" may be a keyword, where "next" is a word.


class Sighting(NamedTuple):
    """A post-edit whose source has the phrase."""

    target: Key
    has_same_case: bool
    neighbours: int  # How many of the two words beside the phrase are the same as now.


class Rival(NamedTuple):
    """What a draft has in the term's place."""

    text: str
    link: float = 1.0  # How surely it translates the phrase
    before: str | None = None  # The word before it, which is empty at the start. None: unknown.


@dataclass(frozen=True)
class Evidence:
    """For translating a phrase as `corrections` chose to.

    Attributes:
        corrections: Those that chose it, newest first.
        shown, edited: The suggestion and the post-edit of the newest.
        sightings: Newest first.
    """

    corrections: Sequence[Correction]
    shown: Key
    edited: Key
    sightings: Sequence[Sighting]
    languages: tuple[str, str]

    @property
    def language(self) -> str:
        return self.languages[1]

    def odds(self, rival: Rival) -> float:
        """The log-odds that it is better, less a margin in an unclear case. Above 0, it is used."""
        traits = self.traits(rival)
        odds = sum(WEIGHTS[name] * value for name, value in traits.items())
        least_kept = _MOSTLY_KEPT if traits["rival_rejected"] else _UNCHANGED
        is_clear = (
            traits["newest"] and traits["in_place"] == 1 and traits["kept_share"] >= least_kept
        )
        margin = 0 if is_clear else _MARGIN
        is_akin = traits["rival_is_a_form"] or traits["rival_is_part"] or traits["rival_newest"]
        if is_akin or not traits["rival_rejected"]:
            return odds - margin
        if not traits["rival_share"]:
            odds += _NEVER_TWICE
        # The translator has just said so, whatever earlier post-edits had.
        if self.is_decisive and (odds > _INCREDIBLE or traits["kept_share"] >= _UNCHANGED):
            return max(odds - margin, 1.0)
        return odds - margin

    def traits(self, against: Rival) -> dict[str, float]:
        rival, link, before = against
        chosen, other = key_of(self.corrections[0].chosen), key_of(rival)
        uses = self._uses(other)
        # "feuille" is in "feuille de calcul", but is not what such a post-edit chose.
        uses = [use and not ours for use, ours in zip(uses, self._own_uses, strict=True)]
        return self._own_traits | {
            "rival_share": self._share(uses),
            "rival_newest": float(uses[0]),
            "rival_rejected": float(any(are_forms(rival, c.rejected) for c in self.corrections)),
            "rival_is_a_form": float(are_forms(rival, self.corrections[0].chosen)),
            "rival_is_inflected": float(_are_inflections(rival, self.corrections[0].chosen)),
            "rival_is_part": float(bool(set(other) & set(chosen))),
            "rival_untranslated": float(other == key_of(self.corrections[0].source)),
            "rival_is_slight": float(all(is_function_word(k, self.language) for k in other)),
            "follows_the_same": float(before in self._words_before),
            "follows_the_like": float(
                before is None or self._kind(before) in map(self._kind, self._words_before)
            ),
            "link": link,
        }

    @property
    def is_decisive(self) -> bool:
        """The last post-edit with the phrase made this change, in place, and hardly any other."""
        traits, is_last = self._own_traits, self.edited == self.sightings[0].target
        return is_last and traits["in_place"] == 1 and traits["kept_share"] >= _HARDLY_CHANGED

    def may_disagree(self, before: str) -> bool:
        """Whether a draft that has the term after this word may have the old word's article.

        The memory's votes can put a new noun after the article that the model meant for its own.
        """
        if before in self._words_before or not self._kind(before)[1]:
            return False
        rejected = key_of(self.corrections[0].rejected)
        places = places_of(rejected, self.shown, self.language) if rejected else []
        return any(("", *self.shown)[n] not in self._words_before for n in places)

    @functools.cached_property
    def _own_uses(self) -> list[bool]:
        return self._uses(key_of(self.corrections[0].chosen))

    @functools.cached_property
    def _words_before(self) -> set[str]:
        chosen = key_of(self.corrections[0].chosen)
        texts = [self.edited, *(sighting.target for sighting in self.sightings)]
        return {("", *text)[n] for text in texts for n in places_of(chosen, text, self.language)}

    def _kind(self, word: str) -> tuple[bool, bool]:
        """What a word follows hints at its part of speech: a noun often follows an article."""
        is_elision = word == "'"
        return word.isalpha() or is_elision, is_function_word(word, self.language) or is_elision

    @functools.cached_property
    def _own_traits(self) -> dict[str, float]:
        source, rejected, chosen = map(key_of, self.corrections[0])
        uses = self._own_uses
        used = [each for each, use in zip(self.sightings, uses, strict=True) if use]
        since = uses[: max((n for n, use in enumerate(uses) if use), default=0)]
        before = _surroundings(rejected, self.shown, self.language)
        after = _surroundings(chosen, self.edited, self.language)
        return {
            "base": 1.0,
            "share": self._share(uses),
            "newest": float(uses[0]),
            "log_uses": math.log(max(len(used), 1)),
            "log_misses": math.log1p(since.count(False)),
            "kept_share": _kept_share(self.shown, self.edited, len(rejected) + len(chosen)),
            "in_place": max((_matching(a, b) for a in before for b in after), default=0) / 2,
            "same_neighbours": max((each.neighbours for each in used), default=0) / 2,
            "extra_words": float(len(chosen) > len(source)),
            "stop_word": float(all(word in stop_words(self.language) for word in chosen)),
            "source_stop_word": float(set(source) <= stop_words(self.languages[0])),
            "source_words": float(len(source) > 1),
            "untranslated": float(source == chosen),
        }

    def _uses(self, phrase: Key) -> list[bool]:
        return [bool(phrase and places_of(phrase, s.target, self.language)) for s in self.sightings]

    def _share(self, uses: Sequence[bool]) -> float:
        weights = [
            _DECAY**age * (1 if sighting.has_same_case else _OTHER_CASE)
            for age, sighting in enumerate(self.sightings)
        ]
        return sum(w for w, use in zip(weights, uses, strict=True) if use) / (sum(weights) + 0.3)


@functools.lru_cache(maxsize=4096)
def plain_key(text: str) -> Key:
    return key_of(without_marks(text))


def are_forms(one: str, other: str) -> bool:
    """They differ at most in their endings, as "cellule" and "cellulaire" do."""
    shared = Prefix.similarity(one.lower(), other.lower())
    shorter = min(len(one), len(other))
    return one.lower() == other.lower() or shared >= max(4, shorter - 2)


def _are_inflections(one: str, other: str) -> bool:
    """As "actif" and "active" are. A fragment of a long name is not."""
    shared = Prefix.similarity(one.lower(), other.lower())
    return shared >= 3 and max(len(one), len(other)) - shared <= 3


def _surroundings(phrase: Key, text: Key, language: str) -> list[tuple[Key, Key]]:
    """The two words on either side of each place, since an article may change with its noun."""
    padded = ("", "", *text, "", "")
    places = places_of(phrase, text, language) if phrase else []
    return [(padded[n : n + 2], padded[n + 2 + len(phrase) :][:2]) for n in places]


def _matching(one: tuple[Key, Key], other: tuple[Key, Key]) -> int:
    return sum(bool(set(a) & set(b)) for a, b in zip(one, other, strict=True))


def _kept_share(shown: Key, edited: Key, own_words: int) -> float:
    """How much of the rest of the suggestion the post-edit kept."""
    rest = len(shown) + len(edited) - own_words
    return min(1.0, Indel.similarity(shown, edited) / rest) if rest > 0 else 1.0
