"""Routes for post-editing a document on the page.

One that changes segments takes `since`, a revision, and answers with all that has changed after it.
"""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from nmt_keras_ol.server.context import (
    Body,
    TheEngine,
    ThePair,
    TheProfile,
    attachment,
)
from nmt_keras_ol.server.editor import edits, segment_views, suggestions
from nmt_keras_ol.server.editor.documents import Documents, OutdatedPage, StoredDocument, download
from nmt_keras_ol.server.editor.edits import Edit
from nmt_keras_ol.server.engine.profile_check import ProfileCheck
from nmt_keras_ol.server.guard import REQUEST_TEXTS, SEGMENT_NUMBERS, LimitedText

router = APIRouter()


async def _documents(pair: ThePair, engine: TheEngine, profile: TheProfile) -> Documents:
    return Documents(pair.database, engine, profile)


TheDocuments = Annotated[Documents, Depends(_documents)]


def _document(documents: TheDocuments, document: str) -> StoredDocument:
    return documents.open(document)


TheDocument = Annotated[StoredDocument, Depends(_document)]
Number = Annotated[int, Path(ge=0, lt=SEGMENT_NUMBERS)]
Revision = Annotated[int, Query(ge=0, lt=2**53)]
_BodyNumber = Annotated[int, Field(ge=0, lt=SEGMENT_NUMBERS)]


class _Typed(BaseModel):
    source: LimitedText
    prefix: LimitedText


class _Edits(BaseModel):
    writer: Annotated[str, Field(max_length=64)]
    edits: Annotated[list[Edit], Field(max_length=REQUEST_TEXTS)]


class _Numbers(BaseModel):
    numbers: Annotated[list[_BodyNumber], Field(max_length=REQUEST_TEXTS)]


class _Split(BaseModel):
    start: LimitedText


class _Join(BaseModel):
    following: _BodyNumber


@router.post("/complete")
def complete(engine: TheEngine, profile: TheProfile, typed: _Typed) -> dict[str, Any]:
    text = engine.complete(profile, typed.source, typed.prefix)
    return {"translation": text} | ProfileCheck(engine, profile).warnings(typed.source, text)


@router.get("/documents")
def list_documents(documents: TheDocuments) -> list[dict[str, str]]:
    return [{"id": document, "name": name} for document, name in documents.names().items()]


@router.post("/documents")
def add_document(
    documents: TheDocuments, name: Annotated[str, Query(min_length=1, max_length=255)], body: Body
) -> dict[str, str]:
    return {"id": documents.add(name, body)}


@router.get("/documents/{document}")
def read_document(stored: TheDocument) -> Response:
    unconfirmed = stored.segments("NOT is_joined AND id IS NULL")
    stored.engine.open_document(stored.profile, [segment.source for segment in unconfirmed])
    return JSONResponse(segment_views.whole_document(stored))


@router.delete("/documents/{document}")
def remove_document(documents: TheDocuments, document: str) -> dict[str, bool]:
    documents.remove(document)
    return {"removed": True}


@router.get("/documents/{document}/file")
def download_file(stored: TheDocument, revision: Revision) -> Response:
    try:
        return attachment(download(stored, revision), stored.name)
    except OutdatedPage:
        raise HTTPException(409, "The document has changed since that revision") from None


@router.get("/documents/{document}/effort")
def effort(stored: TheDocument) -> dict[str, int]:
    return suggestions.effort(stored)


@router.get("/documents/{document}/changes")
def changes(stored: TheDocument, since: Revision) -> dict[str, Any]:
    return segment_views.changes(stored, since)


@router.get("/documents/{document}/checks")
def checks(stored: TheDocument) -> dict[str, Any]:
    segments = stored.segments()
    revision = max(segment.revision for segment in segments)
    return {"revision": revision, "checks": segment_views.checks(stored, segments)}


@router.post("/documents/{document}/edits")
def edit(stored: TheDocument, since: Revision, body: _Edits) -> dict[str, Any]:
    notices = [notice._asdict() for notice in edits.apply_edits(stored, body.writer, body.edits)]
    return segment_views.changes(stored, since) | {"notices": notices}


@router.post("/documents/{document}/suggestions")
def suggest(stored: TheDocument, since: Revision, body: _Numbers) -> dict[str, Any]:
    segments = map(stored.unlocked_segment, body.numbers)
    wanted = [segment for segment in segments if not segment.confirmation]
    suggestions.suggest(stored, wanted)
    return segment_views.changes(stored, since)


@router.post("/documents/{document}/{number}/split")
def split(stored: TheDocument, number: Number, since: Revision, body: _Split) -> dict[str, Any]:
    edits.split(stored, number, body.start)
    return segment_views.changes(stored, since)


@router.post("/documents/{document}/{number}/join")
def join(stored: TheDocument, number: Number, since: Revision, body: _Join) -> dict[str, Any]:
    edits.join(stored, number, body.following)
    return segment_views.changes(stored, since)


@router.get("/documents/{document}/{number}/frozen")
def frozen_suggestion(stored: TheDocument, number: Number) -> dict[str, Any]:
    segment = stored.unlocked_segment(number)
    text = suggestions.frozen(stored, segment)
    return {"text": text} | stored.check().warnings(segment.source, text)
