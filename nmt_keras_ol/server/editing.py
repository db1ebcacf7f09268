"""Routes for post-editing a document on the page."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Response
from pydantic import BaseModel, Field
from rapidfuzz.distance import Levenshtein

from nmt_keras_ol.server.context import Body, Profile, TheEngine, ThePair, attachment, with_warning
from nmt_keras_ol.server.documents import Documents
from nmt_keras_ol.server.limits import BODY_BYTES, DOCUMENT_SEGMENTS, Text
from nmt_keras_ol.text.copying.markup import Markup

router = APIRouter()


async def _documents(pair: ThePair, engine: TheEngine, profile: Profile) -> Documents:
    return Documents(pair.database, engine, profile)


TheDocuments = Annotated[Documents, Depends(_documents)]
Number = Annotated[int, Path(ge=0, lt=DOCUMENT_SEGMENTS)]


class _Typed(BaseModel):
    source: Text
    prefix: Text


class _Confirmation(BaseModel):
    target: Text
    shown: Annotated[str, Field(max_length=BODY_BYTES)] | None = None


@router.post("/complete")
def complete(engine: TheEngine, profile: Profile, typed: _Typed) -> dict[str, str]:
    return {"translation": engine.complete(profile, typed.source, typed.prefix)}


@router.get("/documents")
def list_documents(documents: TheDocuments) -> list[dict[str, str]]:
    return [{"id": document, "name": name} for document, name in documents.names().items()]


@router.post("/documents")
def add_document(
    documents: TheDocuments, name: Annotated[str, Query(min_length=1, max_length=255)], body: Body
) -> dict[str, str]:
    return {"id": documents.add(name, body)}


@router.get("/documents/{document}")
def read_document(documents: TheDocuments, document: str) -> dict[str, Any]:
    confirmed = documents.confirmed(document)
    segments = [
        {
            "source": segment.source,
            "given": segment.given,
            "state": segment.state,
            "note": segment.note,
            "marks": [mark.text for mark in Markup.of(segment.source).marks],
            "confirmed": (record := confirmed.get(number))
            and {"id": record.id, "target": record.target, "shown": record.shown},
        }
        for number, segment in enumerate(documents.segments(document))
    ]
    return {"name": documents.name(document), "segments": segments}


@router.delete("/documents/{document}")
def remove_document(documents: TheDocuments, document: str) -> dict[str, bool]:
    documents.remove(document)
    return {"removed": True}


@router.get("/documents/{document}/file")
def download(documents: TheDocuments, document: str) -> Response:
    return attachment(documents.translated(document), documents.name(document))


@router.get("/documents/{document}/effort")
def effort(documents: TheDocuments, document: str) -> dict[str, int]:
    """Words inserted, deleted or replaced, from each system's suggestion to what was confirmed."""
    totals, segments = {"words": 0, "learning": 0, "frozen": 0}, documents.segments(document)
    for number, record in documents.confirmed(document).items():
        words, frozen = record.target.split(), segments[number].frozen
        frozen = documents.frozen(document, number) if frozen is None else frozen
        totals["words"] += len(words)
        totals["learning"] += Levenshtein.distance((record.shown or "").split(), words)
        totals["frozen"] += Levenshtein.distance(frozen.split(), words)
    return totals


@router.get("/documents/{document}/{number}/suggestion")
def suggestion(
    engine: TheEngine, profile: Profile, documents: TheDocuments, document: str, number: Number
) -> dict[str, str]:
    source = documents.unlocked_segment(document, number).source
    return {"text": engine.translate(profile, [source])[0]}


@router.get("/documents/{document}/{number}/frozen")
def frozen_suggestion(documents: TheDocuments, document: str, number: Number) -> dict[str, str]:
    return {"text": documents.frozen(document, number)}


@router.put("/documents/{document}/{number}")
def confirm(
    engine: TheEngine,
    documents: TheDocuments,
    document: str,
    number: Number,
    confirmation: _Confirmation,
) -> dict[str, Any]:
    warning = engine.warning(documents.segment(document, number).source, confirmation.target)
    post_edit_id = documents.confirm(document, number, confirmation.target, confirmation.shown)
    return with_warning({"id": post_edit_id}, warning)
