"""Whether a translation leaves out part of its source."""

import math

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage
from nmt_keras_ol.adaptation.checks.vocabulary import LENGTHS


def omission_findings(source: Passage, target: Passage) -> list[Finding]:
    if source.language in LENGTHS and target.language in LENGTHS:
        expected = source.size * LENGTHS[target.language] / LENGTHS[source.language]
        if target.size < expected - 3 - 2.8 * math.sqrt(expected):
            return [Finding("omitted", "Much shorter than the source: look for what is left out")]
    return []
