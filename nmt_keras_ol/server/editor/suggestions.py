"""The machine's translations of a document's segments, and the effort of correcting them."""

import json
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.matches import provenances
from nmt_keras_ol.server.editor.problems import misfit_of
from nmt_keras_ol.server.editor.segments import Segment
from nmt_keras_ol.server.engine.profile_check import ProfileCheck
from nmt_keras_ol.text.codec import clean


def suggest(document: StoredDocument, segments: Sequence[Segment]) -> None:
    """Translate and store them, so that the download has the very text that the page shows."""
    engine, profile, check = document.engine, document.profile, document.check()
    knowledge = document.knowledge()  # If it grows meanwhile, these are outdated from the start.
    segments = [
        segment
        for segment in segments
        if segment.knowledge != knowledge and not _has_passed_on_a_fault(check, segment)
    ]
    sources = [segment.source for segment in segments]
    texts = [
        _with_sound_tags(document, check, *each)
        for each in zip(segments, engine.translate(profile, sources), strict=True)
    ]
    origins = provenances(engine, profile, sources, texts)
    with document.database.transaction() as connection:
        for old, text, origin in zip(segments, texts, origins, strict=True):
            # It may have been split, joined or translated again while the model worked.
            now = document.segment(old.number)
            if now.source == old.source and (now.knowledge or 0) <= knowledge:
                new = {"suggestion": text, "knowledge": knowledge, "provenance": json.dumps(origin)}
                new |= {"accepted": None} if now.own_text is None else {}
                document.update(connection, old.number, **new)


def frozen(document: StoredDocument, segment: Segment) -> str:
    if segment.frozen is not None:
        return segment.frozen
    text = document.engine.translate_frozen(segment.source)
    with document.database.transaction() as connection:
        if document.segment(segment.number).source == segment.source:  # Not split or joined since
            document.update(connection, segment.number, frozen=text)
    return text


def effort(document: StoredDocument) -> dict[str, int]:
    """Words inserted, deleted or replaced, from each system's suggestion to what was confirmed."""
    totals = {"words": 0, "learning": 0, "frozen": 0}
    for segment in document.segments("NOT is_joined AND id IS NOT NULL"):
        if segment.confirmation and not segment.is_locked:
            words, shown = segment.confirmation.target.split(), segment.confirmation.shown or ""
            totals["words"] += len(words)
            totals["learning"] += Levenshtein.distance(shown.split(), words)
            totals["frozen"] += Levenshtein.distance(frozen(document, segment).split(), words)
    return totals


def _has_passed_on_a_fault(check: ProfileCheck, segment: Segment) -> bool:
    """A person's text inherits the faults of the suggestion that it started from, so that stays."""
    old = segment.suggestion
    return bool(segment.typed is not None and old and check.findings(segment.source, old))


def _with_sound_tags(
    document: StoredDocument, check: ProfileCheck, segment: Segment, text: str
) -> str:
    """The memory may hold a translation whose broken tags were accepted, or imported."""
    if _has_broken_marks(check, segment, text):
        plain = frozen(document, segment)
        text = text if _has_broken_marks(check, segment, plain) else plain
    if not document.outline.takes_line_breaks:
        text = clean(text)
    misfit = misfit_of(segment, text)
    return misfit.mended if misfit and misfit.mended else text


def _has_broken_marks(check: ProfileCheck, segment: Segment, text: str) -> bool:
    found = check.findings(segment.source, text, segment.in_file.plural)
    return any(finding.kind == "mark" for finding in found)
