"""Splitting and joining the sources of stored segments. The two take each other back."""

import itertools
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.markup.marks import find_marks
from nmt_keras_ol.markup.substitution import with_straight_quotes
from nmt_keras_ol.server.editor.documents import StoredDocument, lock_of
from nmt_keras_ol.server.editor.segments import Segment
from nmt_keras_ol.server.editor.stored_file import tidied
from nmt_keras_ol.server.guard import TEXT_CHARACTERS

_OUTDATED = "It has just been split or joined in another tab"
_MOST_REMEMBERED = 5  # Sentences in one unit of a memory


def split(
    document: StoredDocument, connection: sqlite3.Connection, number: int, start: str, part: int
) -> None:
    """`start` is the source up to the cut. `part` is a new number, or a segment that was joined.

    If it is refused, nothing has been written.
    """
    segment = document.unlocked_segment(number)
    if segment.is_joined or not segment.source.startswith(start):
        raise InputError(_OUTDATED)
    left, right = start.rstrip(), segment.source[len(start) :].lstrip()
    if not (left and right):
        raise InputError("Each part needs some text")
    if any(mark.start < len(start) < mark.end for mark in find_marks(segment.source)):
        raise InputError("A segment cannot be split inside a tag, a placeholder or an address")
    if not document.segments("number = ?", part):
        offset = len(segment.source) - len(right)
        gap = segment.source[len(left) : offset]
        add_part(document, connection, part, right, position=segment.position + offset, gap=gap)
    elif any(
        (each.number, each.source) == (part, right)
        for each in _joined_to(document, segment)
        if each.position >= segment.position + len(left)
    ):
        document.update(connection, part, is_joined=False)
    else:
        raise InputError(_OUTDATED)
    document.update(connection, number, **_with_source(segment, left))


def join(
    document: StoredDocument, connection: sqlite3.Connection, number: int, following: int
) -> None:
    """If it is refused, nothing has been written."""
    first, second = document.unlocked_segment(number), document.unlocked_segment(following)
    between = "NOT is_joined AND place_in_order BETWEEN ? AND ?"
    if document.segments(between, first.position, second.position) != [first, second]:
        raise InputError(_OUTDATED)
    if (gap := second.joining_gap) is None:
        raise InputError("The file keeps these two segments apart")
    if len(source := first.source + gap + second.source) > TEXT_CHARACTERS:
        raise InputError(f"Together they have over {TEXT_CHARACTERS} characters")
    document.update(connection, following, is_joined=True)
    document.update(connection, number, **_with_source(first, source))


def add_part(
    document: StoredDocument,
    connection: sqlite3.Connection,
    number: int,
    source: str,
    **columns: Any,
) -> None:
    query = "INSERT INTO segments (document, number, source, given) VALUES (?, ?, ?, '')"
    connection.execute(query, (document.id, number, tidied(source)))
    document.update(connection, number, uncut_source="", **columns)


def join_remembered(document: StoredDocument) -> None:
    """Join untouched sentences that the memory has as one unit, so that the unit is reused."""
    with lock_of(document.id):
        wanted = [(group, _spellings(group)) for group in _joinable_groups(document.segments())]
        asked = {text for _, own in wanted for text in own}
        known = document.engine.journal.known_sources(document.profile, asked)
        known.update(filter(document.engine.base_memory.numbered, asked))
        with document.database.transaction() as connection:
            end = -1
            for group, own in wanted:
                if group[0].position > end and not known.isdisjoint(own):
                    end = group[-1].position
                    for later in group[1:]:
                        join(document, connection, group[0].number, later.number)


def _joinable_groups(segments: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    """From each segment on, the longest first."""

    def is_untouched(segment: Segment) -> bool:
        is_new = segment.earlier is None or segment.earlier.change == "new"
        return is_new and segment.uncut_source is None and segment.own_text is None

    def can_follow(segment: Segment) -> bool:
        return segment.joining_gap is not None and is_untouched(segment)

    for place, first in enumerate(segments):
        if is_untouched(first):
            later = segments[place + 1 : place + _MOST_REMEMBERED]
            group = [first, *itertools.takewhile(can_follow, later)]
            yield from (group[:length] for length in range(len(group), 1, -1))


def _spellings(group: Sequence[Segment]) -> set[str]:
    source = group[0].source + "".join(f"{each.joining_gap}{each.source}" for each in group[1:])
    return {source, with_straight_quotes(source), source.replace("'", "’")}


def _joined_to(document: StoredDocument, segment: Segment) -> Iterator[Segment]:
    later = (each for each in document.run_of(segment) if each.position > segment.position)
    return itertools.takewhile(lambda each: each.is_joined, later)


def _with_source(segment: Segment, source: str) -> dict[str, Any]:
    outdated = dict.fromkeys(["suggestion", "knowledge", "provenance", "frozen", "accepted"])
    return {"source": tidied(source), "uncut_source": tidied(segment.whole_source), **outdated}
