"""A term, and where it stands in a text."""

from typing import Literal, NamedTuple

from nmt_keras_ol.adaptation.terms.matching import places_of
from nmt_keras_ol.adaptation.terms.words import key_of, without_marks
from nmt_keras_ol.text.languages import base_language


class Term(NamedTuple):
    """A source phrase with its required translation. A proposed one is not applied."""

    source: str
    target: str
    origin: Literal["glossary", "learned", "proposed"]

    def is_in(self, translation: str, language: str) -> bool:
        """Whether it has `target`: in any form, in a compound, or as a separated verb."""
        words = key_of(without_marks(translation))
        return bool(places_of(key_of(self.target), words, base_language(language)))


class Occurrence(NamedTuple):
    start: int  # Characters of the source
    end: int
    term: Term
