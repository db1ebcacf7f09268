"""Putting a source's marks into the translation of its plain text, once each."""

import bisect
import itertools
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.markup.marks import is_positional
from nmt_keras_ol.markup.markup import AMPERSAND, AND, Mark, Markup

_UNIT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+(?:[.,]\d+)+|\w+|\S")
_AND = re.compile(rf"(?<= )(?:{'|'.join(AND.values())})(?= )", re.IGNORECASE)
_TAKES_NO_SPACE_AFTER = re.compile(r"(?:^|[\s(\[«“'’]|<\w[^<>]*(?<!/)>)$")
_STAND_IN = re.compile(rf"(?<!\d)\d+|{AMPERSAND}")
_STEM_LETTERS = 4
# In words and signs. A longer text is aligned a part at a time, with some of what lies round it.
_PART, _MARGIN = 400, 50
_TAIL = 200  # Characters that tell whether a space is wanted
_SPOKEN_FOR = 0.4  # How much a source word still draws others, once its like is in the target.
_EMPTIED_SPAN = 1.0  # The cost of leaving no word between two marks that had some.


class Links(NamedTuple):
    """Words as a tokenizer cuts them, and attention `(target words, source words)`."""

    source_words: Sequence[str]
    target_words: Sequence[str]
    attention: NDArray[np.floating]


LazyLinks = Callable[[], Links | None]  # Attention is computed only if it is needed.


class _Edit(NamedTuple):
    start: int
    end: int
    mark: Mark | None  # What replaces that span
    spaced: tuple[bool, bool] = (False, False)


def restore(markup: Markup, translation: str, links: LazyLinks, typed: str = "") -> str:
    """`translation` starts with the plain form of `typed`, which stays as it is."""
    start, marks = len(markup.hide(typed)), markup.missing_from(typed)
    edits, homeless = _replace_stand_ins(marks, translation, start)
    edits += _insertions(markup.plain, homeless, translation, links, start)
    edits.sort(key=lambda edit: (edit.start, bool(translation[edit.start : edit.end].strip())))
    # Marks that a program fills by position take their places in the source's order.
    in_order = (mark for mark in marks if is_positional(mark.text))
    for number, edit in enumerate(edits):
        if edit.mark and is_positional(edit.mark.text):
            edits[number] = edit._replace(mark=edit.mark._replace(text=next(in_order).text))
    return _edited(translation, edits, typed, start)


def translated_spans(
    source: str, spans: Sequence[tuple[int, int]], translation: str, links: LazyLinks
) -> list[tuple[int, int]]:
    """The parts of the translation that stand for these parts of the source."""
    edges = [Mark("", edge, "", edge == span[0]) for span in spans for edge in span]
    places = _places(source, edges, translation, links())
    return list(zip(places[::2], places[1::2], strict=True))


def nearest(ascending: Sequence[int], wanted: float) -> int:
    """The place in it of the nearest number."""
    after = bisect.bisect_left(ascending, wanted)
    places = range(max(0, after - 1), min(len(ascending), after + 1))
    return min(places, key=lambda place: abs(ascending[place] - wanted))


def _replace_stand_ins(
    marks: Sequence[Mark], translation: str, start: int
) -> tuple[list[_Edit], list[Mark]]:
    """A stand-in that the model has repeated is dropped."""
    edits, homeless = [], []
    waiting: dict[str, deque[re.Match[str]]] = {mark.stand_in: deque() for mark in marks}
    for match in _STAND_IN.finditer(translation, start):
        if match[0] in waiting:
            waiting[match[0]].append(match)
    for mark in marks:
        if found := waiting[mark.stand_in]:
            edits.append(_Edit(*found.popleft().span(), mark))
        else:
            homeless.append(mark)
    edits += [_Edit(*match.span(), None) for found in waiting.values() for match in found]
    return edits, homeless


def _insertions(
    source: str, marks: Sequence[Mark], translation: str, links: LazyLinks, start: int
) -> list[_Edit]:
    if not marks:
        return []
    edits: list[_Edit] = []
    ends = dict(word.span() for word in _AND.finditer(translation, start))
    conjunctions = list(ends)
    for mark, place in zip(marks, _places(source, marks, translation, links()), strict=True):
        place = max(place, start)
        if mark.stand_in == AMPERSAND and conjunctions:  # The model has put it into words.
            word = conjunctions.pop(nearest(conjunctions, place))
            edits.append(_Edit(word, ends[word], mark))
        elif mark.is_a_space and translation[place : place + 1].isspace():
            edits.append(_Edit(place, place + 1, mark))
        else:
            spaced = (True, True) if mark.stand_in else mark.spaced
            edits.append(_Edit(place, place, mark, spaced))
    return edits


