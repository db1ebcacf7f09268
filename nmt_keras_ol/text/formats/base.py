"""What the formats have in common."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

Pair = tuple[str, str]
Languages = tuple[str, str]


class Entry(NamedTuple):
    """A segment of a document, with the translation that the file has for it, if any."""

    source: str
    target: str = ""


class Filling(NamedTuple):
    text: str
    reviewed: bool  # By a person. Otherwise the file marks it as needing review.


class Document(Protocol):
    """A file to translate, which can be written again in its own format."""

    entries: list[Entry]

    def filled(self, fillings: Mapping[int, Filling]) -> bytes:
        """The file, with these entries' targets set. It can be called once."""


def spaced_like(source: str, translation: str) -> str:
    """Programs join strings and segments by their outer spaces and line breaks."""
    before = source[: len(source) - len(source.lstrip())]
    return before + translation.strip() + source[len(source.rstrip()) :]
