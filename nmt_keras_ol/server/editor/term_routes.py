"""Routes for a profile's terms. A change to them is a row of the journal, as a post-edit is."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.adaptation.terms.glossary import name_of
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.adaptation.terms.words import key_of
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.glossaries.listing import TERM_CHARACTERS, tidied, warning_about
from nmt_keras_ol.formats.glossaries.reading import glossary_in
from nmt_keras_ol.formats.glossaries.tables import tsv_file
from nmt_keras_ol.formats.glossaries.tbx import tbx_file
from nmt_keras_ol.server.context import Body, TheEngine, TheProfile, attachment
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.server.guard import LimitedText
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.text.spacing import folded

router = APIRouter()
_Phrase = Annotated[str, Field(max_length=TERM_CHARACTERS)]


class _NewTerm(BaseModel):
    source: _Phrase
    target: _Phrase
    renames: _Phrase = ""  # The source that it had until now


class _Segment(BaseModel):
    source: LimitedText
    target: LimitedText | None = None
    proposed: bool = False


@router.get("/terms")
def list_terms(
    engine: TheEngine,
    profile: TheProfile,
    containing: str = "",
    count: Annotated[int, Query(gt=0, le=1_000_000)] = 50,
) -> dict[str, Any]:
    terms = engine.with_terms(profile, lambda finder: finder.judged() + finder.glossary()[::-1])
    if text := folded(containing):
        terms = [t for t in terms if text in folded(t.source) or text in folded(t.target)]
    proposed = [term._asdict() for term in terms if term.origin == "proposed"]
    terms = [term for term in terms if term.origin != "proposed"]
    listed = [term._asdict() for term in terms[:count]]
    return {"total": len(terms), "terms": listed, "proposed": proposed[:count]}


@router.put("/terms")
def put_term(engine: TheEngine, profile: TheProfile, term: _NewTerm) -> dict[str, Any]:
    source, target, old = tidied(term.source), tidied(term.target), tidied(term.renames)
    if not (key_of(source) and key_of(target)):
        raise InputError("A term needs text in both its source and its target")
    replaced = _replaced(engine, profile, [(source, target)])
    is_renamed = bool(key_of(old)) and name_of(old) != name_of(source)
    ids = engine.teach(profile, [_change(old, "")] * is_renamed + [_change(source, target)])
    return {"id": ids[-1], "first": ids[0], "replaced": replaced[0][0].target if replaced else None}


@router.delete("/terms")
def remove_term(engine: TheEngine, profile: TheProfile, source: str) -> dict[str, Any]:
    key = key_of(source := tidied(source))
    terms = engine.with_terms(profile, lambda finder: finder.judged() + finder.glossary())
    if not (alike := [term for term in terms if key_of(term.source) == key]):
        raise HTTPException(404, f"The profile {profile} has no term {source[:TERM_CHARACTERS]}")
    # Both "IT" and "it" may be terms.
    term = next((each for each in alike if each.source == source), alike[0])
    [number] = engine.teach(profile, [_change(term.source, "")])
    return {"id": number, "taught_by": _taught_by(engine, profile, term)}


@router.post("/terms/import")
def import_terms(engine: TheEngine, profile: TheProfile, name: str, body: Body) -> dict[str, Any]:
    terms, warnings = glossary_in(body, name, engine.languages, "utf-8")
    if replaced := _replaced(engine, profile, terms):
        cases = [f"{old.source} is now {new}, not {old.target}" for old, new in replaced]
        warnings.append(warning_about(name, "replaced in the glossary", cases))
    ids = engine.import_file(profile, name, [_change(*pair) for pair in terms])
    return {"imported": len(ids), "warnings": warnings, "first": ids[0], "last": ids[-1]}


@router.get("/terms.tsv")
def export_as_text(engine: TheEngine, profile: TheProfile) -> Response:
    return attachment(tsv_file(_pairs(engine, profile), engine.languages), f"{profile}-terms.tsv")


@router.get("/terms.tbx")
def export_as_tbx(engine: TheEngine, profile: TheProfile) -> Response:
    if not (pairs := _pairs(engine, profile)):
        raise HTTPException(404, f"The profile {profile} has no terms, and TBX cannot be empty")
    return attachment(tbx_file(pairs, engine.languages), f"{profile}-terms.tbx")


@router.post("/terms/find")
def find_terms(engine: TheEngine, profile: TheProfile, segment: _Segment) -> list[dict[str, Any]]:
    found = []
    places = engine.with_terms(
        profile, lambda own: own.occurrences(segment.source, segment.proposed)
    )
    for start, end, term in places:
        is_used = term.is_in(segment.target or "", engine.languages[1])
        found.append({"start": start, "end": end, **term._asdict(), "used": is_used})
    return found


def _change(source: str, target: str) -> NewRecord:
    return NewRecord(source, target, None, "term", trains=False)


def _replaced(engine: Engine, profile: str, pairs: Sequence[Pair]) -> list[tuple[Term, str]]:
    """The glossary's terms that these would give another translation, each with that."""
    olds = engine.with_terms(profile, lambda own: [own.given(source) for source, _ in pairs])
    both = zip(olds, pairs, strict=True)
    return [(old, new) for old, (_, new) in both if old and folded(old.target) != folded(new)]


def _taught_by(engine: Engine, profile: str, term: Term) -> list[dict[str, Any]]:
    """The post-edits that have the term, and from which the weights may have the habit."""
    if not engine.has_weights:
        return []
    source, (ours, theirs) = Term(term.target, term.source, term.origin), engine.languages
    return [
        {"id": record.id, "source": record.source, "target": record.target}
        for record in engine.journal.to_train(profile)
        if source.is_in(record.source, ours) and term.is_in(record.target, theirs)
    ]


def _pairs(engine: Engine, profile: str) -> list[Pair]:
    pairs = ((term.source, term.target) for term in engine.with_terms(profile, TermFinder.terms))
    return sorted(pairs, key=lambda pair: folded(pair[0]))
