"""A paragraph of any format, as a row of pieces: texts, and codes that are not translated."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

LINK = "a"  # The name of a style or code that leads somewhere
_LAYOUT = re.compile(r"(\t|[ \xa0]{4,}|\r?\n)")


@dataclass(frozen=True)
class Style:
    """Formatting that belongs to characters, so that it can be split, repeated or left out."""

    key: Hashable  # Styles with one key look alike.
    name: str = field(default="g", compare=False)  # The letter of its tag
    content: Any = field(default=None, compare=False)  # What the format needs to write it


class Prose(NamedTuple):
    """Text to translate, in one style."""

    text: str
    style: Style | None = None
    language: str = ""  # What the file says, which may be wrong


class Role(Enum):
    OPEN = auto()  # With its CLOSE it encloses text, as a link does.
    CLOSE = auto()
    WORD = auto()  # It is part of the sentence, as inline code or a page number is.
    MARK = auto()  # It has a place among the words, as a footnote or a bookmark has.
    LOOSE = auto()  # It must stay in the file, but its place does not matter.
    SPACE = auto()  # Within a sentence it is a plain space. Between sentences it stays.
    BREAK = auto()  # A sentence goes on after it.
    LINE = auto()  # A BREAK if a small letter follows, and otherwise a CUT
    CUT = auto()  # No sentence goes on after it.


@dataclass(frozen=True, eq=False)
class Code:
    """A piece that is not translated, such as a link's edge, a footnote or a tab."""

    role: Role
    content: Any  # What the format needs to write it
    name: str = "g"  # The letter of an OPEN's tag. Any code that holds a link has LINK.
    # An OPEN and its CLOSE have the same. A MARK with one may move, but not past another with it.
    key: Hashable = None
    shown: str = ""  # What a WORD says, for the translator
    is_sealed: bool = False  # No other code may move into this OPEN's pair, or out of it.


Piece = Prose | Code


class Paragraph(NamedTuple):
    pieces: list[Piece]
    write: Callable[[list[Piece]], None]  # Puts other pieces in its place.
    note: str = ""  # Where it stands, if not in the body
    is_locked: bool = False
    is_copy: bool = False  # The file holds it twice, and it is translated once.


def laid_out(text: str, style: Style | None = None, language: str = "") -> Iterator[Piece]:
    """For formats in which tabs, rows of spaces and line feeds show. Such a code holds its text."""
    for number, part in enumerate(_LAYOUT.split(text)):
        if number % 2:
            yield Code(Role.LINE if "\n" in part else Role.CUT, Prose(part, style, language))
        elif part:
            yield Prose(part, style, language)


def with_words_kept(pieces: Sequence[Piece], kept: re.Pattern[str]) -> list[Piece]:
    """What the pattern's one group matches is not translated. Such a code holds its text."""
    result: list[Piece] = []
    for piece in merged(pieces):
        if isinstance(piece, Code):
            result.append(piece)
            continue
        for number, part in enumerate(kept.split(piece.text)):
            text = Prose(part, piece.style)
            result.append(Code(Role.WORD, text, shown=part) if number % 2 else text)
    return result


def text_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces if isinstance(piece, Prose))


def has_role(piece: Piece, *roles: Role) -> bool:
    return isinstance(piece, Code) and piece.role in roles


def is_content(piece: Piece) -> bool:
    return bool(piece.text.strip()) if isinstance(piece, Prose) else piece.role is Role.WORD


def partners(pieces: Sequence[Piece]) -> dict[int, int]:
    """The place of each OPEN's CLOSE, and the other way round. Of pairs that cross, one counts."""
    found: dict[int, int] = {}
    opened: list[tuple[Hashable, int]] = []
    counts: dict[Hashable, int] = {}
    for place, piece in enumerate(pieces):
        if isinstance(piece, Prose):
            continue
        if piece.role is Role.OPEN:
            opened.append((piece.key, place))
            counts[piece.key] = counts.get(piece.key, 0) + 1
        while piece.role is Role.CLOSE and counts.get(piece.key):
            key, start = opened.pop()
            counts[key] -= 1
            if key == piece.key:
                found |= {start: place, place: start}
                break
    return found


def _are_alike(first: Prose, second: Prose) -> bool:
    return first.style == second.style and first.language == second.language


def merged(pieces: Sequence[Piece]) -> list[Piece]:
    """With neighbouring texts of one style and language as one."""
    result: list[Piece] = []
    for piece in pieces:
        last = result[-1] if result else None
        if isinstance(piece, Prose) and isinstance(last, Prose) and _are_alike(last, piece):
            result[-1] = Prose(last.text + piece.text, last.style, last.language)
        elif isinstance(piece, Code) or piece.text:
            result.append(piece)
    return result


def bare(pieces: Sequence[Piece]) -> list[Piece]:
    """They make the same tags, but keep no part of the parsed file in memory."""
    keys: dict[Hashable, int | None] = {None: None}
    return [
        Prose(piece.text, piece.style and replace(piece.style, content=None))
        if isinstance(piece, Prose)
        else replace(piece, content=None, key=keys.setdefault(piece.key, len(keys)))
        for piece in pieces
    ]
