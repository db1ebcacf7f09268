"""Working through a long text a part at a time."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TypeVar

CHUNK_LINES = 512
_Item = TypeVar("_Item")


def chunks(items: Iterable[_Item], size: int = CHUNK_LINES) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk
