"""What a tab does to a document: it types, confirms, undoes, splits and joins.

Each edit takes effect once, and in the order of its tab.
"""

import itertools
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.editor import cuts
from nmt_keras_ol.server.editor.documents import StoredDocument, lock_of
from nmt_keras_ol.server.editor.problems import BARRING, doubts_of, problems_of
from nmt_keras_ol.server.editor.segments import Segment
from nmt_keras_ol.server.editor.stored_file import tidied
from nmt_keras_ol.server.guard import SEGMENT_NUMBERS, LimitedText
from nmt_keras_ol.server.store.records import NewRecord

SegmentNumber = Annotated[int, Field(ge=0, lt=SEGMENT_NUMBERS)]
_CUTS = ("split", "join")


class Typing(BaseModel):
    number: SegmentNumber
    text: LimitedText | None  # None gives the segment back to the file or the machine.
    base: LimitedText | None = None  # What the tab showed before


class Edit(Typing):
    """`accept` confirms in spite of the checks, and `dismiss` forgets a displaced text.

    A split or a join brings the new texts of both segments, so that its undo can restore them.
    """

    serial: Annotated[int, Field(gt=0, lt=2**53)]  # It grows with each edit of one tab.
    action: Literal["type", "confirm", "accept", "undo", "dismiss", "split", "join"]
    second: Typing | None = None  # The later of the two segments
    start: LimitedText = ""  # The source up to the cut


class Notice(NamedTuple):
    """A confirmation that is `held` can be accepted. One that is `barred` must be mended."""

    number: int
    kind: Literal["held", "barred", "uncut", "warning", "earlier"]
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
                of_edit = [] if edit.action in _CUTS else _act(document, writer, edit)
                with document.database.transaction() as connection:
                    if edit.action in _CUTS:
                        of_edit = _cut(document, connection, writer, edit)
                    _mark_done(document, connection, writer, edit, of_edit)
                notices += of_edit
    return notices


def _keep_text(
    document: StoredDocument, connection: sqlite3.Connection, writer: str, edit: Typing
) -> None:
    """The later text wins. One that its writer never saw is kept beside it."""
    segment = document.unlocked_segment(edit.number)
    if segment.is_joined:
        shown = (each for each in document.run_of(segment) if not each.is_joined)
        *_, host = (each for each in shown if each.position <= segment.position)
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
    # What nobody typed stays the machine's or the file's, and is so again after an undo.
    offered = segment.own_text or segment.suggestion
    if segment.typed is None and edit.text == offered and not segment.is_joined:
        segment = replace(segment, typed=edit.text)
    else:
        with document.database.transaction() as connection:
            _keep_text(document, connection, writer, edit)
        segment = document.segment(edit.number)
    try:
        return _confirm(document, segment, edit.action == "accept")
    except InputError as error:
        return [Notice(edit.number, "barred", str(error))]


def _confirm(document: StoredDocument, segment: Segment, accepts: bool) -> list[Notice]:
    if segment.is_joined:
        raise InputError("It has been joined to the segment before it, in another tab")
    if not (target := tidied(segment.text)):
        raise InputError("The translation is empty")
    problems = problems_of(document, [segment]).get(segment.number, [])
    if barring := [problem.message for problem in problems if problem.kind in BARRING]:
        raise InputError(". ".join(barring))
    if problems and not accepts:
        return [Notice(segment.number, "held", ". ".join(problem.message for problem in problems))]
    if accepts:
        problems += doubts_of(document, [segment]).get(segment.number, [])
    if problems:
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


def _cut(
    document: StoredDocument, connection: sqlite3.Connection, writer: str, edit: Edit
) -> list[Notice]:
    if (second := edit.second) is None:
        raise InputError(f"A {edit.action} needs its second segment")
    try:
        if edit.action == "split":
            cuts.split(document, connection, edit.number, edit.start, second.number)
            _keep_text(document, connection, writer, second)
        else:
            cuts.join(document, connection, edit.number, second.number)
            _hide(document, connection, writer, second, edit.number)
    except InputError as error:
        if not document.segments("number = ?", second.number):
            # The tab may have typed in it since. As a joined part, it passes that text on.
            position = document.segment(edit.number).position
            columns = {"position": position + 1, "gap": "", "is_joined": True}
            cuts.add_part(document, connection, second.number, "", **columns)
        return [Notice(edit.number, "uncut", str(error))]
    _keep_text(document, connection, writer, edit)
    return []


def _hide(
    document: StoredDocument, connection: sqlite3.Connection, writer: str, edit: Typing, host: int
) -> None:
    """A joined segment is not shown, so what other tabs typed in it is kept beside its host."""
    hidden = document.segment(edit.number)
    is_unseen = hidden.writer != writer and hidden.typed != edit.base
    document.update(connection, hidden.number, typed=edit.text, writer=writer, displaced=None)
    for text in [*hidden.displaced, *[hidden.typed] * is_unseen]:
        document.update(connection, host, displaced=_displacing(document.segment(host), text))
