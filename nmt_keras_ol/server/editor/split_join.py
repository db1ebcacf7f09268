"""Cutting a segment in two, and joining two. Each takes the other back, with texts and states."""

import sqlite3
from typing import Any

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.markup.marks import find_marks
from nmt_keras_ol.server.editor.documents import StoredDocument, lock_of
from nmt_keras_ol.server.editor.segments import Segment
from nmt_keras_ol.server.editor.stored_file import tidied
from nmt_keras_ol.server.limits import TEXT_CHARACTERS

_OUTDATED = "That segment has just been split or joined in another tab"


def split(document: StoredDocument, number: int, start: str) -> None:
    """`start` is the source up to the cut. The first part keeps the translation, as a draft."""
    with lock_of(document.id), document.database.transaction() as connection:
        segment = document.unlocked_segment(number)
        if segment.is_joined or not segment.source.startswith(start):
            raise InputError(_OUTDATED)
        left, right = start.rstrip(), segment.source[len(start) :].lstrip()
        if not (left and right):
            raise InputError("Each part needs some text")
        if any(mark.start < len(start) < mark.end for mark in find_marks(segment.source)):
            raise InputError("A segment cannot be split inside a tag, a placeholder or an address")
        typed = segment.own_text
        if joined := _joined_to(document, segment, right):
            document.update(connection, joined.number, is_joined=False)
            if typed and joined.own_text and typed.endswith(joined.own_text):
                typed = typed.removesuffix(joined.own_text).rstrip() or None
        else:
            _add_part(document, connection, segment, len(left), right)
        document.update(connection, number, **_with_source(segment, left, typed))


def join(document: StoredDocument, number: int, following: int) -> None:
    with lock_of(document.id), document.database.transaction() as connection:
        first, second = document.unlocked_segment(number), document.unlocked_segment(following)
        later = [each.number for each in document.segments() if each.position > first.position]
        if first.is_joined or later[:1] != [following]:
            raise InputError(_OUTDATED)
        if (gap := second.joining_gap) is None:
            raise InputError("The file keeps these two segments apart")
        source = first.source + gap + second.source
        typed = " ".join(filter(None, [first.own_text, second.own_text])) or None
        if max(len(source), len(typed or "")) > TEXT_CHARACTERS:
            raise InputError(f"Together they have over {TEXT_CHARACTERS} characters")
        document.update(connection, following, is_joined=True)
        document.update(connection, number, **_with_source(first, source, typed))


def _joined_to(document: StoredDocument, segment: Segment, source: str) -> Segment | None:
    """The segment with that source, if it is one of those that were joined to this one."""
    for other in document.segments("1"):
        if other.position > segment.position:
            if not other.is_joined:
                break
            if other.source == source:
                return other
    return None


def _add_part(
    document: StoredDocument, connection: sqlite3.Connection, whole: Segment, end: int, source: str
) -> None:
    query = "SELECT max(number) + 1 FROM segments WHERE document = ?"
    [(number,)] = document.database.rows(query, document.id)
    query = "INSERT INTO segments (document, number, source, given) VALUES (?, ?, ?, '')"
    connection.execute(query, (document.id, number, tidied(source)))
    start = len(whole.source) - len(source)
    gap, position = whole.source[end:start], whole.position + start
    document.update(connection, number, position=position, gap=gap, uncut_source="")


def _with_source(segment: Segment, source: str, typed: str | None) -> dict[str, Any]:
    uncut = tidied(segment.source) if segment.uncut_source is None else segment.uncut_source
    outdated = dict.fromkeys(["suggestion", "frozen", "accepted", "writer"])
    return {"source": tidied(source), "uncut_source": uncut, "typed": typed, **outdated}
