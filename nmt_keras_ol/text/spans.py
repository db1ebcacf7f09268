"""Stretches of a text, by their offsets: replacing them, and keeping them apart."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Span = tuple[int, int]  # Its first character, and the one after its last
Splice = tuple[int, int, str]  # A span, and the text that takes its place
_Item = TypeVar("_Item")


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """The spans must not overlap. Insertions at one place keep their order."""
    parts, position = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        parts += [text[position:start], new]
        position = end
    return "".join(parts) + text[position:]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def without_overlaps(ranked: Iterable[_Item], span_of: Callable[[_Item], Span]) -> list[_Item]:
    """Of two that overlap, the earlier in the ranking stays."""
    kept: list[_Item] = []
    for item in ranked:
        if not any(overlap(span_of(item), span_of(each)) for each in kept):
            kept.append(item)
    return kept


def offsets_within(spans: Iterable[Span]) -> set[int]:
    """Those at which a cut would part one of the spans."""
    return {offset for start, end in spans for offset in range(start + 1, end)}
