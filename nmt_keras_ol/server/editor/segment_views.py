"""Segments as the page gets them, with their problems."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import regex

from nmt_keras_ol.adaptation.checks.marks import codes_of
from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.problems import problems_of
from nmt_keras_ol.server.editor.segments import Problem, Segment

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_Check = Callable[[StoredDocument, Sequence[Segment]], dict[int, list[Problem]]]


def whole_document(document: StoredDocument) -> dict[str, Any]:
    """Without the checks, which take longer."""
    document.knowledge()  # It may find that the model has changed, which outdates suggestions.
    segments = document.segments("1")
    return _learning(document) | {
        "name": document.name,
        "takes_drafts": document.outline.takes_drafts,
        "takes_line_breaks": document.outline.takes_line_breaks,
        "notices": document.outline.notices,
        "revises": document.revises,
        "revision": max(segment.revision for segment in segments),
        "segments": [_view(segment) for segment in segments if not segment.is_joined],
        "joined": [_view(segment) for segment in segments if segment.is_joined],
    }


def changes(document: StoredDocument, since: int) -> dict[str, Any]:
    segments = document.segments("revision > ?", since)
    # Read after them, so that no suggestion is newer than the version that the page is told.
    return _learning(document) | {
        "revision": max((segment.revision for segment in segments), default=since),
        "segments": list(map(_view, segments)),
        "checks": _checks(document, segments, problems_of),
    }


def checked(document: StoredDocument, check: _Check) -> dict[str, Any]:
    segments = document.segments()
    revision = max(segment.revision for segment in segments)
    return {"revision": revision, "checks": _checks(document, segments, check)}


def _checks(
    document: StoredDocument, segments: Sequence[Segment], check: _Check
) -> list[dict[str, Any]]:
    """Each with the revision that was checked."""
    problems = check(document, segments)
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


def _learning(document: StoredDocument) -> dict[str, int]:
    """When `knowledge` grows, suggestions are outdated. When `terms` differs, checks are."""
    terms = document.engine.journal.terms_version(document.profile) or ""
    return {
        "knowledge": document.knowledge(),
        "terms": zlib.crc32(terms.encode()),
        "backlog": document.backlog,
    }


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
        "gap": segment.joining_gap,
        "is_joined": segment.is_joined,
        "state": segment.state,
        "text": segment.text,
        "typed": segment.typed,
        "given": segment.given,
        "suggestion": segment.current_suggestion,
        "knowledge": segment.knowledge,
        "provenance": None if segment.is_outdated else segment.provenance,
        "earlier": segment.earlier._asdict() if segment.earlier else None,
        "frozen": segment.frozen,
        "confirmed_text": segment.confirmed_text,
        "confirmed": confirmation._asdict() if confirmation else None,
        "displaced": segment.displaced,
        "writer": segment.writer,
    }
