"""What every tokenizer offers, the ids that all of them share, and batches of ids."""

import itertools
import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

PAD, UNK, BOS, EOS = range(4)
# TensorFlow keeps a CPU kernel, with its buffers, for every shape that it meets. Long runs round
# their shapes up to a multiple of this, so that their memory stays flat.
SHAPE_STEP = 8
_BYTE_PIECE = re.compile(r"<0x[0-9A-F]{2}>")


class Tokenizer(Protocol):
    """Turns one language's text into ids, and ids into text."""

    method: str  # Its TOKENIZATION_METHOD

    @property
    def serialized(self) -> bytes: ...

    def __len__(self) -> int: ...

    def encode(self, text: str) -> list[int]: ...

    def decode(self, ids: Sequence[int], unknowns: Sequence[str] = ()) -> str:
        """The text of `ids`. Each unknown word is written as the next of `unknowns`."""

    def split(self, text: str) -> list[str]:
        """The token behind each id of `encode`, even where that id is the unknown word's."""

    def words(self, text: str) -> list[tuple[str, int]]:
        """The units that an alignment links, each with its number of ids."""

    def spellings(self) -> list[str]:
        """For each id, the word that pretrained vectors would list it under."""

    def surfaces(self) -> list[bytes]:
        """For each id, the UTF-8 that it adds to a text, with the space before a word."""

    def unspeakable_ids(self) -> list[int]:
        """What search must not emit."""


def pad(rows: Sequence[Sequence[int] | NDArray[np.int32]], multiple: int = 1) -> NDArray[np.int32]:
    """Stack rows of ids as `(batch, longest)`, padded on the right to a `multiple` of columns."""
    longest = max(map(len, rows), default=0)
    padded = np.full((len(rows), longest + -longest % multiple), PAD, np.int32)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def shift_right(labels: NDArray[np.int32]) -> NDArray[np.int32]:
    """The decoder's input (`state_below`) for padded target ids: each step sees the last label."""
    previous = np.roll(labels, 1, axis=1)
    previous[:, :1] = BOS
    return np.where(labels == PAD, PAD, previous).astype(np.int32)


def token_spans(tokenizer: Tokenizer, text: str) -> list[tuple[int, int]]:
    """The characters of each token. Within a word that the tokenizer changes, they are a guess."""
    pieces, spans, position = iter(tokenizer.split(text)), [], 0
    for word, count in tokenizer.words(text):
        start = text.find(word, position)
        if start < 0:
            start, word = position, text[position : position + 1]
        position = start + len(word)
        sizes = [_bytes_of(piece) for piece in itertools.islice(pieces, count)]
        # The character of each byte, and the word's end.
        places = [start + n for n, letter in enumerate(word) for _ in _utf8(letter)] + [position]
        scale = (len(places) - 1) / max(sum(sizes), 1)
        edges = [places[round(done * scale)] for done in itertools.accumulate(sizes, initial=0)]
        spans += [(a, max(b, a + 1)) for a, b in itertools.pairwise(edges)]
    return spans


def _bytes_of(piece: str) -> int:
    return 1 if _BYTE_PIECE.fullmatch(piece) else len(_utf8(piece.replace("\u2581", "")))


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")