def _edited(translation: str, edits: Sequence[_Edit], result: str, position: int) -> str:
    """`result` stands for the translation up to `position`."""
    done, wants_space = [], False
    for edit in edits:
        done.append(result[:-_TAIL])
        result = result[-_TAIL:]
        result = _joined(result, translation[position : edit.start], wants_space)
        wants_space = wants_space and position >= edit.start
        position = max(position, edit.end)
        if edit.mark:
            is_tag = edit.mark.kind == "tag" and not edit.mark.stand_in
            result = _joined(result, edit.mark.text, (wants_space and not is_tag) or edit.spaced[0])
            wants_space = edit.spaced[1] or (wants_space and is_tag)
        elif result.endswith(" ") and translation[position : position + 1] in " .,":
            result = result[:-1]
    return "".join(done) + _joined(result, translation[position:], wants_space)


def _joined(left: str, right: str, spaced: bool) -> str:
    is_open = spaced and _TAKES_NO_SPACE_AFTER.search(left[-_TAIL:])
    has_room = not right or right[0].isspace() or right[0] in ".,;:!?)]»”" or is_open
    return f"{left} {right}" if spaced and not has_room else left + right


def _places(source: str, marks: Sequence[Mark], target: str, links: Links | None) -> list[int]:
    """Offsets in `target`. The marks keep their order, so tags stay well nested."""
    source_units, target_units = (list(_UNIT.finditer(text)) for text in (source, target))
    if not (source_units and target_units):
        return [0 if mark.leans_right else len(target) for mark in marks]
    # The marks cut the source into spans, and each target unit goes to one span.
    offsets = [mark.offset for mark in marks]
    span_of = np.searchsorted(offsets, [unit.start() for unit in source_units], side="right")
    spans = _spans_of(source_units, target_units, span_of, len(marks) + 1, links)
    places: list[int] = []
    for number, mark in enumerate(marks):
        following = bisect.bisect_right(spans, number)
        if mark.leans_right and following < len(target_units):
            place = target_units[following].start()
        else:
            place = target_units[following - 1].end() if following else 0
        places.append(max([place, *places[-1:]]))
    starts = [unit.start() for unit in target_units]
    for unit in source_units:
        own = range(bisect.bisect_left(offsets, unit.start()), bisect.bisect(offsets, unit.end()))
        if not (inner := [n for n in own if unit.start() < offsets[n] < unit.end()]):
            continue
        near = bisect.bisect(starts, places[inner[0]])
        around = target_units[max(0, near - _MARGIN) : near + _MARGIN]
        moved = _places_in_a_word(unit, {n: marks[n] for n in own}, places[inner[0]], around)
        for number, place in moved.items():
            _move(places, number, place)
    return places


