"""Plural endings of any language, read off Unicode's names for units and currencies (CLDR)."""

import functools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import snowballstemmer
from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name
from babel.units import format_unit
from rapidfuzz.distance import Prefix

from nmt_keras_ol.adaptation.terms.words import key_of
from nmt_keras_ol.text.languages import base_language

_COUNTS = (1, 2, 5)  # Slavic languages have one form for each.
_SHORTEST_STEM = 2
_COMMON_SHARE = 0.1


class Ending(NamedTuple):
    singular: str
    plural: str
    is_common: bool


class Plurals:
    """A rare ending counts only if the language's stemmer agrees: "boxes" is of "box", but
    "planes" is not of "plan". Words are in lower case."""

    def __init__(self, language: str) -> None:
        self.language = language
        try:
            locale = Locale.parse(base_language(language))
        except (UnknownLocaleError, ValueError):
            locale = None
        self._endings = _endings(locale) if locale else []
        self._stemmer_name = (locale.english_name or "").lower().split()[0] if locale else ""
        self.plurals = functools.lru_cache(maxsize=2**15)(self._plurals)
        self.singulars = functools.lru_cache(maxsize=2**15)(self._singulars)

    def either_number(self, word: str) -> tuple[str, ...]:
        return word, *self.singulars(word), *self.plurals(word)

    def looks_plural(self, word: str) -> bool:
        return bool(
            self._changed(word, [Ending(b, a, True) for a, b, common in self._endings if common])
        )

    def stem(self, word: str) -> str:
        if self._stemmer_name not in snowballstemmer.algorithms():
            return word
        # A stemmer keeps state, so threads cannot share one.
        return str(snowballstemmer.stemmer(self._stemmer_name).stemWord(word))

    def _plurals(self, word: str) -> tuple[str, ...]:
        """What they could be, with the commonest ending first."""
        return self._changed(word, self._endings)

    def _singulars(self, word: str) -> tuple[str, ...]:
        return self._changed(word, [Ending(b, a, common) for a, b, common in self._endings])

    def _changed(self, word: str, endings: list[Ending]) -> tuple[str, ...]:
        forms = []
        for old, new, is_common in endings:
            stem = word.removesuffix(old)
            fits = word.endswith(old) and len(stem) >= _SHORTEST_STEM and stem[-1].isalpha()
            if fits and (is_common or self._may_share_a_stem(word, stem + new)):
                forms.append(stem + new)
        return tuple(dict.fromkeys(forms))

    def _may_share_a_stem(self, one: str, other: str) -> bool:
        has_stemmer = self._stemmer_name in snowballstemmer.algorithms()
        return not has_stemmer or self.stem(one) == self.stem(other)


@functools.cache
def plurals_of(language: str) -> Plurals:
    return Plurals(language)


def _endings(locale: Locale) -> list[Ending]:
    counts: Counter[tuple[str, str]] = Counter()
    for singular, plural in sorted(set(_examples(locale))):
        shared = Prefix.similarity(singular, plural)
        old, new = singular[shared:], plural[shared:]
        if shared >= _SHORTEST_STEM and len(old) <= 2 and 1 <= len(new) <= 3:
            counts[old, new] += 1
    common = _COMMON_SHARE * counts.total()
    # A single example is mostly a foreign currency.
    return [Ending(*pair, count >= common) for pair, count in counts.most_common() if count > 1]


def _examples(locale: Locale) -> Iterator[tuple[str, str]]:
    names = [
        [format_unit(count, str(unit), "long", locale=locale) for count in _COUNTS]
        for unit in locale.unit_display_names
    ]
    codes = map(str, locale.currencies)
    names += [[get_currency_name(code, count, locale) for count in _COUNTS] for code in codes]
    for singular, *others in ([key_of(name) for name in forms] for forms in names):
        for plural in others:
            if len(plural) == len(singular):
                yield from zip(singular, plural, strict=True)
