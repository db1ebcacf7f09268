"""Finding what to translate in a paragraph: its sentences, less any words translated already."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nmt_keras_ol.formats.documents.pieces import (
    LINK,
    Code,
    Piece,
    Prose,
    Role,
    has_role,
    is_content,
    merged,
    partners,
    text_of,
)
from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.markup.segmentation import Cut, sentence_spans
from nmt_keras_ol.text.detection import is_plainly_in
from nmt_keras_ol.text.languages import same_language
from nmt_keras_ol.text.spans import Span

_READ_AS = {Role.WORD: "Name", Role.SPACE: " ", Role.BREAK: " "}


class Judge:
    """Cuts a paragraph in `language` into sentences, and checks the file's marks of language."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __call__(self, text: str) -> list[Span]:
        return sentence_spans(text, self._language)

    def believes(self, text: str, marked_language: str) -> bool:
        """Many files mark their text wrongly, and it is worse to leave text than to spoil it."""
        return is_plainly_in(text, marked_language, rather_than=self._language)


class Stretch(NamedTuple):
    """Consecutive pieces of a paragraph: a sentence, or what lies between two."""

    pieces: list[Piece]
    is_sentence: bool


def stretches(pieces: Sequence[Piece], cut: Cut) -> Iterator[Stretch]:
    """The sentences and what lies between them: together, all the pieces."""
    row = _with_lines_decided(merged(pieces))
    for is_cut, group in itertools.groupby(row, lambda piece: has_role(piece, Role.CUT)):
        if is_cut:
            yield Stretch(list(group), False)
            continue
        for part in _menu_items(list(group)):
            yield from _sentences(part, cut)


def reading(pieces: Sequence[Piece]) -> str:
    """The text as a reader meets it."""
    return "".join(p.text if isinstance(p, Prose) else _READ_AS.get(p.role, "") for p in pieces)


def _with_lines_decided(pieces: list[Piece]) -> list[Piece]:
    goes_on = False
    for place in reversed(range(len(pieces))):
        piece = pieces[place]
        if isinstance(piece, Code) and piece.role is Role.LINE:
            pieces[place] = replace(piece, role=Role.BREAK if goes_on else Role.CUT)
            goes_on = False
        elif is_content(piece):
            goes_on = isinstance(piece, Prose) and piece.text.lstrip()[0].islower()
    return pieces


def _menu_items(pieces: list[Piece]) -> list[list[Piece]]:
    """Links with no word between them make a menu, not a sentence."""
    partner, ends = partners(pieces), [0]
    for place, piece in enumerate(pieces):
        if place < ends[-1]:
            continue
        if isinstance(piece, Prose):
            if any(map(str.isalpha, piece.text)):
                return [pieces]
        elif piece.role is Role.OPEN and piece.name == LINK and place in partner:
            ends += [place, partner[place] + 1]
    if len(ends) < 5:
        return [pieces]
    return [pieces[start:end] for start, end in itertools.pairwise([*ends, len(pieces)])]


def _sentences(pieces: list[Piece], cut: Cut) -> Iterator[Stretch]:
    if not any(map(is_content, pieces)):
        yield Stretch(pieces, False)
        return
    spans = _joined_at_breaks(cut(reading(pieces)), pieces)
    pieces = list(_split_at(pieces, [edge for span in spans for edge in span]))
    offsets, partner, done = _offsets_of(pieces), partners(pieces), 0
    for span in spans:
        places = range(*(bisect.bisect_left(offsets, edge) for edge in span))
        content = [place for place in places if is_content(pieces[place])]
        if not content or not has_words(pieces[content[0] : content[-1] + 1]):
            continue
        start, end = _with_partners(pieces, partner, content[0], content[-1] + 1)
        yield Stretch(pieces[done:start], False)
        yield Stretch(pieces[start:end], True)
        done = end
    yield Stretch(pieces[done:], False)


def _offsets_of(pieces: Sequence[Piece]) -> list[int]:
    return list(itertools.accumulate((len(reading([piece])) for piece in pieces), initial=0))


