"""What a language's script asks of a document's layout."""

import regex

from nmt_keras_ol.text.languages import likely_script

EAST_ASIAN_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_RIGHT_TO_LEFT = {"arab", "aran", "hebr", "syrc", "thaa", "nkoo", "adlm", "rohg"}
_EAST_ASIAN = {"hans", "hant", "hani", "jpan", "kore", "hang"}
_SHAPED = {"deva", "beng", "guru", "gujr", "orya", "taml", "telu", "knda", "mlym", "sinh"}
_SHAPED |= {"thai", "laoo", "khmr", "mymr", "tibt"}


def is_right_to_left(language: str) -> bool:
    return likely_script(language) in _RIGHT_TO_LEFT


def is_east_asian(language: str) -> bool:
    return likely_script(language) in _EAST_ASIAN


def is_complex(language: str) -> bool:
    """Office's word for a script whose letters change their shape or their order."""
    return likely_script(language) in _RIGHT_TO_LEFT | _SHAPED
