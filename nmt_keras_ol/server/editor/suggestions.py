"""The machine's translations of a document's segments, and the effort of correcting them."""

import json
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.term import Occurrence
from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.matches import drawn_on, provenances
from nmt_keras_ol.server.editor.problems import misfit_of
from nmt_keras_ol.server.editor.segments import Segment
from nmt_keras_ol.server.engine.profile_check import ProfileCheck
from nmt_keras_ol.text.codec import clean

_ALTERNATIVES = 3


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
    texts = []
    for segment, text in zip(segments, engine.translate(profile, sources), strict=True):
        text = _with_later_terms(document, check, segment.source, text)
        texts.append(_with_sound_tags(document, check, segment, text))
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


def _with_later_terms(document: StoredDocument, check: ProfileCheck, source: str, text: str) -> str:
    """A remembered sentence yields to a term that came after it, if the network can write that."""
    engine, profile = document.engine, document.profile

    def unused_terms(translation: str) -> int:
        return sum(finding.kind == "term" for finding in check.findings(source, translation))

    def remembered(memory: Memory) -> tuple[str | None, list[Occurrence]]:
        known, is_taken = drawn_on(memory, source, text, engine.languages)
        return known if is_taken else None, memory.finder(engine.languages).occurrences(source)

    if not unused_terms(text):
        return text
    known, occurrences = engine.with_memory(profile, remembered)
    if known is None:
        return text
    record = engine.journal.in_force(profile, known)
    terms = (occurrence.term for occurrence in occurrences)
    unused = [term.target for term in terms if not term.is_in(text, engine.languages[1])]
    if not engine.journal.has_later_term(profile, unused, record.id if record else 0):
        return text
    return min([text, *engine.n_best(profile, source, _ALTERNATIVES)], key=unused_terms)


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
