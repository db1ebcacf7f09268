"""Segments as the page gets them."""

from collections.abc import Sequence
from typing import Any

import regex

from nmt_keras_ol.adaptation.checks.marks import codes_of
from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.server.editor.checks import problems_of
from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.segments import Segment

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")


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
