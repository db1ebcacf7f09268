"""Routes for a profile's terms. A change to them is a row of the journal, as a post-edit is."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from nmt_keras_ol.adaptation.terms.words import key_of
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.glossaries.listing import TERM_CHARACTERS, tidied
from nmt_keras_ol.formats.glossaries.reading import glossary_in
from nmt_keras_ol.formats.glossaries.tables import tsv_file
from nmt_keras_ol.formats.glossaries.tbx import tbx_file
from nmt_keras_ol.server.context import Body, Profile, TheEngine, attachment
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.limits import Text
from nmt_keras_ol.server.records import Lesson
from nmt_keras_ol.text.folding import folded

router = APIRouter()
_Phrase = Annotated[str, Field(max_length=TERM_CHARACTERS)]


class _NewTerm(BaseModel):
    source: _Phrase
    target: _Phrase


class _Segment(BaseModel):
    source: Text
    target: Text | None = None


@router.get("/terms")
def list_terms(
    engine: TheEngine,
    profile: Profile,
    containing: str = "",
    count: Annotated[int, Query(gt=0, le=1_000_000)] = 50,
) -> dict[str, Any]:
    terms = engine.terms(profile)
    learned = [term for term in terms if term.origin == "learned"]
    terms = [*learned, *reversed(terms[len(learned) :])]
    if text := folded(containing):
        terms = [t for t in terms if text in folded(t.source) or text in folded(t.target)]
    return {"total": len(terms), "terms": [term._asdict() for term in terms[:count]]}


@router.put("/terms")
def put_term(engine: TheEngine, profile: Profile, term: _NewTerm) -> dict[str, int]:
    source, target = tidied(term.source), tidied(term.target)
    if not (key_of(source) and key_of(target)):
        raise InputError("A term needs text in both its source and its target")
    return {"id": engine.teach(profile, [_change(source, target)])[0]}


@router.delete("/terms")
def remove_term(engine: TheEngine, profile: Profile, source: str) -> dict[str, int]:
    key = key_of(source := tidied(source))
    alike = [term.source for term in engine.terms(profile) if key_of(term.source) == key]
    if not alike:
        raise HTTPException(404, f"The profile {profile} has no term {source[:TERM_CHARACTERS]}")
    # Both "IT" and "it" may be terms.
    return {"id": engine.teach(profile, [_change(source if source in alike else alike[0], "")])[0]}


@router.post("/terms/import")
def import_terms(engine: TheEngine, profile: Profile, name: str, body: Body) -> dict[str, Any]:
    terms, warnings = glossary_in(body, name, engine.languages, "utf-8")
    import_id = engine.journal.imports.begin(profile, name)
    ids = engine.teach(profile, [_change(*pair, import_id) for pair in terms])
    return {"imported": len(ids), "warnings": warnings, "first": ids[0], "last": ids[-1]}


@router.get("/terms.tsv")
def export_as_text(engine: TheEngine, profile: Profile) -> Response:
    return attachment(tsv_file(_pairs(engine, profile), engine.languages), f"{profile}-terms.tsv")


@router.get("/terms.tbx")
def export_as_tbx(engine: TheEngine, profile: Profile) -> Response:
    if not (pairs := _pairs(engine, profile)):
        raise HTTPException(404, f"The profile {profile} has no terms, and TBX cannot be empty")
    return attachment(tbx_file(pairs, engine.languages), f"{profile}-terms.tbx")


@router.post("/terms/find")
def find_terms(engine: TheEngine, profile: Profile, segment: _Segment) -> list[dict[str, Any]]:
    found = []
    for start, end, term in engine.terms_in(profile, segment.source):
        is_used = term.is_in(segment.target or "", engine.languages[1])
        found.append({"start": start, "end": end, **term._asdict(), "used": is_used})
    return found


def _change(source: str, target: str, import_id: int | None = None) -> Lesson:
    return Lesson(source, target, None, "term", trains=False, import_id=import_id)


def _pairs(engine: Engine, profile: str) -> list[Pair]:
    pairs = ((term.source, term.target) for term in engine.terms(profile))
    return sorted(pairs, key=lambda pair: folded(pair[0]))
