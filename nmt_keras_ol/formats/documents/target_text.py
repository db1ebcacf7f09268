"""The words of a sentence that are in the target language already, and so are not translated."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nmt_keras_ol.formats.documents.cutting import offsets_of, reading, split_at
from nmt_keras_ol.formats.documents.judge import Judge
from nmt_keras_ol.formats.documents.pieces import Code, Piece, Role, Text, merged
from nmt_keras_ol.markup.segmentation import Span
from nmt_keras_ol.text.languages import same_language


def with_target_text_kept(pieces: Sequence[Piece], target: str, judge: Judge) -> list[Piece]:
    """What the file marks so, if the judge believes it, becomes codes that hold their text."""
    if not any(isinstance(p, Text) and same_language(p.language, target) for p in pieces):
        return merged(list(map(_unmarked, pieces)))
    text = "".join(p.text if isinstance(p, Text) else " " * len(reading([p])) for p in pieces)
    kept = [
        (start, end)
        for start, end in _marked_spans(pieces, target)
        if not (_parts_a_word(text, start) or _parts_a_word(text, end))
        and judge.believes(text[start:end], target)
    ]
    pieces = list(split_at(pieces, [edge for span in kept for edge in span]))
    inside = {offset for span in kept for offset in range(*span)}
    placed = zip(offsets_of(pieces), pieces, strict=False)
    return merged([_as_a_word(p) if offset in inside else _unmarked(p) for offset, p in placed])


def _marked_spans(pieces: Sequence[Piece], target: str) -> Iterator[Span]:
    """Without their outer spaces. Codes and spaces between two marked texts part nothing."""
    placed = zip(offsets_of(pieces), pieces, strict=False)
    texts = [(offset, p) for offset, p in placed if isinstance(p, Text) and p.text.strip()]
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
    if isinstance(piece, Text):
        return Code(Role.WORD, piece, shown=piece.text)
    return replace(piece, role=Role.WORD, shown=" ") if piece.role is Role.SPACE else piece


def _unmarked(piece: Piece) -> Piece:
    return Text(piece.text, piece.style) if isinstance(piece, Text) else piece
