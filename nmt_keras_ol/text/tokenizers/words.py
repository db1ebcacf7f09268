"""Closed vocabularies: of Moses tokens, of text that is already tokenised, or of characters."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, PAD, UNK

_SPECIAL = ["<pad>", "<unk>", "<s>", "</s>"]
_SPACE = "<space>"


class Splitter(NamedTuple):
    split: Callable[[str], list[str]]
    join: Callable[[list[str]], str]


@functools.cache
def splitter(method: str, language: str) -> Splitter:
    """`method` is "moses", "characters" or "none"."""
    if method == "moses":
        from sacremoses import MosesDetokenizer, MosesTokenizer  # Slow, and seldom needed.

        code = base_language(language)
        return Splitter(
            functools.partial(
                MosesTokenizer(code).tokenize, escape=False, protected_patterns=[_SPECIAL[UNK]]
            ),
            functools.partial(MosesDetokenizer(code).detokenize, unescape=False),
        )
    if method == "characters":
        return Splitter(
            lambda text: [_SPACE if letter == " " else letter for letter in text],
            lambda tokens: "".join(" " if token == _SPACE else token for token in tokens),
        )
    return Splitter(str.split, " ".join)


class WordTokenizer:
    """A closed vocabulary. The tokens that it lacks share the unknown word's id."""

    def __init__(self, method: str, language: str, vocabulary: Sequence[str]) -> None:
        self.method = method
        self.serialized = json.dumps(list(vocabulary), ensure_ascii=False).encode()
        self._splitter = splitter(method, language)
        self._tokens = [*_SPECIAL, *vocabulary]
        # Text that spells a special token is an ordinary word.
        self._ids = {token: index for index, token in enumerate(vocabulary, len(_SPECIAL))}

    def __len__(self) -> int:
        return len(self._tokens)

    def encode(self, text: str) -> list[int]:
        return [self._ids.get(token, UNK) for token in self.split(text)]

    def decode(self, ids: Sequence[int], unknowns: Sequence[str] = ()) -> str:
        waiting = iter(unknowns)
        tokens = [next(waiting, _SPECIAL[UNK]) if i == UNK else self._tokens[i] for i in ids]
        return self._splitter.join([token for token in tokens if token])

    def split(self, text: str) -> list[str]:
        return self._splitter.split(text)

    def words(self, text: str) -> list[tuple[str, int]]:
        return [(token, 1) for token in self.split(text)]

    def spellings(self) -> list[str]:
        return list(self._tokens)

    def surfaces(self) -> list[bytes]:
        words = self._tokens[len(_SPECIAL) :]
        return [b""] * len(_SPECIAL) + [f" {word}".encode() for word in words]

    def unspeakable_ids(self) -> list[int]:
        return [PAD, BOS]
