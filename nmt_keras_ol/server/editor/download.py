"""A stored document's file, with each segment's text and state as the page shows them."""

from collections.abc import Sequence

from nmt_keras_ol.formats.bilingual.base import Filling, State
from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.segments import Segment, SegmentState, joined_texts, runs_of
from nmt_keras_ol.server.engine.profile_check import ProfileCheck


class OutdatedPage(Exception):
    """The document or its profile has changed since the page last heard of them."""


def download(document: StoredDocument, revision: int, knowledge: int | None = None) -> bytes:
    """An outdated suggestion is not shown, and so its segment stays as the file has it."""
    file, check = document.file(), document.check()
    segments, fillings = document.segments("1"), dict[int, Filling]()
    if revision != max(segment.revision for segment in segments):
        raise OutdatedPage
    if knowledge not in (None, document.knowledge()):
        raise OutdatedPage
    for run in runs_of(segments):
        shown = [segment for segment in run if not segment.is_joined]
        if filling := _filling(shown, file.document.takes_drafts):
            first, *others = (n for each in run for n in file.numbering.get(each.number, []))
            # In version 1 two segments may share an entry, and a person's text goes first.
            if first in fillings and not (filling.reviewed or filling.typed):
                continue
            filling = filling._replace(notes=_notes(shown, check))
            # Its text stands for the other entries too. With none, they must keep their sources.
            rest = Filling("", True) if filling.text else filling
            fillings |= dict.fromkeys(others, rest) | {first: filling}
    return file.document.filled(fillings)


def _filling(segments: Sequence[Segment], takes_drafts: bool) -> Filling | None:
    states = {segment.state for segment in segments}
    is_typed = any(segment.typed is not None or segment.confirmation for segment in segments)
    # A revision has put the file's confirmed translation in doubt, so it becomes a person's draft.
    is_typed |= SegmentState.DRAFT in states and segments[0].in_file.state is State.CONFIRMED
    if SegmentState.LOCKED in states or not (is_typed or SegmentState.SUGGESTED in states):
        return None
    if states == {SegmentState.CONFIRMED}:
        return Filling(joined_texts(segments, [segment.text for segment in segments]), True)
    if not takes_drafts:
        confirmed = [segment.confirmed_text or "" for segment in segments]
        return Filling(joined_texts(segments, confirmed), True) if all(confirmed) else None
    if not any(segment.text.strip() for segment in segments):
        return Filling("", False, is_typed) if len(segments) == 1 else None
    # A part with no translation keeps its source, so that nothing is left out unseen.
    texts = [segment.text.strip() or segment.source for segment in segments]
    return Filling(joined_texts(segments, texts), False, is_typed)


def _notes(segments: Sequence[Segment], check: ProfileCheck) -> tuple[str, ...]:
    """Only the machine's own text gets any."""
    return tuple(
        finding.message
        for segment in segments
        if segment.state is SegmentState.SUGGESTED
        for finding in check.findings(segment.source, segment.text, segment.in_file.plural)
    )
