"""Giving a remembered pair the marks, codes and numbers of the sentence that is asked for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from nmt_keras_ol.markup.marks import blanked, find_marks, is_positional
from nmt_keras_ol.markup.numbers import (
    CODE,
    NUMBER,
    Figure,
    bare,
    find,
    find_spelt,
    rewritten,
    written_like,
)
from nmt_keras_ol.text.languages import Languages

_WORD_START = re.compile(r"\w{1,3}")
_STRAIGHT = {"’": "'", "‘": "'", "ʼ": "'", "“": '"', "”": '"'}
_CURLY = re.compile(f"[{''.join(_STRAIGHT)}]")
_FARTHEST_SPELT = 0.3  # Of a sentence's length. Further off, `un` or `neuf` is some other word.


class StoredPair(NamedTuple):
    """A source in the memory, with its translation."""

    source: str
    target: str


def shape(source: str) -> str:
    """The same for sources that differ only in their marks, codes and numbers."""
    source = rewritten(source, ((mark, "\0") for mark in _marks(source)))
    return NUMBER.sub("\2", CODE.sub("\1", source))


def with_straight_quotes(source: str) -> str:
    """Word curls what a keyboard types straight. A mark stays as it is."""
    return _CURLY.sub(lambda m: _STRAIGHT.get(blanked(source)[m.start()], m[0]), source)


def exact_translation(source: str, twin: StoredPair, languages: Languages) -> str | None:
    """The translation of a twin of the same `shape`, made right for `source`, if that is safe."""
    if not (pair := _with_marks_of(source, twin)):
        return None
    if pair.source == source:
        return pair.target
    pair = with_figures_of(source, pair, languages, is_twin=True)
    is_safe = pair.source == source and not foreign_numbers(source, pair.target, languages[0])
    return pair.target if is_safe else None


def with_figures_of(
    source: str, pair: StoredPair, languages: Languages, is_twin: bool = False
) -> StoredPair:
    """Each code or number of the pair becomes the one that `source` has in the same place.

    It changes on both sides or on neither: one that cannot be found in the target stays.
    """
    for pattern in (CODE, NUMBER):
        theirs, ours = find(pattern, pair.source), find(pattern, source)
        if is_twin and len(theirs) == len(ours):
            counterparts = dict(zip(theirs, ours, strict=True))
        else:
            counterparts = _counterparts(pair.source, theirs, source, ours)
        wanted = {old: new for old, new in counterparts.items() if old.text != new.text}
        if pattern is CODE:  # Where only digits differ, the letters may have been translated.
            wanted = {old: new for old, new in wanted.items() if _differ_in_letters(old, new)}
        if wanted:
            pair = _changed(source, pair, pattern, theirs, wanted, languages)
    return pair


def foreign_numbers(source: str, target: str, source_language: str) -> list[Figure]:
    """The target's numbers that the source has neither in digits nor in words."""
    ours = {bare(figure.text) for figure in find(NUMBER, source)}
    return [
        figure
        for figure in find(NUMBER, target)
        if bare(figure.text) not in ours
        and not _is_in_parts(figure.text, source)
        and not find_spelt(bare(figure.text), source, source_language)
    ]


def _is_in_parts(number: str, text: str) -> bool:
    """Whether `100 250` or `1,2` stands in the text as two numbers, or `250` as half of one."""
    if len(parts := re.split(r"\s", number)) == 1:
        return any(number in figure.text.split() for figure in find(NUMBER, text))
    return set(parts) <= {part for figure in find(NUMBER, text) for part in figure.text.split()}


def _with_marks_of(source: str, twin: StoredPair) -> StoredPair | None:
    theirs, ours = _marks(twin.source), _marks(source)
    old, new = ([mark.text for mark in side] for side in (theirs, ours))
    if old == new:
        return twin
    in_target = _marks(twin.target)
    written = [mark.text for mark in in_target]
    is_in_order = written == old or not any(map(is_positional, new))
    if not (is_in_order and sorted(written) == sorted(old) and len(old) == len(new)):
        return None
    waiting = defaultdict(list)
    for theirs_text, ours_text in zip(old, new, strict=True):
        waiting[theirs_text].append(ours_text)
    return StoredPair(
        rewritten(twin.source, zip(theirs, new, strict=True)),
        rewritten(twin.target, ((mark, waiting[mark.text].pop(0)) for mark in in_target)),
    )