def _spans_of(
    source: Sequence[re.Match[str]],
    target: Sequence[re.Match[str]],
    span_of: NDArray[np.intp],
    count: int,
    links: Links | None,
) -> list[int]:
    """Which of the `count` spans each unit of the target goes to. `span_of` has the source's."""
    length = max(len(source), len(target))
    parts = 1 if links or length <= _PART + 2 * _MARGIN else -(-length // _PART)
    spans: list[int] = []
    for part in range(parts):
        start = max(0, part / parts - _MARGIN / length)
        end = (part + 1) / parts + _MARGIN / length
        ours, theirs = (slice(int(start * len(s)), int(end * len(s)) + 1) for s in (source, target))
        first = span_of[ours][0] if part else 0
        last = span_of[ours][-1] if part < parts - 1 else count - 1
        gains = np.zeros((last + 1 - first, len(target[theirs])))
        np.add.at(gains, span_of[ours] - first, affinities(source[ours], target[theirs], links).T)
        has_words = np.bincount(span_of[ours] - first, minlength=len(gains)) > 0
        path = _best_monotone(gains.T, has_words)
        own = path[len(spans) - theirs.start : (part + 1) * len(target) // parts - theirs.start]
        spans += (int(first) + span for span in own)
    return list(itertools.accumulate(spans, max))


def _move(places: list[int], number: int, place: int) -> None:
    """The marks that it passes go with it."""
    places[number] = place
    for step in (-1, 1):
        other = number + step
        while 0 <= other < len(places) and (places[other] - place) * step < 0:
            places[other] = place
            other += step


def _places_in_a_word(
    word: re.Match[str], marks: Mapping[int, Mark], near: int, target: Sequence[re.Match[str]]
) -> dict[int, int]:
    """By mark. `10<sup>3</sup>` must not become 103. Beside digits, letters may change: `1er`."""
    cuts = sorted({mark.offset for mark in marks.values()} - {word.start(), word.end()})
    edges = [word.start(), *cuts, word.end()]
    parts = [word.string[start:end] for start, end in itertools.pairwise(edges)]
    patterns = [list(map(re.escape, parts))]
    if any(map(str.isdigit, parts)):
        patterns.append([r"[^\W\d]+" if part.isalpha() else re.escape(part) for part in parts])
    is_ordinal = len(parts) == 2 and parts[0].isdecimal() and parts[1].isalpha()
    if is_ordinal:  # XIXe; or a date, which has no ending
        patterns += [["[XVI]+", "er?|re|ème|º"], [parts[0], ""]]
    own = {
        number: mark.offset
        for number, mark in marks.items()
        if mark.offset in edges
        and mark.offset != (word.end() if mark.leans_right else word.start())
    }
    for pattern in patterns:
        like = re.compile("".join(f"({part})" for part in pattern))
        if found := [m for unit in target if (m := like.fullmatch(unit.string, *unit.span()))]:
            match = min(found, key=lambda match: max(match.start() - near, near - match.end()))
            moved = dict(
                zip(edges, [*(start for start, _ in match.regs[1:]), match.end()], strict=True)
            )
            return {number: moved[offset] for number, offset in own.items()}
    # It is written as a word. Its ending's tags must not raise the words that follow.
    return {number: near for number in own if own[number] > word.start()} if is_ordinal else {}


def affinities(
    source: Sequence[re.Match[str]], target: Sequence[re.Match[str]], links: Links | None
) -> NDArray[np.floating]:
    """Attention is rough, so like spelling and like position also count."""
    source_stems, target_stems = (
        np.array([unit[0].lower()[:_STEM_LETTERS] for unit in side]) for side in (source, target)
    )
    source_at, target_at = ((np.arange(len(side)) + 0.5) / len(side) for side in (source, target))
    nearness = np.exp(-(((target_at[:, None] - source_at) / 0.2) ** 2)) + 1e-3
    alike = target_stems[:, None] == source_stems
    capitals = [
        [n for n, unit in enumerate(side) if n and unit[0][0].isupper()]
        for side in (target, source)
    ]
    if len(capitals[0]) == len(capitals[1]):  # Names and labels, which are what tags often mark.
        alike[capitals[0], capitals[1]] = True
    draw = np.where(alike.any(axis=0), _SPOKEN_FOR, 1.0)
    affinity = 0.5 * _shares(nearness * draw) + _shares(alike * nearness)
    if links and links.attention.size:
        rows, columns = _word_of(target, links.target_words), _word_of(source, links.source_words)
        is_word = [np.array([unit[0].isalnum() for unit in side]) for side in (target, source)]
        affinity += _shares(links.attention[rows][:, columns] * np.equal.outer(*is_word)) * draw
    return affinity


def _shares(matrix: NDArray[np.floating]) -> NDArray[np.floating]:
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-9)


def _word_of(units: Sequence[re.Match[str]], words: Sequence[str]) -> NDArray[np.intp]:
    ends = np.cumsum([len("".join(word.split())) for word in words])
    unit_ends = np.cumsum([len(unit[0]) for unit in units])
    return np.minimum(np.searchsorted(ends, unit_ends), len(words) - 1)


def _best_monotone(gains: NDArray[np.floating], has_words: NDArray[np.bool_]) -> list[int]:
    """For each row a column, never to the left of the last row's, with the highest sum."""
    cost_to = np.concatenate([[0], np.cumsum(_EMPTIED_SPAN * has_words)])
    columns = np.arange(gains.shape[1])
    totals, origins = gains[0] - cost_to[:-1], []
    for row in gains[1:]:
        # To go from one column to a later one costs what lies between them.
        leaving = totals + cost_to[1:]
        best = np.maximum.accumulate(leaving)
        is_record = np.concatenate([[True], best[1:] > best[:-1]])
        source = np.maximum.accumulate(columns * is_record)
        moved = np.concatenate([[-np.inf], best[:-1] - cost_to[1:-1]])
        origins.append(np.where(moved >= totals, source[columns - 1], columns))
        totals = np.maximum(moved, totals) + row
    path = [int(np.argmax(totals - (cost_to[-1] - cost_to[1:])))]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]
