"""Terms that were given, not learned."""

import unicodedata
from collections.abc import Iterator, Sequence

from nmt_keras_ol.adaptation.terms.plurals import plurals_of
from nmt_keras_ol.adaptation.terms.term import Term, beginnings_of, phrases_in
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of


class Glossary:
    """It has one translation of each source, the one that was added last."""

    def __init__(self) -> None:
        self._terms: dict[Key, dict[str, Term]] = {}  # "IT" and "it" share a key.
        self._beginnings: set[Key] = set()

    def __bool__(self) -> bool:
        return bool(self._terms)

    def __iter__(self) -> Iterator[Term]:
        """With the sources that have no term, whose target is empty."""
        return (term for spellings in self._terms.values() for term in spellings.values())

    def add(self, source: str, target: str) -> None:
        """An empty `target` means that this source has no term, not even a learned one."""
        source, target = (
            " ".join(unicodedata.normalize("NFC", t).split()) for t in (source, target)
        )
        if key := key_of(source):
            spelling = source if _is_acronym(source) else ""
            # A new dictionary, as copies of the glossary share the old one.
            term = Term(source, target, "glossary")
            self._terms[key] = self._terms.get(key, {}) | {spelling: term}
            self._beginnings.update(beginnings_of(key))

    def has(self, source: str, language: str) -> bool:
        """Whether it decides on this source, in the singular or the plural."""
        words = [Word(key, 0, 0) for key in key_of(source)]
        readings = phrases_in(words, self._beginnings, plurals_of(language).either_number)
        return any(len(run) == len(words) and key in self._terms for run, key in readings)

    def clear(self) -> None:
        self._terms, self._beginnings = {}, set()

    def copy(self) -> "Glossary":
        twin = Glossary()
        twin._terms, twin._beginnings = self._terms.copy(), self._beginnings.copy()
        return twin

    def find(self, text: str, words: Sequence[Word], language: str) -> Iterator[tuple[range, Term]]:
        """Runs of words, which may overlap. An acronym comes before a word with its letters."""
        singulars = plurals_of(language).singulars
        for run, key in phrases_in(words, self._beginnings, lambda w: (w, *singulars(w))):
            start, end = words[run[0]].start, words[run[-1]].end
            for _, term in sorted(self._terms.get(key, {}).items(), reverse=True):
                if _suits_the_case(term, text[start:end]):
                    yield run, term


def _is_acronym(text: str) -> bool:
    return text.isupper() and 1 < len(text) <= 4


def _suits_the_case(term: Term, found: str) -> bool:
    """Capitals are ignored, but for an acronym, and for a name that is left untranslated."""
    if _is_acronym(term.source):
        return found.startswith(term.source)
    is_name = term.source == term.target and not term.source.islower()
    return not (is_name and found.islower())