def _changed(
    source: str,
    pair: StoredPair,
    pattern: re.Pattern[str],
    figures: Sequence[Figure],
    wanted: dict[Figure, Figure],
    languages: Languages,
) -> StoredPair:
    in_target, source_edits, target_edits = find(pattern, pair.target), [], []
    for key in {bare(figure.text) for figure in wanted}:
        olds = [figure for figure in figures if bare(figure.text) == key]
        places = [figure for figure in in_target if bare(figure.text) == key]
        if len(places) > len(olds):  # The source may have it in words too.
            olds = sorted(olds + find_spelt(key, pair.source, languages[0]))
        places = sorted(places + _spelt(pair, key, olds, len(olds) - len(places), languages[1]))
        if len(places) > len(olds) and len({wanted.get(old, old).text for old in olds}) == 1:
            links = [(olds[0], place) for place in places]  # The translator said it twice.
        elif len(places) == len(olds):
            links = _by_unit_then_order(pair, olds, places)
        else:
            continue
        source_edits += [(figure, wanted[figure].text) for figure in olds if figure in wanted]
        for figure, place in links:
            if new := wanted.get(figure):
                text = new.text
                if pattern is NUMBER:
                    text = written_like(new, source, (figure.text, place.text), languages)
                target_edits.append((place, text))
    return StoredPair(rewritten(pair.source, source_edits), rewritten(pair.target, target_edits))


def _spelt(
    pair: StoredPair, number: str, olds: Sequence[Figure], count: int, language: str
) -> list[Figure]:
    """The `count` places where the translator wrote the number in words, if they are clear."""
    if count <= 0:
        return []
    at = [figure.start / len(pair.source) for figure in olds]
    near = [
        figure
        for figure in find_spelt(number, pair.target, language)
        if min(abs(figure.start / len(pair.target) - each) for each in at) <= _FARTHEST_SPELT
    ]
    return near if len(near) == count else []


def _by_unit_then_order(
    pair: StoredPair, olds: Sequence[Figure], places: Sequence[Figure]
) -> list[tuple[Figure, Figure]]:
    """Equal numbers can change places in a translation. The word after each then tells."""
    units = [_word_after(pair.source, figure) for figure in olds]
    target_units = [_word_after(pair.target, figure) for figure in places]
    links = {
        figure: places[target_units.index(unit)]
        for figure, unit in zip(olds, units, strict=True)
        if unit.isalpha() and units.count(unit) == target_units.count(unit) == 1
    }
    left = [place for place in places if place not in links.values()]
    return [(figure, links.get(figure) or left.pop(0)) for figure in olds]


def _word_after(text: str, figure: Figure) -> str:
    word = _WORD_START.search(text, figure.end)
    return word[0].lower() if word else ""


def _counterparts(
    their_text: str, theirs: Sequence[Figure], our_text: str, ours: Sequence[Figure]
) -> dict[Figure, Figure]:
    """Figures that stand in the same run of words in both texts."""
    if not (theirs and ours):
        return {}
    their_words, our_words = _words(their_text, theirs), _words(our_text, ours)
    keys = (
        [word if isinstance(word, str) else "\0" for word in w] for w in (their_words, our_words)
    )
    found: dict[Figure, Figure] = {}
    for block in LCSseq.editops(*keys).as_matching_blocks():
        run = list(zip(their_words[block.a :][: block.size], our_words[block.b :], strict=False))
        if any(isinstance(word, str) and word.isalpha() for word, _ in run):
            found |= {a: b for a, b in run if isinstance(a, Figure) and isinstance(b, Figure)}
    return found


def _words(text: str, figures: Sequence[Figure]) -> list[str | Figure]:
    words: list[str | Figure] = []
    text, position = blanked(text), 0
    for figure in [*figures, None]:
        stretch = text[position : figure.start if figure else None]
        words += re.findall(r"\w+|[^\s\0]", NUMBER.sub("0", stretch.lower()))
        if figure:
            words.append(figure)
            position = figure.end
    return words


def _differ_in_letters(old: Figure, new: Figure) -> bool:
    return NUMBER.sub("0", old.text) != NUMBER.sub("0", new.text)


def _marks(text: str) -> list[Figure]:
    return [Figure(mark.start, mark.end, mark.text) for mark in find_marks(text)]
