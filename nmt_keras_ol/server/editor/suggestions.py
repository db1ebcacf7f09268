"""The machine's translations of a document's segments, and the effort of correcting them."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.segments import Segment
from nmt_keras_ol.server.engine.profile_check import ProfileCheck


def suggest(document: StoredDocument, segments: Sequence[Segment]) -> None:
    """Translate and store them, so that the download has the very text that the page shows."""
    texts = document.engine.translate(document.profile, [each.source for each in segments])
    check = document.check()
    for place, segment in enumerate(segments):
        # The memory may hold a translation whose broken tags were accepted, or imported.
        if _has_broken_marks(check, segment, texts[place]):
            plain = frozen(document, segment)
            if not _has_broken_marks(check, segment, plain):
                texts[place] = plain
        # The person's text inherits the faults of the suggestion that it started from.
        old = segment.suggestion
        if segment.typed is not None and old and check.findings(segment.source, old):
            texts[place] = old
    with document.database.transaction() as connection:
        for segment, text in zip(segments, texts, strict=True):
            if segment.suggestion != text and _has_its_source(document, segment):
                document.update(connection, segment.number, suggestion=text)


def frozen(document: StoredDocument, segment: Segment) -> str:
    if segment.frozen is not None:
        return segment.frozen
    text = document.engine.translate_frozen(segment.source)
    with document.database.transaction() as connection:
        if _has_its_source(document, segment):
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


def _has_broken_marks(check: ProfileCheck, segment: Segment, text: str) -> bool:
    found = check.findings(segment.source, text, segment.in_file.plural)
    return any(finding.kind == "mark" for finding in found)


def _has_its_source(document: StoredDocument, segment: Segment) -> bool:
    """It may have been split or joined while the model worked."""
    return document.segment(segment.number).source == segment.source
