"""Which language a text is in."""

import functools
import re
from typing import Any

from nmt_keras_ol.text.dictionary import stop_words
from nmt_keras_ol.text.languages import base_language

_WORD = re.compile(r"[^\W\d_]{2,}")
_LEAST_ODDS = 10  # At 4, one English word in 200 passes for French.
_MOST_STOP_WORDS = 1  # The lists have words, such as "page", that other languages share.


def probabilities(text: str) -> dict[str, float]:
    """Of each language that the detector knows, by its code."""
    return dict(_identifier().rank(text))


def is_plainly_in(text: str, language: str, rather_than: str) -> bool:
    """False in any doubt: if the text is too short to tell, or has a phrase of the other."""
    ours, other = base_language(language), base_language(rather_than)
    others_words = set(_WORD.findall(text.lower())) & stop_words(other) - stop_words(ours)
    if len(others_words) > _MOST_STOP_WORDS:
        return False
    found = probabilities(text)
    return ours in found and other in found and found[ours] > _LEAST_ODDS * found[other]


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
