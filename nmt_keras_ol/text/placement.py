"""Putting a source's marks into the translation of its plain text, once each."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.text.markup import Mark, Markup

_UNIT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+|\S")
_STEM_LETTERS = 4
_SPOKEN_FOR = 0.4  # How much a source word still draws others, once its like is in the target.
_EMPTIED_SPAN = 1.0  # The cost of leaving no word between two marks that had some.


class Links(NamedTuple):
    """Words as a tokenizer cuts them, and attention `(target words, source words)`."""

    source_words: Sequence[str]
    target_words: Sequence[str]
    attention: NDArray[np.floating]


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def restore(
    markup: Markup, translation: str, links: Callable[[], Links | None], typed: str = ""
) -> str:
    """`translation` starts with the plain form of `typed`, which stays as it is."""
    start, marks = len(markup.hide(typed)), markup.missing_from(typed)
    edits, homeless = _replace_stand_ins(marks, translation, start)
    if homeless:
        places = _places(markup.plain, homeless, translation, links())
        for mark, place in zip(homeless, places, strict=True):
            place = max(place, start)
            text = mark.text
            if mark.stand_in:
                before, after = translation[:place][-1:], translation[place : place + 1]
                text = " " * before.isalnum() + text + " " * after.isalnum()
            edits.append(_Edit(place, place, text))
    # Marks that a program fills by position take their places in the source's order.
    positional = [mark.text for mark in marks if mark.is_positional]
    in_order, result = iter(positional), typed
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        mark_text = edit.text.strip()
        text = (
            edit.text.replace(mark_text, next(in_order)) if mark_text in positional else edit.text
        )
        result, start = result + translation[start : edit.start] + text, max(start, edit.end)
    return result + translation[start:]


def _replace_stand_ins(
    marks: Sequence[Mark], translation: str, start: int
) -> tuple[list[_Edit], list[Mark]]:
    edits, homeless = [], []
    for mark in marks:
        pattern = re.compile(rf"(?<!\d){mark.stand_in}(?!\d)")
        found = list(pattern.finditer(translation, start)) if mark.stand_in else []
        edits += [_Edit(*match.span(), "" if n else mark.text) for n, match in enumerate(found)]
        if not found:
            homeless.append(mark)
    return edits, homeless


def _places(source: str, marks: Sequence[Mark], target: str, links: Links | None) -> list[int]:
    """Offsets in `target`. The marks keep their order, so tags stay well nested."""
    source_units, target_units = (list(_UNIT.finditer(text)) for text in (source, target))
    if not (source_units and target_units):
        return [0 if mark.leans_right else len(target) for mark in marks]
    # The marks cut the source into spans, and each target unit goes to one span.
    starts = [unit.start() for unit in source_units]
    span_of = np.searchsorted([mark.offset for mark in marks], starts, side="right")
    members = span_of[:, None] == np.arange(len(marks) + 1)
    spans = _best_monotone(_affinity(source_units, target_units, links) @ members, members.any(0))
    places: list[int] = []
    for number, mark in enumerate(marks):
        following = int(np.searchsorted(spans, number, side="right"))
        if mark.leans_right and following < len(target_units):
            place = target_units[following].start()
        else:
            place = target_units[following - 1].end() if following else 0
        places.append(max([place, *places[-1:]]))
    return places


def _affinity(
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
