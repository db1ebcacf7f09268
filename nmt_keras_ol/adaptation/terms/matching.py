"""Finding a phrase in any of its forms: inflected, in a compound, or as a separated verb."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from nmt_keras_ol.adaptation.terms.words import Key, is_function_word
from nmt_keras_ol.text.dictionary import (
    COMPOUNDING,
    are_forms,
    is_a_form_of,
    is_infinitive,
    lemma,
    lemmas,
    stop_words,
)

_PARTICLES = {
    "de": "ab an auf aus bei bereit dar durch ein fest fort frei her heraus herunter hin hinzu hoch"
    " los mit nach statt teil um vor weg weiter wieder zu zurück zusammen",
    "nl": "aan af bij door in mee na neer om op over terug toe uit vast voor weg",
    "en": "away back down in off on out over up",
}
_CLAUSE_ENDS = {
    "de": "und oder aber sowie bzw",
    "nl": "en of maar",
    "en": "and or but before after when if while to",
}
_REFLEXIVES = frozenset({"sich", "se", "s", "'"})
_CLAUSE_SIGNS = frozenset(".,;:!?(–")
_LONGEST_ENGLISH_OBJECT = 4
_JOINTS = ("", "e", "n", "s", "en", "es", "er", "ens")  # Between the parts of a compound
_SHORTEST_PART = 3
_SURE_PART = 8  # Letters. So long a part is a word or a compound, whatever the dictionary says.
_INITIALS = 3


class Place(NamedTuple):
    """The words of a text that make up a phrase."""

    run: range
    particle: int | None = None  # That of a verb, where it stands apart


def places_of(phrase: Key, text: Key, language: str) -> list[Place]:
    if not phrase:
        return []
    found = []
    for start in range(len(text) - len(phrase) + 1):
        pairs = zip(phrase, text[start:], strict=False)
        if all(is_form_or_compound(word, of, language) for of, word in pairs):
            found.append(Place(range(start, start + len(phrase))))
    if not found and (split := verb_and_rest(phrase, language)):
        verb, rest = split
        return (
            places_of((verb,), text, language)
            if not rest or places_of(rest, text, language)
            else []
        )
    if parts := verb_parts(phrase, language):
        for start, word in enumerate(text):
            if are_forms(word, parts[0], language):
                ends = (n for n in particles_after(start, text, language) if text[n] == parts[1])
                found += [Place(range(start, start + 1), n) for n in ends][:1]
    return found


@functools.lru_cache(maxsize=4096)
def verb_and_rest(phrase: Key, language: str) -> tuple[str, Key] | None:
    """Of a phrase such as "mettre à jour" or "sich anmelden", whose verb may stand apart."""
    if len(phrase) < 2 or language not in ("de", "fr"):
        return None
    words = tuple(itertools.dropwhile(_REFLEXIVES.__contains__, phrase)) or phrase
    verb, rest = (words[-1], words[:-1]) if language == "de" else (words[0], words[1:])
    is_a_noun = language == "de" and (lemma(verb, language) or "")[:1].isupper()
    return (verb, rest) if not is_a_noun and is_infinitive(verb, language) else None


def are_one_phrase(one: Key, other: Key, language: str) -> bool:
    pairs = zip(one, other, strict=False)
    return len(one) == len(other) and all(are_forms(a, b, language) for a, b in pairs)


@functools.lru_cache(maxsize=65536)
def is_form_or_compound(word: str, of: str, language: str) -> bool:
    if are_forms(word, of, language):
        return True
    if language not in COMPOUNDING or len(of) < _SHORTEST_PART:
        return False
    stems = {
        each.removesuffix(end) for each in lemmas(of, language) for end in ("", "e", "en", "n")
    }
    for start in range(len(word) - _SHORTEST_PART + 1):
        if word[start] != of[0] or (start and not _is_part(word[:start], language)):
            continue
        if start and are_forms(word[start:], of, language):
            return True
        fronts = (stem + joint for stem in stems if len(stem) > 2 for joint in _JOINTS)
        rests = (word[start + len(front) :] for front in fronts if word.startswith(front, start))
        if any(_is_part(rest, language) for rest in rests):
            return True
    return False


def _is_part(letters: str, language: str) -> bool:
    if len(letters) < _SHORTEST_PART or is_function_word(letters, language):
        return False
    readings = (letters.removesuffix(joint) for joint in _JOINTS)
    return len(letters) >= _SURE_PART or any(len(w) > 2 and lemma(w, language) for w in readings)


@functools.lru_cache(maxsize=4096)
def verb_parts(phrase: Key, language: str) -> tuple[str, str] | None:
    """The verb and the particle of a separable verb, such as "ausschalten" or "turn off"."""
    particles = _PARTICLES.get(language, "").split()
    if len(phrase) == 2 and phrase[1] in particles:
        return phrase[0], phrase[1]
    if len(phrase) != 1 or language == "en":
        return None
    bases = sorted(lemmas(phrase[0], language))
    for infinitive in sorted(bases, key=lambda each: ("zu" in each[1:], each != phrase[0])):
        for particle in sorted(particles, key=len, reverse=True):
            verb = infinitive.removeprefix(particle)
            if verb != infinitive and verb[-1:] == "n" and lemma(verb, language) == verb:
                return verb, particle
    return None


def is_a_particle(word: str, language: str) -> bool:
    return word in _PARTICLES.get(language, "").split()


def particles_after(verb: int, text: Key, language: str) -> Iterator[int]:
    """Those that end a clause, up to the end of the sentence."""
    last = verb + 2 + _LONGEST_ENGLISH_OBJECT if language == "en" else len(text)
    for index in range(verb + 1, min(last, len(text))):
        if text[index] in ".;!?" or (language == "en" and ends_a_clause(index, text, language)):
            return
        if is_a_particle(text[index], language) and ends_a_clause(index + 1, text, language):
            yield index


def ends_a_clause(index: int, text: Key, language: str) -> bool:
    ends = _CLAUSE_ENDS.get(language, "").split()
    return index >= len(text) or text[index] in _CLAUSE_SIGNS or text[index] in ends


class PhraseIndex:
    """Finds which of many phrases a text has, in any form, but not within a compound."""

    def __init__(self) -> None:
        self._phrases: set[Key] = set()
        # The words that follow a beginning, by their first letters. Copies share the tuples.
        self._next: dict[tuple[Key, str], tuple[str, ...]] = {}
        self._beginnings: set[Key] = set()

    def add(self, phrase: Key) -> None:
        self._phrases.add(phrase)
        for length, word in enumerate(phrase):
            if phrase[: length + 1] not in self._beginnings:
                self._beginnings.add(phrase[: length + 1])
                place = phrase[:length], word[:_INITIALS]
                self._next[place] = (*self._next.get(place, ()), word)

    def copy(self) -> "PhraseIndex":
        twin = PhraseIndex()
        twin._phrases, twin._beginnings = self._phrases.copy(), self._beginnings.copy()
        twin._next = self._next.copy()
        return twin

    def find(self, text: Key, language: str) -> Iterator[tuple[Place, Key]]:
        """They may overlap. Of those in one place, one that is spelt as there comes first."""
        if not self._phrases:
            return
        for start, word in enumerate(text):
            readings: list[Key] = [()]
            for end in range(start, len(text)):
                if not (readings := self._continued(readings, text[end], language)):
                    break
                whole = (each for each in readings if each in self._phrases)
                yield from ((Place(range(start, end + 1)), each) for each in whole)
            if word in stop_words(language) and len(word) < _SHORTEST_PART:
                continue
            for index in particles_after(start, text, language):
                apart = self._continued(
                    self._continued([()], word, language), text[index], language
                )
                joined = [(text[index] + each,) for each in sorted(lemmas(word, language))]
                for phrase in (*(apart if index > start + 1 else ()), *joined):
                    if phrase in self._phrases and verb_parts(phrase, language):
                        yield Place(range(start, start + 1), index), phrase

    def _continued(self, readings: list[Key], word: str, language: str) -> list[Key]:
        bases = sorted(lemmas(word, language))
        found = (
            (*reading, each)
            for reading in readings
            for initials in dict.fromkeys(base[:_INITIALS] for base in bases)
            for each in self._next.get((reading, initials), ())
            # The first test spares the dictionary most of a large glossary.
            if any(base.startswith(each[:-4]) for base in bases)
            and is_a_form_of(word, each, language)
        )
        return sorted(found, key=lambda reading: reading[-1] != word)
