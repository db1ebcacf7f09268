"""What is checked before a segment is confirmed, and before a file is downloaded."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.markup import numbers
from nmt_keras_ol.server.documents import StoredDocument
from nmt_keras_ol.server.mark_checks import mark_problems
from nmt_keras_ol.server.segments import Problem, Segment, SegmentState, tidied
from nmt_keras_ol.server.term_checks import glossary_of, term_problems

_CONSISTENCY = "consistency"
_Translations = dict[tuple[str, str], dict[str, list[int]]]  # Source and sense, text, segments


def problems_of(document: StoredDocument, segments: Sequence[Segment]) -> dict[int, list[Problem]]:
    """By segment, those that have not been accepted."""
    checked = [segment for segment in segments if _is_checked(segment)]
    if not checked:
        return {}
    translations, glossary = _confirmed_translations(document, checked), glossary_of(document)
    found = {}
    for segment in checked:
        problems = _problems(segment, translations, glossary)
        if problems := [problem for problem in problems if problem not in segment.accepted]:
            found[segment.number] = problems
    return found


def _is_checked(segment: Segment) -> bool:
    has_text = bool(segment.text) or segment.typed is not None
    return has_text and not (segment.is_locked or segment.is_joined)


def _problems(segment: Segment, translations: _Translations, glossary: TermFinder) -> list[Problem]:
    source, target = segment.source, tidied(segment.text)
    if not target:
        return [Problem("empty", "The translation is empty")]
    return [
        *mark_problems(source, target),
        *_number_problems(source, target, glossary.languages),
        *term_problems(source, target, glossary),
        *_consistency_problems(segment, translations),
    ]


def _number_problems(source: str, target: str, languages: Languages) -> list[Problem]:
    faults = {
        "Missing number": _unmatched(source, target, languages[1]),
        "Number not in the source": _unmatched(target, source, languages[0]),
    }
    return [Problem("numbers", f"{name}: {', '.join(ns)}") for name, ns in faults.items() if ns]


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


def _consistency_problems(segment: Segment, translations: _Translations) -> list[Problem]:
    for text, places in translations.get((segment.source, segment.in_file.sense), {}).items():
        if text != tidied(segment.text) and places != [segment.number]:
            return [Problem(_CONSISTENCY, f"The same source is confirmed elsewhere as “{text}”")]
    return []


def _confirmed_translations(document: StoredDocument, segments: Sequence[Segment]) -> _Translations:
    """One that is meant to differ has been accepted, and the others need not follow it."""
    which = "NOT is_joined AND segments.source IN (SELECT value FROM json_each(?))"
    sources = json.dumps([segment.source for segment in segments], ensure_ascii=False)
    found: _Translations = defaultdict(lambda: defaultdict(list))
    for other in document.segments(which, sources):
        is_meant = any(problem.kind == _CONSISTENCY for problem in other.accepted)
        if other.state is SegmentState.CONFIRMED and not is_meant:
            found[other.source, other.in_file.sense][tidied(other.text)].append(other.number)
    return found
