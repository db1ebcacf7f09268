"""The tokenizers of a public model, whose vocabulary lacks some characters and changes others.

A source is read as the model was trained to read it, and `carrying` makes good what that
loses. A target is spelt exactly, with pieces that were added to the vocabulary for the purpose.
"""

import base64
import functools
import json
import re
from collections.abc import Iterator, Sequence

import sentencepiece

from nmt_keras_ol.text.tokenizers.tokenizer import EOS, UNK

WORD_START = "\u2581"
BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]
UNKNOWN = "\ufffc"  # Stands in a text for what the model reads or writes as UNK.
_BYTES = {piece: bytes([byte]) for byte, piece in enumerate(BYTE_PIECES)}
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f]")
_WORD = re.compile(r" *[^ ]+| +")
_FORMAT = 1


class PretrainedTokenizer:
    """Normalises and cuts as the model's own tokenizer does. What it lacks is UNK.

    Args:
        model: The SentencePiece model, which only cuts.
        pieces: The piece of each id. It is empty for an id that is no text, such as a sentinel.
    """

    method = "pretrained"
    is_lossless = False

    def __init__(self, model: bytes, pieces: Sequence[str]) -> None:
        self._model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._pieces = list(pieces)
        self._ids = {piece: token for token, piece in enumerate(pieces) if piece}
        self._surfaces = [
            _BYTES.get(piece) or piece.replace(WORD_START, " ").encode() for piece in pieces
        ]

    @functools.cached_property
    def serialized(self) -> bytes:
        content = {
            "format_version": _FORMAT,
            "lossless": self.is_lossless,
            "sentencepiece": base64.b64encode(self._model).decode(),
            "pieces": self._pieces,
        }
        return json.dumps(content).encode()

    def __len__(self) -> int:
        return len(self._pieces)

    def encode(self, text: str) -> list[int]:
        return [self._ids.get(piece, UNK) for piece in self.split(text)]

    def decode(self, ids: Sequence[int], unknowns: Sequence[str] = ()) -> str:
        waiting = iter(unknowns)
        parts = (next(waiting, "").encode() if i == UNK else self._surfaces[i] for i in ids)
        return b"".join(parts).decode(errors="ignore").removeprefix(" ")

    def split(self, text: str) -> list[str]:
        return [piece for word in _words(text) for piece in self._cut(word)]

    def words(self, text: str) -> list[tuple[str, int]]:
        counts = ((word.strip(" "), len(self._cut(word))) for word in _words(text))
        return [(word, count) for word, count in counts if count]

    def spellings(self) -> list[str]:
        return [p[1:] if p.startswith(WORD_START) else f"@@{p}" for p in self._pieces]

    def surfaces(self) -> list[bytes]:
        return list(self._surfaces)

    def unspeakable_ids(self) -> list[int]:
        """The ids that are no text, and control characters such as line breaks."""
        return [
            token
            for token, surface in enumerate(self._surfaces)
            if token != EOS and (not surface or _CONTROL.search(surface))
        ]

    def reading(self, character: str) -> str:
        """What the model takes a character for: "..." for "…", or UNKNOWN."""
        if character in self._ids and character != WORD_START:
            return character
        # Between letters, since a space at either end would be dropped.
        normalized = self._processor.normalize(f"a{character}a").removeprefix(WORD_START)[1:-1]
        known = (each if each in self._ids else UNKNOWN for each in normalized)
        return "".join(known).replace(WORD_START, " ")

    def _cut(self, word: str) -> list[str]:
        return list(self._processor.encode(word, out_type=str))


class LosslessTokenizer(PretrainedTokenizer):
    """A public model's tokenizer that loses no character: each is an added piece, or bytes.

    Its `model` must leave text as it is, and its `pieces` must hold BYTE_PIECES.
    """

    is_lossless = True

    def _cut(self, word: str) -> list[str]:
        pieces = []
        for part in re.split(f"({WORD_START})", word):
            if part == WORD_START:  # SentencePiece would take it for a space.
                pieces += _as_bytes(part)
            else:
                pieces += [each for piece in super()._cut(part) for each in self._spelt(piece)]
        return pieces

    def _spelt(self, piece: str) -> Iterator[str]:
        if piece in self._ids:
            yield piece
            return
        for character in piece:
            if character in self._ids:
                yield character
            else:
                yield from _as_bytes(character.replace(WORD_START, " "))


def restore_pretrained(serialized: bytes) -> PretrainedTokenizer:
    content = json.loads(serialized)
    if content["format_version"] > _FORMAT:
        raise ValueError("its tokenizer has a newer format: upgrade nmt-keras-ol")
    kind = LosslessTokenizer if content["lossless"] else PretrainedTokenizer
    return kind(base64.b64decode(content["sentencepiece"]), content["pieces"])


def _words(text: str) -> list[str]:
    """Each with the spaces before it."""
    return _WORD.findall(f" {text}") if text else []


def _as_bytes(text: str) -> list[str]:
    return [BYTE_PIECES[byte] for byte in text.encode(errors="replace")]
