"""Whether a translation has text that nothing in its source accounts for."""

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage
from nmt_keras_ol.adaptation.checks.vocabulary import are_known, length_ratio


def invention_findings(source: Passage, target: Passage) -> list[Finding]:
    if any(map(str.isalpha, source.text)) and not target.size:
        return [Finding("invented", "The translation has no words")]
    if are_known(source.language, target.language):
        expected = source.size * length_ratio(source.language, target.language)
        is_one_word = len(source.words) == 1 and source.words[0][1:].islower()
        is_a_phrase = is_one_word and len(target.words) > 3 and target.size > 3 * expected
        if is_a_phrase or target.size > expected + 15 + 5 * expected**0.5:
            return [Finding("invented", "Much longer than the source: look for added text")]
    return []
