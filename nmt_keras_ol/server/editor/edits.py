"""What a tab does to a document: it types, confirms, undoes, splits and joins.

Each edit takes effect once. A split and a join take each other back, with texts and states.
"""

import itertools
import json
import sqlite3
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.markup.marks import find_marks
from nmt_keras_ol.server.editor.documents import StoredDocument, lock_of
from nmt_keras_ol.server.editor.segment_views import problems_of
from nmt_keras_ol.server.editor.segments import Segment
from nmt_keras_ol.server.editor.stored_file import tidied
from nmt_keras_ol.server.guard import SEGMENT_NUMBERS, TEXT_CHARACTERS, LimitedText
from nmt_keras_ol.server.store.records import NewRecord

_OUTDATED = "That segment has just been split or joined in another tab"


class Edit(BaseModel):
    """`accept` confirms in spite of the checks, and `dismiss` forgets a displaced text."""

    serial: Annotated[int, Field(gt=0, lt=2**53)]  # It grows with each edit of one tab.
    action: Literal["type", "confirm", "accept", "undo", "dismiss"]
    number: Annotated[int, Field(ge=0, lt=SEGMENT_NUMBERS)]
    text: LimitedText | None  # None gives the segment back to the file or the machine.
    base: LimitedText | None = None  # What the tab showed before


class Notice(NamedTuple):
    number: int
    kind: Literal["held", "warning", "earlier"]
    message: str


def apply_edits(document: StoredDocument, writer: str, edits: Sequence[Edit]) -> list[Notice]:
    with lock_of(document.id):
        query = "SELECT serial, notices FROM writers WHERE document = ? AND writer = ?"
        [(done, told)] = document.database.rows(query, document.id, writer) or [(0, "[]")]
        # An edit comes again because its answer was lost, and so were the notices in it.
        is_repeated = any(edit.serial == done for edit in edits)
        notices = [Notice(*notice) for notice in json.loads(told)] if is_repeated else []
        new = [edit for edit in edits if edit.serial > done]
        for is_typing, run in itertools.groupby(new, lambda edit: edit.action == "type"):
            if is_typing:
                with document.database.transaction() as connection:
                    for edit in run:
                        _keep_text(document, connection, writer, edit)
                        _mark_done(document, connection, writer, edit, [])
                continue
            for edit in run:
                of_edit = _act(document, writer, edit)
                with document.database.transaction() as connection:
                    _mark_done(document, connection, writer, edit, of_edit)
                notices += of_edit
    return notices


def _keep_text(
    document: StoredDocument, connection: sqlite3.Connection, writer: str, edit: Edit
) -> None:
    """The later text wins. One that its writer never saw is kept beside it."""
    segment = document.unlocked_segment(edit.number)
    if segment.is_joined:
        host = [each for each in document.segments() if each.position < segment.position][-1]
        document.update(connection, host.number, displaced=_displacing(host, edit.text))
        return
    is_unseen = segment.writer != writer and segment.typed not in (edit.base, edit.text)
    if is_unseen:
        document.update(connection, segment.number, displaced=_displacing(segment, segment.typed))
    if segment.typed != edit.text:
        document.update(connection, segment.number, typed=edit.text, writer=writer, accepted=None)


def _displacing(segment: Segment, text: str | None) -> str:
    return json.dumps(list(dict.fromkeys(filter(None, [*segment.displaced, text]))))


def _mark_done(
    document: StoredDocument,
    connection: sqlite3.Connection,
    writer: str,
    edit: Edit,
    notices: list[Notice],
) -> None:
    query = "INSERT OR REPLACE INTO writers SELECT id, ?, ?, ? FROM documents WHERE id = ?"
    connection.execute(query, (writer, edit.serial, json.dumps(notices), document.id))


def _act(document: StoredDocument, writer: str, edit: Edit) -> list[Notice]:
    segment = document.unlocked_segment(edit.number)
    if edit.action == "undo":
        return _undo(document, segment, edit.text or "")
    if edit.action == "dismiss":
        left = [text for text in segment.displaced if text != edit.text]
        with document.database.transaction() as connection:
            document.update(connection, segment.number, displaced=json.dumps(left))
        return []
    with document.database.transaction() as connection:
        _keep_text(document, connection, writer, edit)
    try:
        return _confirm(document, document.segment(edit.number), edit.action == "accept")
    except InputError as error:
        return [Notice(edit.number, "held", str(error))]


def _confirm(document: StoredDocument, segment: Segment, accepts: bool) -> list[Notice]:
    if segment.is_joined:
        raise InputError("It has been joined to the segment before it, in another tab")
    if not (target := tidied(segment.text)):
        raise InputError("The translation is empty")
    if problems := problems_of(document, [segment]).get(segment.number):
        if not accepts:
            raise InputError(". ".join(problem.message for problem in problems))
        with document.database.transaction() as connection:
            document.update(
                connection, segment.number, accepted=json.dumps(segment.accepted + problems)
            )
    earlier = segment.confirmation
    if earlier and earlier.target == target:
        return []
    # Once confirmed, its suggestion is the translator's own text, and no measure of effort.
    shown = earlier.shown if earlier else segment.suggestion
    place = f"{document.id}:{segment.number}"
    record = NewRecord(segment.source, target, shown, "page", place=place, document=document.id)
    document.engine.teach(document.profile, [record])
    warning = document.engine.warning(segment.source, target)
    return [Notice(segment.number, "warning", warning)] if warning else []


def _undo(document: StoredDocument, segment: Segment, target: str) -> list[Notice]:
    """Only the confirmation that the tab meant. Its text stays, as a draft."""
    newest = segment.confirmation
    if newest is None or newest.target != tidied(target):
        return []
    document.engine.undo(document.profile, newest.id, newest.id)
    earlier = document.segment(segment.number).confirmed_text
    return [Notice(segment.number, "earlier", earlier)] if earlier else []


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
