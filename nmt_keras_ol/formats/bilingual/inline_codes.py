"""Finding a segment's codes in its translation, in time that is in proportion to its length."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from nmt_keras_ol.formats.bilingual.base import Misfit

Code = TypeVar("Code", bound=Hashable)


class UnusedCodes(Generic[Code]):
    """Codes that may each be taken once, in their order, by any of their `keys`."""

    def __init__(self, codes: Iterable[Code], keys: Callable[[Code], Iterable[Hashable]]) -> None:
        self._taken: set[Code] = set()
        self._queues: dict[Hashable, deque[Code]] = defaultdict(deque)
        for code in codes:
            for key in keys(code):
                self._queues[key].append(code)

    def first(self, key: Hashable) -> Code | None:
        queue = self._queues[key]
        while queue and queue[0] in self._taken:
            queue.popleft()
        return queue[0] if queue else None

    def take(self, *keys: Hashable) -> Code | None:
        """By the first of `keys` that has one."""
        for key in keys:
            if (code := self.first(key)) is not None:
                self._taken.add(code)
                return code
        return None


def cut_at(text: str, spellings: Collection[str]) -> Iterator[str]:
    """The `spellings` that `text` has, and what lies between them. The longest goes first."""
    # A pattern of them all would try each of them at each place.
    known = set(filter(None, spellings))
    lengths = sorted(set(map(len, known)), reverse=True)
    firsts = "|".join({re.escape(spelling[0]) for spelling in known}) or "(?!)"
    position = 0
    for start in (match.start() for match in re.finditer(firsts, text)):
        pieces = (text[start : start + length] for length in lengths if start >= position)
        if spelling := next((piece for piece in pieces if piece in known), None):
            yield from (text[position:start], spelling)
            position = start + len(spelling)
    yield text[position:]


def misfit_of_codes(
    codes: Sequence[str], ends: Mapping[str, str], spans: Mapping[str, str], translation: str
) -> Misfit | None:
    """Whether XML can hold a source's `codes` where its translation has them.

    Args:
        ends: By the tag that starts an element, the one that ends it.
        spans: By the empty element that ends a span, the one that starts it.
    """
    wanted, closers = Counter(codes), set(ends.values())
    found = [piece for piece in cut_at(translation, wanted) if piece in wanted]
    if repeated := Counter(found) - wanted:
        return Misfit(f"Repeated: {' '.join(repeated)}")
    unclosed: list[str] = []
    to_come = set(found)
    for code in found:
        to_come.discard(code)
        if spans.get(code) in to_come or (code in closers and unclosed[-1:] != [code]):
            return Misfit("A tag ends before it starts, or two pairs of tags cross")
        if code in closers:
            unclosed.pop()
        elif code in ends:
            unclosed.append(ends[code])
    return Misfit(f"Missing: {' '.join(reversed(unclosed))}") if unclosed else None
