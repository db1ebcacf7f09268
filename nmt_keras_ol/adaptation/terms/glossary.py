"""The glossary: the terms that a client gave, as against learned ones."""

import unicodedata
from collections.abc import Iterator, Sequence

from nmt_keras_ol.adaptation.terms.matching import PhraseIndex, Place
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of
from nmt_keras_ol.text.dictionary import uncapitalised

_Name = tuple[Key, str]  # A source's words, and an acronym's spelling: "IT" is not "it".


class Glossary:
    """Source terms, each with one translation: the one that was added last."""

    def __init__(self) -> None:
        self.clear()

    def __bool__(self) -> bool:
        return bool(self._terms)

    def __iter__(self) -> Iterator[Term]:
        """With the sources that have no term, whose target is empty."""
        return (term for spellings in self._terms.values() for term in spellings.values())

    def add(self, source: str, target: str) -> None:
        """A `target` that is empty, or a hyphen, means no term: not even a learned one."""
        source, target = (
            " ".join(unicodedata.normalize("NFC", t).split()) for t in (source, target)
        )
        target = target if key_of(target) else ""
        key, spelling = name = name_of(source)
        if key:
            if (old := self.get(source)) and old.target and old.target != target:
                self._earlier[name] = old.target
            # A new dictionary, as copies of the glossary share the old one.
            term = Term(source, target, "glossary")
            self._terms[key] = self._terms.get(key, {}) | {spelling: term}
            self._index.add(key)

    def get(self, source: str) -> Term | None:
        """The entry that adding this source would replace."""
        key, spelling = name_of(source)
        return self._terms.get(key, {}).get(spelling)

    def earlier_target(self, source: str) -> str:
        """The last that was replaced or removed; empty if none was."""
        return self._earlier.get(name_of(source), "")

    def changes(self) -> Iterator[tuple[str, str]]:
        """What must be added to an empty glossary to make this one."""
        for term in self:
            if earlier := self.earlier_target(term.source):
                yield term.source, earlier
            yield term.source, term.target

    def clear(self) -> None:
        self._terms: dict[Key, dict[str, Term]] = {}
        self._earlier: dict[_Name, str] = {}
        self._index = PhraseIndex()

    def copy(self) -> "Glossary":
        twin = Glossary()
        twin._terms, twin._earlier = self._terms.copy(), self._earlier.copy()
        twin._index = self._index.copy()
        return twin

    def find(self, text: str, words: Sequence[Word], language: str) -> Iterator[tuple[Place, Term]]:
        """Places, which may overlap. An acronym comes before a word with its letters."""
        for place, key in self._index.find(tuple(word.key for word in words), language):
            start, end = words[place.run[0]].start, words[place.run[-1]].end
            for _, term in sorted(self._terms[key].items(), reverse=True):
                if _suits_the_case(term, text[start:end], language):
                    yield place, term


def name_of(source: str) -> _Name:
    return key_of(source), source if _is_acronym(source) else ""


def _is_acronym(text: str) -> bool:
    return text.isupper() and 1 < len(text) <= 4


def _suits_the_case(term: Term, found: str, language: str) -> bool:
    """Capitals are ignored, but for an acronym, a German noun, and a name left untranslated."""
    if _is_acronym(term.source):
        return found.startswith(term.source)
    is_name = term.source == term.target and not term.source.islower()
    is_a_noun = language == "de" and uncapitalised(term.source, "de")[0].isupper()
    return not ((is_name or is_a_noun) and found.islower())
