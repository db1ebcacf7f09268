"""Whether a translation has its source's numbers, and no others."""

import re
import unicodedata

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.markup import numbers


def number_findings(source: str, target: str, languages: Languages) -> list[Finding]:
    faults = {
        "Missing number": _unmatched(source, target, languages[1]),
        "Number not in the source": _unmatched(target, source, languages[0]),
    }
    return [Finding("number", f"{name}: {', '.join(ns)}") for name, ns in faults.items() if ns]


def _unmatched(text: str, other: str, other_language: str) -> list[str]:
    """The numbers of `text` that `other` has neither in digits nor in words."""
    if not re.search(r"\d", text):
        return []
    values = {_value(figure.text) for figure in numbers.find(numbers.NUMBER, other)}
    figures = dict.fromkeys(figure.text for figure in numbers.find(numbers.NUMBER, text))
    return [
        figure
        for figure in figures
        if _value(figure) not in values
        and not numbers.find_spelt(_value(figure), other, other_language)
    ]


def _value(figure: str) -> str:
    """In any script's digits, and with no zeros before it, as a date may have."""
    digits = "".join(str(unicodedata.digit(each, each)) for each in figure)
    return re.sub(r"^0+(?=\d)", "", numbers.value(digits))
