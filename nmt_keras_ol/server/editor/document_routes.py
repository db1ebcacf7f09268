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
from nmt_keras_ol.server.editor import cuts, edits, segment_views, suggestions
from nmt_keras_ol.server.editor.documents import Documents, StoredDocument
from nmt_keras_ol.server.editor.download import OutdatedPage, download
from nmt_keras_ol.server.editor.edits import Edit, SegmentNumber
from nmt_keras_ol.server.editor.problems import doubts_of, problems_of
from nmt_keras_ol.server.editor.versions.carrying import likely_earlier, revise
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


class _Typed(BaseModel):
    source: LimitedText
    prefix: LimitedText


class _Edits(BaseModel):
    writer: Annotated[str, Field(max_length=64)]
    edits: Annotated[list[Edit], Field(max_length=REQUEST_TEXTS)]


class _Numbers(BaseModel):
    numbers: Annotated[list[SegmentNumber], Field(max_length=REQUEST_TEXTS)]


class _Earlier(BaseModel):
    id: Annotated[str, Field(max_length=64)]


@router.post("/complete")
def complete(engine: TheEngine, profile: TheProfile, typed: _Typed) -> dict[str, Any]:
    text = engine.complete(profile, typed.source, typed.prefix)
    return {"translation": text} | ProfileCheck(engine, profile).warnings(typed.source, text)


@router.get("/documents")
def list_documents(documents: TheDocuments) -> list[dict[str, Any]]:
    return documents.listed()


@router.post("/documents")
def add_document(
    documents: TheDocuments, name: Annotated[str, Query(min_length=1, max_length=255)], body: Body
) -> dict[str, str]:
    return {"id": documents.add(name, body)}


@router.get("/documents/{document}/earlier")
def likely_earlier_version(stored: TheDocument) -> dict[str, Any] | None:
    return likely_earlier(stored)


@router.post("/documents/{document}/earlier")
def make_a_revision(
    documents: TheDocuments, stored: TheDocument, earlier: _Earlier
) -> dict[str, Any] | None:
    revise(stored, documents.open(earlier.id))
    return stored.revises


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
def download_file(
    stored: TheDocument, revision: Revision, knowledge: int | None = None
) -> Response:
    try:
        return attachment(download(stored, revision, knowledge), stored.name)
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
    return segment_views.checked(stored, problems_of)


@router.get("/documents/{document}/doubts")
def doubts(stored: TheDocument) -> dict[str, Any]:
    return segment_views.checked(stored, doubts_of)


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


@router.post("/documents/{document}/remembered-joins")
def join_remembered(stored: TheDocument) -> dict[str, int]:
    cuts.join_remembered(stored)
    return {"revision": stored.revision}


@router.get("/documents/{document}/{number}/frozen")
def frozen_suggestion(stored: TheDocument, number: Number) -> dict[str, Any]:
    segment = stored.unlocked_segment(number)
    text = suggestions.frozen(stored, segment)
    return {"text": text} | stored.check().warnings(segment.source, text)
