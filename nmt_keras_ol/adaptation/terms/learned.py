"""The corrections in a memory, by their source words."""

from collections.abc import Iterable, Iterator, Sequence

from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.adaptation.terms.plurals import plurals_of
from nmt_keras_ol.adaptation.terms.term import beginnings_of, phrases_in
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of

Numbered = tuple[int, Correction]  # With the number of its post-edit


class LearnedTerms:
    """It only indexes. Whether a correction is a term is judged when its words come again."""

    def __init__(self) -> None:
        self._corrections: dict[Key, tuple[Numbered, ...]] = {}
        self._beginnings: set[Key] = set()

    def __bool__(self) -> bool:
        return bool(self._corrections)

    def add(self, number: int, corrections: Iterable[Correction]) -> None:
        for correction in corrections:
            key = key_of(correction.source)
            self._corrections[key] = (*self._corrections.get(key, ()), (number, correction))
            self._beginnings.update(beginnings_of(key))

    def remove(self, number: int, corrections: Iterable[Correction]) -> None:
        for key in {key_of(correction.source) for correction in corrections}:
            self._corrections[key] = tuple(c for c in self._corrections[key] if c[0] != number)
            if not self._corrections[key]:
                del self._corrections[key]

    def copy(self) -> "LearnedTerms":
        twin = LearnedTerms()
        twin._corrections, twin._beginnings = self._corrections.copy(), self._beginnings.copy()
        return twin

    def sources(self) -> Iterator[str]:
        """Each corrected phrase, as it was last spelt, the newest first."""
        newest = sorted((max(each) for each in self._corrections.values()), reverse=True)
        return (correction.source for _, correction in newest)

    def corrected_in(self, words: Sequence[Word], language: str) -> dict[range, list[Numbered]]:
        """The runs of words that were corrected in either number, each with its newest first."""
        found: dict[range, list[Numbered]] = {}
        for run, key in phrases_in(words, self._beginnings, plurals_of(language).either_number):
            if key in self._corrections:
                found.setdefault(run, []).extend(self._corrections[key])
        return {run: sorted(each, reverse=True) for run, each in found.items()}
