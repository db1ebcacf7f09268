"""Carrying into a translation the source's characters that a public model cannot read.

The model reads "x < 5 m²" as "x ? 5 m2", where ? is its unknown token, and writes the like. Each
such reading in the translation becomes the source's character again. A symbol that the model has
left out goes where the text round it is most like that in the source.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from nmt_keras_ol.text.spans import Span, overlap, spliced
from nmt_keras_ol.text.tokenizers.pretrained import UNKNOWN

_CONTEXT = 12  # Characters that are compared on either side.
_BOUNDARY = re.compile(r"(?<!\w)|(?!\w)")
_UNIT_BEFORE, _UNIT_AFTER = re.compile(r"(\w+|\W?)$"), re.compile(r"\w+|\W?")
_UNKNOWNS = re.compile(f"{UNKNOWN}+")


class _MisreadPart(NamedTuple):
    """Adjacent characters that the model misreads. The context is as the model reads it."""

    text: str
    reading: str
    before: str
    after: str

    @property
    def is_symbol(self) -> bool:
        """Not a kind of space, nor part of a word, which goes when that word is translated."""
        touches_a_word = self.before[-1:].isalpha() or self.after[:1].isalpha()
        is_spelling = all(unicodedata.category(each)[0] in "LM" for each in self.text)
        return bool(self.reading.strip()) and not (is_spelling and touches_a_word)

    def likeness(self, translation: str, span: Span) -> float:
        """How many characters round `span` are as in the source. Like position breaks a tie."""
        before, after = f"\n{translation[: span[0]]}", f"{translation[span[1] :]}\n"
        shared = _shared(f"\n{self.before}"[::-1], before[::-1]) + _shared(f"{self.after}\n", after)
        place = len(self.before) / (len(self.before) + len(self.after) or 1)
        return shared - 4 * abs(place - span[0] / (len(translation) or 1))


def carry_over(source: str, translation: str, reading: Callable[[str], str], typed: int = 0) -> str:
    """`translation` with the characters of `source` that `reading` changes, and with no UNKNOWN.

    Its first `typed` characters stay as they are.
    """
    translation = _UNKNOWNS.sub(UNKNOWN, translation)
    read, parts = _misread_parts(source, reading)
    edits: dict[Span, str] = {}

    def settle(group: Sequence[_MisreadPart], spans: Iterable[Span]) -> None:
        free = [span for span in spans if not any(overlap(span, taken) for taken in edits)]
        for part, span in _pairs(group, free, translation):
            edits[span] = part.text
            parts.remove(part)

    for text in dict.fromkeys(part.text for part in parts):  # The memory may have written it.
        settle([part for part in parts if part.text == text], _spans(text, translation))
    for seen in sorted(dict.fromkeys(p.reading for p in parts if p.reading), key=len)[::-1]:
        group = [part for part in parts if part.reading == seen]
        if UNKNOWN in seen:
            settle(group, _spans(seen, translation, typed))
        else:
            for part in group:
                settle([part], _readings_of(part, read, translation, typed))
    written = Counter(translation) + Counter("".join(edits.values()))
    for start, end in edits:
        written -= Counter(translation[start:end])
    missing, last = Counter(source) - written, typed
    for part in parts:
        if any(missing[each] for each in part.text) and (
            place := _place(part, translation, edits, last)
        ):
            last, text = place
            edits[last, last] = edits.get((last, last), "") + text
    splices = ((*span, text.replace(UNKNOWN, "")) for span, text in edits.items())
    translation = spliced(translation, splices)
    rest = re.sub(f"(?<= ){UNKNOWN} |{UNKNOWN}", "", translation[typed:])
    return translation[:typed] + rest


def _misread_parts(source: str, reading: Callable[[str], str]) -> tuple[str, list[_MisreadPart]]:
    """The source as the model reads it, and the parts that it misreads."""
    read, found = "", list[tuple[str, int, int]]()
    for character in source:
        seen, start = reading(character), len(read)
        if seen == UNKNOWN and read.endswith(UNKNOWN) and found and found[-1][2] == start:
            text, start, end = found.pop()
            found.append((text + character, start, end))
            continue
        read += seen
        # A full-width comma is a comma, in the script of the source.
        if seen != character and unicodedata.east_asian_width(character) not in ("F", "H"):
            found.append((character, start, len(read)))
    return read, [_MisreadPart(text, read[a:b], read[:a], read[b:]) for text, a, b in found]


def _readings_of(part: _MisreadPart, read: str, translation: str, typed: int) -> list[Span]:
    """Where the translation has what the model took it for, and not ordinary text like that."""
    spans = _spans(part.reading, translation)
    before, after = _units_round(part.before, part.after)
    if not part.is_symbol:
        round_it = ((_units_round(translation[:a], translation[b:]), (a, b)) for a, b in spans)
        spans = [span for units, span in round_it if units == (before, after)]
    elif len(spans) == read.count(part.reading):
        spans = [spans[part.before.count(part.reading)]]
    elif read.count(part.reading) > 1 or part.reading.isalnum():
        spans = [
            (start, end)
            for start, end in spans
            if translation[:start][-1:].isalnum() == before.isalnum()
            and translation[end:][:1].isalnum() == after.isalnum()
        ]
    return [span for span in spans if span[0] >= typed]


def _pairs(
    parts: Sequence[_MisreadPart], spans: Sequence[Span], translation: str
) -> list[tuple[_MisreadPart, Span]]:
    """In order if they are as many, so that brackets stay right; otherwise the most alike."""
    if len(parts) == len(spans):
        return list(zip(parts, spans, strict=True))
    options = [(part, span) for part in parts for span in spans]
    chosen: dict[_MisreadPart, Span] = {}
    for part, span in sorted(options, key=lambda pair: -pair[0].likeness(translation, pair[1])):
        if part not in chosen and span not in chosen.values():
            chosen[part] = span
    return list(chosen.items())


def _place(
    part: _MisreadPart, translation: str, edits: Iterable[Span], earliest: int
) -> tuple[int, str] | None:
    """Where one goes that has no reading in the translation, and with which spaces."""
    if not part.reading.strip():
        return None
    if not part.is_symbol:  # Only if the rest of its word is there, as "g" is of "µg".
        before, after = (unit if unit.isalnum() else "" for unit in _units_round(*part[2:]))
        word = re.compile(rf"(?<!\w){before}(){after}(?!\w)").search(translation, earliest)
        return (word.start(1), part.text) if word else None
    places = [match.start() for match in _BOUNDARY.finditer(translation, earliest)]
    if part.before and part.after:  # Also inside a word, as in "x2" for "x^2".
        glued = _spans(part.before[-1] + part.after[0], translation, earliest)
        places += [start + 1 for start, _ in glued]
    places = [p for p in places if not any(start < p < end for start, end in edits)]
    place = max(places, key=lambda p: part.likeness(translation, (p, p)), default=len(translation))
    text = part.text
    if part.before.endswith(" ") and translation[:place][-1:].strip():
        text = f" {text}"
    if part.after.startswith(" ") and translation[place:][:1].strip():
        text = f"{text} "
    return place, text


def _units_round(before: str, after: str) -> tuple[str, str]:
    """The word, or the other character, that ends `before`, and the one that starts `after`."""
    return _UNIT_BEFORE.findall(before[-4 * _CONTEXT :])[0], _UNIT_AFTER.findall(after)[0]


def _spans(text: str, translation: str, start: int = 0) -> list[Span]:
    return [match.span() for match in re.compile(re.escape(text)).finditer(translation, start)]


def _shared(one: str, other: str) -> int:
    return Prefix.similarity(one[:_CONTEXT], other[:_CONTEXT])
