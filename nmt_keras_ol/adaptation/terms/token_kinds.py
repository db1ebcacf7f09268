"""The tokens that can make a sentence agree with a term: function words and endings."""

import re

import numpy as np

from nmt_keras_ol.adaptation.terms.evidence import are_forms
from nmt_keras_ol.adaptation.terms.words import key_of, stop_words
from nmt_keras_ol.text.tokenizers.token_spans import token_spans
from nmt_keras_ol.text.tokenizers.tokenizer import Tokenizer

# No token is SAME_STEM by itself. It is if it begins as the draft's token does.
OTHER, SMALL_WORD, ENDING, ELISION, SAME_STEM = range(5)
_STEM_BYTES = 4
_LONGEST_SMALL_WORD = 6


class TokenKinds:
    """The kind and the stem of each token."""

    def __init__(self, tokenizer: Tokenizer, language: str) -> None:
        self.tokenizer, self.language = tokenizer, language
        self.surfaces = tokenizer.surfaces()
        texts = (surface.decode(errors="replace") for surface in self.surfaces)
        self.kinds = np.array([self._kind(text) for text in texts], np.int32)
        numbers: dict[bytes, int] = {}
        stems = (numbers.setdefault(s[:_STEM_BYTES], len(numbers)) for s in self.surfaces)
        self.stems = np.fromiter(stems, np.int32)

    def is_small_word(self, key: str) -> bool:
        if not stop_words(self.language):
            return len(key) <= 3
        return key == "'" or (len(key) <= _LONGEST_SMALL_WORD and key in stop_words(self.language))

    def spellings(self, term: str) -> dict[bool, list[int]]:
        """Its tokens with a space before it (True) and without, where they spell just that."""
        found = {}
        for spaced, ids in (True, self.tokenizer.encode(term)), (False, self._after_a_sign(term)):
            if b"".join(self.surfaces[i] for i in ids) == f"{' ' * spaced}{term}".encode():
                found[spaced] = ids
        return found

    def only_agrees(self, draft: str, found: str) -> bool:
        """Whether they differ in nothing but function words and endings."""
        old, new = ([k for k in key_of(t) if not self.is_small_word(k)] for t in (draft, found))
        is_tidy = found.count("  ") <= draft.count("  ")
        return is_tidy and len(old) == len(new) and all(map(are_forms, old, new))

    def _after_a_sign(self, term: str) -> list[int]:
        text = f"a'{term}"
        pairs = zip(self.tokenizer.encode(text), token_spans(self.tokenizer, text), strict=True)
        return [token for token, (start, _) in pairs if start >= 2]

    def _kind(self, text: str) -> int:
        if re.fullmatch(r" ?[^\W\d]{0,5}['’]", text):
            return ELISION
        if re.fullmatch(r"[^\W\d]{1,3}", text):
            return ENDING
        word = text[1:].lower()
        is_small = not word or (word.isalpha() and (len(word) <= 2 or self.is_small_word(word)))
        return SMALL_WORD if text[:1] == " " and is_small else OTHER
