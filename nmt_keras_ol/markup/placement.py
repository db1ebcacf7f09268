"""Putting a source's marks into the translation of its plain text, once each."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.markup.marks import is_positional
from nmt_keras_ol.markup.markup import AMPERSAND, AND, Mark, Markup

_UNIT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+(?:[.,]\d+)+|\w+|\S")
_AND = re.compile(rf"(?<= )(?:{'|'.join(AND.values())})(?= )", re.IGNORECASE)
_TAKES_NO_SPACE_AFTER = re.compile(r"(?:^|[\s(\[«“'’]|<\w[^<>]*(?<!/)>)$")
_STEM_LETTERS = 4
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


def _replace_stand_ins(
    marks: Sequence[Mark], translation: str, start: int
) -> tuple[list[_Edit], list[Mark]]:
    """A stand-in that the model has repeated is dropped."""
    edits, homeless = [], []
    waiting: dict[str, list[re.Match[str]]] = {"": []}
    for mark in marks:
        if mark.stand_in not in waiting:
            number = rf"(?<!\d){mark.stand_in}(?!\d)"
            pattern = re.compile(number if mark.stand_in.isdigit() else mark.stand_in)
            waiting[mark.stand_in] = list(pattern.finditer(translation, start))
        if found := waiting[mark.stand_in]:
            edits.append(_Edit(*found.pop(0).span(), mark))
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
    conjunctions = list(_AND.finditer(translation, start))
    for mark, place in zip(marks, _places(source, marks, translation, links()), strict=True):
        place = max(place, start)
        if mark.stand_in == AMPERSAND and conjunctions:  # The model has put it into words.
            word = min(conjunctions, key=lambda word: abs(word.start() - place))
            conjunctions.remove(word)
            edits.append(_Edit(*word.span(), mark))
        elif mark.is_a_space and translation[place : place + 1].isspace():
            edits.append(_Edit(place, place + 1, mark))
        else:
            spaced = (True, True) if mark.stand_in else mark.spaced
            edits.append(_Edit(place, place, mark, spaced))
    return edits


def _edited(translation: str, edits: Sequence[_Edit], result: str, position: int) -> str:
    """`result` stands for the translation up to `position`."""
    wants_space = False
    for edit in edits:
        result = _joined(result, translation[position : edit.start], wants_space)
        wants_space = wants_space and position >= edit.start
        position = max(position, edit.end)
        if edit.mark:
            is_tag = edit.mark.kind == "tag" and not edit.mark.stand_in
            result = _joined(result, edit.mark.text, (wants_space and not is_tag) or edit.spaced[0])
            wants_space = edit.spaced[1] or (wants_space and is_tag)
        elif result.endswith(" ") and translation[position : position + 1] in " .,":
            result = result[:-1]
    return _joined(result, translation[position:], wants_space)


def _joined(left: str, right: str, spaced: bool) -> str:
    is_open = _TAKES_NO_SPACE_AFTER.search(left[-200:])
    has_room = not right or right[0].isspace() or right[0] in ".,;:!?)]»”" or is_open
    return f"{left} {right}" if spaced and not has_room else left + right


def _places(source: str, marks: Sequence[Mark], target: str, links: Links | None) -> list[int]:
    """Offsets in `target`. The marks keep their order, so tags stay well nested."""
    source_units, target_units = (list(_UNIT.finditer(text)) for text in (source, target))
    if not (source_units and target_units):
        return [0 if mark.leans_right else len(target) for mark in marks]
    # The marks cut the source into spans, and each target unit goes to one span.
    starts = [unit.start() for unit in source_units]
    span_of = np.searchsorted([mark.offset for mark in marks], starts, side="right")
    members = span_of[:, None] == np.arange(len(marks) + 1)
    spans = _best_monotone(affinities(source_units, target_units, links) @ members, members.any(0))
    places: list[int] = []
    for number, mark in enumerate(marks):
        following = int(np.searchsorted(spans, number, side="right"))
        if mark.leans_right and following < len(target_units):
            place = target_units[following].start()
        else:
            place = target_units[following - 1].end() if following else 0
        places.append(max([place, *places[-1:]]))
    for unit in source_units:
        for number, place in _places_in_a_word(unit, marks, places, target_units).items():
            before, after = places[:number], places[number + 1 :]
            places = [*(min(p, place) for p in before), place, *(max(p, place) for p in after)]
    return places


def _places_in_a_word(
    word: re.Match[str], marks: Sequence[Mark], places: list[int], target: Sequence[re.Match[str]]
) -> dict[int, int]:
    """By mark. `10<sup>3</sup>` must not become 103. Beside digits, letters may change: `1er`."""
    cuts = sorted({mark.offset for mark in marks if word.start() < mark.offset < word.end()})
    if not cuts:
        return {}
    edges = [word.start(), *cuts, word.end()]
    parts = [word.string[start:end] for start, end in itertools.pairwise(edges)]
    patterns = [list(map(re.escape, parts))]
    if any(map(str.isdigit, parts)):
        patterns.append([r"[^\W\d]+" if part.isalpha() else re.escape(part) for part in parts])
    near = next(place for mark, place in zip(marks, places, strict=True) if mark.offset == cuts[0])
    for pattern in patterns:
        like = re.compile("".join(f"({part})" for part in pattern))
        if found := [m for unit in target if (m := like.fullmatch(unit.string, *unit.span()))]:
            match = min(found, key=lambda match: max(match.start() - near, near - match.end()))
            moved = dict(
                zip(edges, [*(start for start, _ in match.regs[1:]), match.end()], strict=True)
            )
            return {
                number: moved[mark.offset]
                for number, mark in enumerate(marks)
                if mark.offset in moved
                and mark.offset != (word.end() if mark.leans_right else word.start())
            }
    return {}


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
    skipped = np.maximum(cost_to[:-1] - cost_to[1:, None], 0)  # (from, to)
    moves = np.where(columns[:, None] <= columns, -skipped, -np.inf)
    totals, origins = gains[0] - cost_to[:-1], []
    for row in gains[1:]:
        options = totals[:, None] + moves
        origins.append(options.argmax(axis=0))
        totals = options.max(axis=0) + row
    path = [int(np.argmax(totals - (cost_to[-1] - cost_to[1:])))]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]
