"""Working through a long text a part at a time."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

CHUNK_LINES = 512
_Item = TypeVar("_Item")


def chunks(items: Iterable[_Item], size: int = CHUNK_LINES) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk


def groups_of_similar_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices, shortest first. A padded group has at most `tokens`, unless it has one item."""
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[index] > tokens:
            yield group
            group = []
        group.append(index)
    if group:
        yield group
