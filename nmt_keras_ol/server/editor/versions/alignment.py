"""Which sentence of a document's old version each sentence of the new one is."""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

import regex
from rapidfuzz import process
from rapidfuzz.distance import Indel

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_LEAST_SHARED = 0.5  # Of the words of a changed sentence that has left its place
_CANDIDATES = 3


class Sentence(NamedTuple):
    source: str
    sense: str = ""  # Such as a PO message's context. Sentences that differ in it are not the same.
    name: Hashable = None  # What else the file knows it by
    translation: str = ""


class Link(NamedTuple):
    old: int
    change: Literal["same", "moved", "changed"]


def aligned(old: Sequence[Sentence], new: Sequence[Sentence]) -> dict[int, Link]:
    """By place in `new`. One that is missing is new, and no old sentence is used twice."""
    same = _same(old, new)
    ordered = sorted(same)
    kept = Indel.editops([same[n] for n in ordered], sorted(same.values())).as_matching_blocks()
    in_place = {ordered[block.a + offset] for block in kept for offset in range(block.size)}
    links = {n: Link(o, "same" if n in in_place else "moved") for n, o in same.items()}
    for find in (_similar, _in_the_same_gap):
        taken = {link.old for link in links.values()}
        for n, o in list(find(old, new, links)):
            if n not in links and o not in taken:
                links[n] = Link(o, "changed")
                taken.add(o)
    return links


def _same(old: Sequence[Sentence], new: Sequence[Sentence]) -> dict[int, int]:
    """Repeats are told apart by less and less of their context. A guess is left for a person."""
    found: dict[int, int] = {}
    translations = defaultdict(set)
    for sentence in old:
        translations[sentence[:2]].add(sentence.translation)
    for context in _CONTEXTS:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (sentences, taken) in enumerate([(old, set(found.values())), (new, found)]):
            for place, sentence in enumerate(sentences):
                if place not in taken and (key := context(sentences, place)) is not None:
                    groups[sentence[:2], key][side].append(place)
        for olds, news in (group for group in groups.values() if all(group)):
            if context is _no_context:
                is_clear = len(translations[old[olds[0]][:2]] - {""}) < 2
            else:
                agree = len({old[place].translation for place in olds}) == 1
                is_clear = agree or len(olds) == len(news)
            if is_clear:
                found |= zip(news, olds, strict=False)
    return found


_Context = Callable[[Sequence[Sentence], int], Hashable]


def _neighbours(*offsets: int, is_named: bool = False) -> _Context:
    def context(sentences: Sequence[Sentence], place: int) -> Hashable:
        near = (place + offset for offset in offsets)
        sources = (sentences[n].source if 0 <= n < len(sentences) else None for n in near)
        return (sentences[place].name if is_named else None), *sources

    return context


def _no_context(sentences: Sequence[Sentence], place: int) -> Hashable:
    return ()


_CONTEXTS: list[_Context] = [
    _neighbours(-2, -1, 1, 2, is_named=True),
    _neighbours(-1, 1, is_named=True),
    lambda sentences, place: sentences[place].name,
    _neighbours(-1, 1),
    _neighbours(-2, -1),
    _neighbours(1, 2),
    _neighbours(-1),
    _neighbours(1),
    _no_context,
]


def _similar(
    old: Sequence[Sentence], new: Sequence[Sentence], links: dict[int, Link]
) -> Iterator[tuple[int, int]]:
    """Pairs of a new and an old place: the most alike first, and of equals the nearest."""
    taken = {link.old for link in links.values()}
    letters: dict[str, str] = {}
    left = {place: _spelt(each, letters) for place, each in enumerate(old) if place not in taken}
    found: list[tuple[float, int, int, int]] = []
    expected = 0
    for place, sentence in enumerate(new):
        if place in links:
            expected = links[place].old if links[place].change == "same" else expected - 1
        else:
            words = _spelt(sentence, letters)
            best = process.extract(
                words, left, scorer=Indel.normalized_similarity, limit=_CANDIDATES
            )
            scores = {o: score for _, score, o in best}
            if expected in left:
                scores[expected] = Indel.normalized_similarity(words, left[expected])
            found += ((-score, abs(o - expected), place, o) for o, score in scores.items())
        expected += 1
    return ((n, o) for score, _, n, o in sorted(found) if -score >= _LEAST_SHARED)


def _in_the_same_gap(
    old: Sequence[Sentence], new: Sequence[Sentence], links: dict[int, Link]
) -> Iterator[tuple[int, int]]:
    """A sentence that was rewritten stands alone between the same two neighbours."""
    places = {-1: -1, len(new): len(old)} | {n: link.old for n, link in links.items()}
    for place in range(len(new)):
        if place - 1 in places and places.get(place + 1) == places[place - 1] + 2:
            yield place, places[place - 1] + 1


def _spelt(sentence: Sentence, letters: dict[str, str]) -> str:
    """With one character for each word, since texts are compared far faster than lists."""
    words = _WORD.findall(sentence.source.casefold())
    return "".join(letters.setdefault(word, chr(len(letters) % sys.maxunicode)) for word in words)
