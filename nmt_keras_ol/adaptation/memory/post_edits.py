"""The translation memory. It is plain text, so nothing in it goes stale when the weights move."""

import bisect
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nmt_keras_ol.adaptation.memory.index import SentenceIndex
from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.adaptation.terms.glossary import Glossary
from nmt_keras_ol.adaptation.terms.learned import LearnedTerms
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.markup.substitution import (
    StoredPair,
    exact_translation,
    shape,
    with_straight_quotes,
)
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.languages import Languages

MEMORY_FORMAT = 2  # The first had no corrections and no glossary.
_TWINS_TRIED = 4
_SPACES = re.compile(r"[ \t]{2,}|\t")


class PostEdit(NamedTuple):
    source: str
    target: str
    shown: str | None = None  # The hypothesis that it corrected, if that is known.
    corrections: tuple[Correction, ...] = ()


class Neighbour(NamedTuple):
    post_edit: PostEdit
    age: int  # 1 for the newest.


class Memory:
    """A client's translation memory: the newest post-edit of each source, and a glossary.

    A newer post-edit has a higher number. Its length, and so its truth, leaves out the `glossary`.
    """

    def __init__(self, post_edits: Iterable[PostEdit] = ()) -> None:
        self.glossary = Glossary()
        self.clear()
        self.extend(post_edits)

    def clear(self) -> None:
        """The glossary stays."""
        self._learned = LearnedTerms()
        self._by_number: dict[int, PostEdit] = {}
        self._numbers: dict[str, int] = {}
        self._twins: dict[str, list[int]] = {}  # Sources of one shape, oldest first
        self._order: list[int] = []
        self._index = SentenceIndex()

    def extend(self, post_edits: Iterable[PostEdit]) -> None:
        for post_edit in post_edits:
            self.add(*post_edit)

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[PostEdit]:
        """Oldest first."""
        return (self._by_number[number] for number in self._order)

    @property
    def next_number(self) -> int:
        return self._order[-1] + 1 if self._order else 0

    def add(
        self,
        source: str,
        target: str,
        shown: str | None = None,
        corrections: Iterable[Sequence[str]] = (),
        number: int | None = None,
    ) -> None:
        source, target = source_key(source), unicodedata.normalize("NFC", target).strip()
        if not (source and target):
            return
        number = self.next_number if number is None else number
        self.forget(source)
        self._numbers[source] = number
        if (its_shape := _shape(source)) != source:
            bisect.insort(self._twins.setdefault(its_shape, []), number)
        self._by_number[number] = PostEdit(source, target, shown, as_corrections(corrections))
        self._learned.add(number, self._by_number[number].corrections)
        bisect.insort(self._order, number)
        self._index.add(number, source)

    def forget(self, source: str) -> None:
        if (number := self._numbers.pop(source_key(source), None)) is not None:
            del self._order[bisect.bisect_left(self._order, number)]
            source, _, _, corrections = self._by_number.pop(number)
            self._learned.remove(number, corrections)
            self._index.remove(number, source)
            if number in (twins := self._twins.get(_shape(source), [])):
                twins.remove(number)

    def revert(self, source: str, original: "Memory") -> None:
        """Hold for this source what `original`, of which this began as a copy, holds."""
        self.forget(source)
        if held := original.numbered(source):
            self.add(*held[1], number=held[0])

    def numbered(self, source: str) -> tuple[int, PostEdit] | None:
        """The post-edit of just this source, with its number."""
        number = self._numbers.get(source_key(source))
        return None if number is None else (number, self._by_number[number])

    def copy(self) -> "Memory":
        twin = Memory()
        twin._by_number, twin._numbers = self._by_number.copy(), self._numbers.copy()
        twin._order, twin._index = self._order.copy(), self._index.copy()
        twin._twins = {key: numbers.copy() for key, numbers in self._twins.items()}
        twin.glossary, twin._learned = self.glossary.copy(), self._learned.copy()
        return twin

    def exact(self, source: str, languages: Languages = ("", "")) -> str | None:
        """Its translation, with any line breaks. Marks, codes, numbers and quotes need not match.

        With the `languages`, a number that was translated into words is changed too.
        """
        found = self.match(source, languages)
        return found[1] if found else None

    def match(self, source: str, languages: Languages) -> tuple[PostEdit, str] | None:
        """The post-edit that `exact` draws on, and what it makes of it."""
        source = source_key(source)
        if (number := self._numbers.get(source)) is not None:
            return self._by_number[number], self._by_number[number].target
        its_shape, source = _shape(source), with_straight_quotes(source)
        numbers = self._twins.get(its_shape, [])[-_TWINS_TRIED:]
        if source in self._numbers:
            numbers.append(self._numbers[source])
        for twin in map(self.at, reversed(numbers)):
            pair = StoredPair(with_straight_quotes(twin.source), twin.target)
            if target := exact_translation(source, pair, languages):
                return twin, target
        return None

    def similar(self, source: str, count: int) -> list[Neighbour]:
        return [
            Neighbour(self._by_number[n], len(self) - bisect.bisect_left(self._order, n))
            for n in self._index.covering(source, count)
        ]

    def at(self, number: int) -> PostEdit:
        return self._by_number[number]

    def newest_with(self, spellings: Iterable[str]) -> list[int]:
        """The numbers of the sources that may have one of these spellings of a word."""
        return self._index.newest_with(spellings)

    def finder(self, languages: Languages, learned: bool = True) -> TermFinder:
        """It finds the glossary's terms and, if `learned`, those that the post-edits teach."""
        return TermFinder(self, self._learned if learned else LearnedTerms(), languages)

    def __bytes__(self) -> bytes:
        """What a checkpoint stores: nothing, for an empty memory."""
        glossary = list(self.glossary.changes())
        content = {"format_version": MEMORY_FORMAT, "post_edits": list(self), "glossary": glossary}
        return json.dumps(content).encode("ascii") if self or glossary else b""

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Memory":
        if not stored:
            return cls()
        content = json.loads(stored)
        if content["format_version"] > MEMORY_FORMAT:
            raise InputError("The checkpoint's memory has a newer format: upgrade nmt-keras-ol")
        memory = cls(PostEdit(*fields) for fields in content["post_edits"])
        for source, target in content.get("glossary", []):
            memory.glossary.add(source, target)
        return memory


def as_corrections(triples: Iterable[Sequence[str]]) -> tuple[Correction, ...]:
    """JSON gives them back as lists."""
    return tuple(Correction(*triple) for triple in triples)


def source_key(source: str) -> str:
    """Sources that differ only in spacing are the same."""
    return _SPACES.sub(" ", clean(source))


def _shape(source: str) -> str:
    return shape(with_straight_quotes(source))
