"""The corrections in a memory, by their source words."""

from collections.abc import Iterable, Iterator

from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.adaptation.terms.matching import PhraseIndex, Place
from nmt_keras_ol.adaptation.terms.words import Key, key_of

Numbered = tuple[int, Correction]  # With the number of its post-edit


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
