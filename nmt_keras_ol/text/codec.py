"""The codec, which turns text into a model's ids and back: two tokenizers and length limits."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nmt_keras_ol.text.tokenizers.pretrained import PretrainedTokenizer, restore_pretrained
from nmt_keras_ol.text.tokenizers.subwords import SubwordTokenizer
from nmt_keras_ol.text.tokenizers.tokenizer import EOS, Tokenizer
from nmt_keras_ol.text.tokenizers.words import WordTokenizer

_LINE_BREAKS = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def clean(text: str) -> str:
    """A segment as the model sees it: NFC, on one line, with no outer space."""
    return _LINE_BREAKS.sub(" ", unicodedata.normalize("NFC", text)).strip()


def restore_tokenizer(method: str, language: str, serialized: bytes) -> Tokenizer:
    if method == SubwordTokenizer.method:
        return SubwordTokenizer(serialized)
    if method == PretrainedTokenizer.method:
        return restore_pretrained(serialized)
    return WordTokenizer(method, language, json.loads(serialized))


@dataclass(frozen=True)
class Codec:
    """Turns segments into ids that end in EOS, and ids into segments. Limits exclude the EOS."""

    source_language: str
    target_language: str
    source_tokenizer: Tokenizer
    target_tokenizer: Tokenizer
    max_source_length: int
    max_target_length: int

    @property
    def languages(self) -> tuple[str, str]:
        return self.source_language, self.target_language

    def encode_source(self, text: str) -> list[int]:
        return [*self.source_tokenizer.encode(clean(text)), EOS]

    def encode_target(self, text: str) -> list[int]:
        return [*self.target_tokenizer.encode(clean(text)), EOS]

    def decode_target(self, ids: Sequence[int], unknowns: Sequence[str] = ()) -> str:
        return clean(self.target_tokenizer.decode(ids, unknowns))

    @property
    def source_reading(self) -> Callable[[str], str] | None:
        """What the model takes each character for, if `carrying` has any to make good."""
        tokenizer = self.source_tokenizer
        return tokenizer.reading if isinstance(tokenizer, PretrainedTokenizer) else None

    def has_the_ids_of(self, other: "Codec") -> bool:
        return all(
            (mine.method, mine.serialized) == (theirs.method, theirs.serialized)
            for mine, theirs in (
                (self.source_tokenizer, other.source_tokenizer),
                (self.target_tokenizer, other.target_tokenizer),
            )
        )

    def source_fits(self, ids: Sequence[int]) -> bool:
        return len(ids) - 1 <= self.max_source_length

    def target_fits(self, ids: Sequence[int]) -> bool:
        return len(ids) - 1 <= self.max_target_length
