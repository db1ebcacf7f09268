"""Which of the server's languages a text is in."""

import functools
from collections.abc import Iterable
from typing import Any

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from nmt_keras_ol.text.languages import language_code


def confidences(text: str, languages: Iterable[str]) -> dict[str, float]:
    """In percent, the likeliest first. A language that the detector lacks gets none."""
    everywhere = dict(_identifier().rank(text))
    ours = {code: everywhere.get(code, 0.0) for code in map(language_code, languages)}
    total = sum(ours.values()) or 1.0
    ranked = sorted(ours, key=ours.__getitem__, reverse=True)
    return {code: round(100 * ours[code] / total, 1) for code in ranked}


@functools.cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
