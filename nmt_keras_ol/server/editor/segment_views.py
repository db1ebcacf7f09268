"""Segments as the page gets them, with their problems."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import regex

from nmt_keras_ol.adaptation.checks.marks import codes_of
from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.segments import Problem, Segment, SegmentState
from nmt_keras_ol.server.editor.stored_file import tidied
from nmt_keras_ol.server.engine.profile_check import ProfileCheck

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_CONSISTENCY = "consistency"
_GUESSES = {"untranslated", "omitted", "invented", "name"}  # From length or spelling
_Translations = dict[tuple[str, str], dict[str, list[int]]]  # Source and sense, text, segments


def whole_document(document: StoredDocument) -> dict[str, Any]:
    """Without the checks, which take longer."""
    segments = document.segments("1")
    return {
        "name": document.name,
        "takes_drafts": document.outline.takes_drafts,
        "notices": document.outline.notices,
        "revision": max(segment.revision for segment in segments),
        "segments": [_view(segment) for segment in segments if not segment.is_joined],
    }


def changes(document: StoredDocument, since: int) -> dict[str, Any]:
    segments = document.segments("revision > ?", since)
    return {
        "revision": max((segment.revision for segment in segments), default=since),
        "segments": list(map(_view, segments)),
        "checks": checks(document, segments),
    }


def checks(document: StoredDocument, segments: Sequence[Segment]) -> list[dict[str, Any]]:
    """Each with the revision that was checked."""
    problems = problems_of(document, segments)
    return [
        {
            "number": segment.number,
            "revision": segment.revision,
            "problems": [problem._asdict() for problem in problems[segment.number]],
        }
        for segment in segments
        if segment.number in problems
    ]


def word_count(source: str) -> int:
    """Tags are not words. In Chinese and Japanese each character counts."""
    words = _UNSPACED.sub(" x ", blanked(source)).split()
    return sum(any(map(str.isalnum, word)) for word in words)


def _view(segment: Segment) -> dict[str, Any]:
    confirmation = segment.confirmation
    return {
        "number": segment.number,
        "position": segment.position,
        "revision": segment.revision,
        "source": segment.source,
        "words": word_count(segment.source),
        "marks": codes_of(segment.source),
        "note": segment.in_file.note,
        "comments": segment.in_file.comments,
        "can_join": segment.joining_gap is not None,
        "is_joined": segment.is_joined,
        "state": segment.state,
        "text": segment.text,
        "typed": segment.typed,
        "given": segment.given,
        "suggestion": segment.suggestion,
        "frozen": segment.frozen,
        "confirmed_text": segment.confirmed_text,
        "confirmed": confirmation._asdict() if confirmation else None,
        "displaced": segment.displaced,
        "writer": segment.writer,
    }


def problems_of(document: StoredDocument, segments: Sequence[Segment]) -> dict[int, list[Problem]]:
    """By segment, the problems that the page shows. Each stops Enter, until it is accepted."""
    checked = [segment for segment in segments if _is_checked(segment)]
    if not checked:
        return {}
    translations, check = _confirmed_translations(document, checked), document.check()
    found = {}
    for segment in checked:
        problems = _problems(segment, translations, check)
        if problems := [problem for problem in problems if not _is_accepted(problem, segment)]:
            found[segment.number] = problems
    return found


def _is_checked(segment: Segment) -> bool:
    has_text = bool(segment.text) or segment.typed is not None
    return has_text and not (segment.is_locked or segment.is_joined)


def _is_accepted(problem: Problem, segment: Segment) -> bool:
    """Only a term or another segment can bring the same text a new problem.

    For the other kinds the message does not count, as a later release may word it otherwise.
    """
    if problem.kind in ("term", _CONSISTENCY):
        return problem in segment.accepted
    return any(problem.kind == accepted.kind for accepted in segment.accepted)


def _problems(segment: Segment, translations: _Translations, check: ProfileCheck) -> list[Problem]:
    source, target, plural = segment.source, tidied(segment.text), segment.in_file.plural
    if not target:
        return [Problem("empty", "The translation is empty")]
    found, offered = check.findings(source, target, plural), tidied(segment.offered_text)
    # A person may shorten or keep words on purpose. A guess stands only if it was left unmended.
    if target != offered and any(each.kind in _GUESSES for each in found):
        inherited = {each.kind for each in check.findings(source, offered, plural) if offered}
        found = [each for each in found if each.kind not in _GUESSES - inherited]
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
