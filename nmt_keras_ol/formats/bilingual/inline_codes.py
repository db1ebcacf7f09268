"""Finding a segment's codes in its translation, in time that is in proportion to its length."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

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
