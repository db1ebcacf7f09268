"""Which of the server's languages a text is in."""

from collections.abc import Iterable

from nmt_keras_ol.text.detection import probabilities
from nmt_keras_ol.text.languages import language_code


def confidences(text: str, languages: Iterable[str]) -> dict[str, float]:
    """In percent, the likeliest first. A language that the detector lacks gets none."""
    everywhere = probabilities(text)
    ours = {code: everywhere.get(code, 0.0) for code in map(language_code, languages)}
    total = sum(ours.values()) or 1.0
    ranked = sorted(ours, key=ours.__getitem__, reverse=True)
    return {code: round(100 * ours[code] / total, 1) for code in ranked}