def _joined_at_breaks(spans: Sequence[Span], pieces: Sequence[Piece]) -> list[Span]:
    """Subtitles put `...` on both sides of a cue's end, which looks like the end of a sentence."""
    placed = zip(_offsets_of(pieces), pieces, strict=False)
    breaks = {offset for offset, piece in placed if has_role(piece, Role.BREAK)}
    joined: list[Span] = []
    for start, end in spans:
        if joined and breaks.intersection(range(joined[-1][1], start)):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def has_words(pieces: Sequence[Piece]) -> bool:
    """A number or an address needs no translation."""
    return any(map(str.isalpha, blanked(text_of(pieces))))


def _split_at(pieces: Sequence[Piece], offsets: Sequence[int]) -> Iterator[Piece]:
    start = 0
    for piece in pieces:
        end = start + len(reading([piece]))
        if isinstance(piece, Prose):
            inside = offsets[bisect.bisect_right(offsets, start) : bisect.bisect_left(offsets, end)]
            for left, right in itertools.pairwise(sorted({start, *inside, end})):
                yield Prose(piece.text[left - start : right - start], piece.style, piece.language)
        else:
            yield piece
        start = end


def _with_partners(
    pieces: Sequence[Piece], partner: dict[int, int], start: int, end: int
) -> tuple[int, int]:
    """A sentence takes in a code just outside it whose partner is inside."""
    inside = range(start, end)
    for place in reversed(range(start)):
        if is_content(pieces[place]):
            break
        if partner.get(place, -1) in inside:
            start = place
    for place in range(end, len(pieces)):
        if is_content(pieces[place]):
            break
        if partner.get(place, -1) in inside:
            end = place + 1
    return start, end


def with_target_text_kept(pieces: Sequence[Piece], target: str, judge: Judge) -> list[Piece]:
    """What the file marks so, if the judge believes it, becomes codes that hold their text."""
    if not any(isinstance(p, Prose) and same_language(p.language, target) for p in pieces):
        return merged(list(map(_unmarked, pieces)))
    text = "".join(p.text if isinstance(p, Prose) else " " * len(reading([p])) for p in pieces)
    kept = [
        (start, end)
        for start, end in _marked_spans(pieces, target)
        if not (_parts_a_word(text, start) or _parts_a_word(text, end))
        and judge.believes(text[start:end], target)
    ]
    pieces = list(_split_at(pieces, [edge for span in kept for edge in span]))
    inside = {offset for span in kept for offset in range(*span)}
    placed = zip(_offsets_of(pieces), pieces, strict=False)
    return merged([_as_a_word(p) if offset in inside else _unmarked(p) for offset, p in placed])


def _marked_spans(pieces: Sequence[Piece], target: str) -> Iterator[Span]:
    """Without their outer spaces. Codes and spaces between two marked texts part nothing."""
    placed = zip(_offsets_of(pieces), pieces, strict=False)
    texts = [(offset, p) for offset, p in placed if isinstance(p, Prose) and p.text.strip()]
    for is_marked, group in itertools.groupby(
        texts, lambda t: same_language(t[1].language, target)
    ):
        row = list(group)
        if is_marked and any(letter.isalpha() for _, piece in row for letter in piece.text):
            (start, first), (end, last) = row[0], row[-1]
            spaces = len(first.text) - len(first.text.lstrip())
            yield start + spaces, end + len(last.text.rstrip())


def _parts_a_word(text: str, offset: int) -> bool:
    """Scripts with no capitals may have no spaces either."""
    neighbours = text[offset - 1 : offset + 1] if offset else ""
    return sum(letter.lower() != letter.upper() for letter in neighbours) == 2


def _as_a_word(piece: Piece) -> Piece:
    if isinstance(piece, Prose):
        return Code(Role.WORD, piece, shown=piece.text)
    return replace(piece, role=Role.WORD, shown=" ") if piece.role is Role.SPACE else piece


def _unmarked(piece: Piece) -> Piece:
    return Prose(piece.text, piece.style) if isinstance(piece, Prose) else piece
