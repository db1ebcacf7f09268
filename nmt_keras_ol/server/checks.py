"""What is checked before a segment is confirmed, and before a file is downloaded."""

import json
from collections import defaultdict
from collections.abc import Sequence

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.server.documents import StoredDocument
from nmt_keras_ol.server.glossary import glossary_of
from nmt_keras_ol.server.segments import Problem, Segment, SegmentState, tidied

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
    found = findings(source, target, glossary.languages, glossary)
    return [*(Problem(*each) for each in found), *_consistency_problems(segment, translations)]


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
