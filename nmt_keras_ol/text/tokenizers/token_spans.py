"""Where a tokenizer's tokens stand in a text."""

import itertools
import re

from nmt_keras_ol.text.tokenizers.tokenizer import Tokenizer

_BYTE_PIECE = re.compile(r"<0x[0-9A-F]{2}>")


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
