"""Changing parts of a text file, so that everything else stays as it is."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

Part = str | range  # New text, or a span of the old


class _Edit(NamedTuple):
    start: int
    minus_end: int  # Of two edits with one start, the one that holds the other comes first.
    parts: Sequence[Part]


class Edits:
    """Replacements in a text. A span that one keeps, such as a picture's tag, may have its own."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._edits: list[_Edit] = []

    def replace(self, span: range, parts: Sequence[Part]) -> None:
        bisect.insort(self._edits, _Edit(span.start, -span.stop, parts), key=_order)

    def old(self, span: range) -> str:
        return self.text[span.start : span.stop]

    def result(self) -> str:
        return self._edited(range(len(self.text)))

    def _edited(self, span: range) -> str:
        texts, position = [], span.start
        first = bisect.bisect_left(self._edits, (span.start, -span.stop), key=_order)
        for number in range(first, len(self._edits)):
            start, minus_end, parts = self._edits[number]
            if start >= span.stop:
                break
            if start >= position and -minus_end <= span.stop:
                texts.append(self.text[position:start])
                texts += (part if isinstance(part, str) else self._edited(part) for part in parts)
                position = -minus_end
        return "".join(texts) + self.text[position : span.stop]


def _order(edit: _Edit) -> tuple[int, int]:
    return edit.start, edit.minus_end
