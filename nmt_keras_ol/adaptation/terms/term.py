"""A term, and where it stands in a text."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import Literal, NamedTuple

from nmt_keras_ol.adaptation.terms.plurals import plurals_of
from nmt_keras_ol.adaptation.terms.words import Key, Word, key_of, without_marks


class Term(NamedTuple):
    """Wherever `source` comes, it is translated as `target`."""

    source: str
    target: str
    origin: Literal["glossary", "learned"]

    def is_in(self, translation: str, language: str) -> bool:
        """Whether it has `target`, in either number and any case."""
        return bool(places_of(key_of(self.target), key_of(without_marks(translation)), language))


class Occurrence(NamedTuple):
    start: int  # Characters of the source
    end: int
    term: Term


def places_of(phrase: Key, text: Key, language: str) -> list[int]:
    """The indices at which the phrase begins, in either number."""
    forms = [plurals_of(language).either_number(word) for word in phrase]
    return [
        start
        for start in range(len(text) - len(phrase) + 1)
        if text[start] in forms[0]
        and all(word in allowed for word, allowed in zip(text[start:], forms, strict=False))
    ]


def beginnings_of(phrase: Key) -> Iterator[Key]:
    return (phrase[:length] for length in range(1, len(phrase) + 1))


def phrases_in(
    words: Sequence[Word], beginnings: Container[Key], forms: Callable[[str], Sequence[str]]
) -> Iterator[tuple[range, Key]]:
    """Each run of words that can be read as one of `beginnings`, with that reading."""
    for start in range(len(words)):
        readings: list[Key] = [()]
        for end in range(start + 1, len(words) + 1):
            longer = ((*each, form) for each in readings for form in forms(words[end - 1].key))
            if not (readings := [reading for reading in longer if reading in beginnings]):
                break
            for reading in readings:
                yield range(start, end), reading
