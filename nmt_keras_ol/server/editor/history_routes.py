"""Routes for what a profile has learned: list it, search it, undo it, export it, import more."""

import io
import json
import time
from collections.abc import Hashable, Iterable, Iterator
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from nmt_keras_ol.adaptation.memory.post_edits import source_key
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.tmx import tmx_file
from nmt_keras_ol.formats.pair_files import dated_pairs_in, oldest_first
from nmt_keras_ol.server.context import Body, TheEngine, TheProfile, attachment
from nmt_keras_ol.server.editor import matches
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.server.guard import TEXT_CHARACTERS, LimitedText
from nmt_keras_ol.server.store.journal import LAST_ID, Import
from nmt_keras_ol.server.store.records import NewRecord, Record

router = APIRouter()
_LISTED = ("id", "source", "target", "origin", "time")
_First = Annotated[int, Path(ge=0, le=LAST_ID)]
_Last = Annotated[int, Query(ge=0, le=LAST_ID)]


@router.get("/status")
def status(engine: TheEngine, profile: TheProfile) -> dict[str, Any]:
    found = {"profile": profile, "languages": engine.languages, "behind": engine.behind(profile)}
    training = engine.training(profile)
    return found | ({"training": training._asdict()} if training else {})


@router.get("/model.keras")
def export_model(engine: TheEngine, profile: TheProfile) -> Response:
    return attachment(engine.checkpoint(profile), f"{profile}.keras")


@router.get("/post-edits")
def post_edits(
    engine: TheEngine,
    profile: TheProfile,
    count: Annotated[int, Query(gt=0, le=1_000_000)] = 50,
    containing: str = "",
    before: Annotated[int, Query(ge=0, le=LAST_ID)] = LAST_ID,
) -> list[dict[str, Any]]:
    records = engine.journal.newest(profile, count, containing, before)
    return [{name: getattr(record, name) for name in _LISTED} for record in records]


@router.delete("/post-edits/{first}")
def undo(
    engine: TheEngine, profile: TheProfile, first: _First, through: _Last = 0
) -> dict[str, int]:
    if not (count := engine.undo(profile, first, max(first, through))):
        raise HTTPException(404, f"The profile {profile} has no post-edit {first}")
    return {"undone": count}


@router.post("/post-edits/{first}/redo")
def redo(
    engine: TheEngine, profile: TheProfile, first: _First, through: _Last = 0
) -> dict[str, int]:
    if not (count := engine.redo(profile, first, max(first, through))):
        raise HTTPException(404, f"The profile {profile} has no undone post-edit {first}")
    return {"redone": count}


@router.get("/post-edits.tmx")
def export(engine: TheEngine, profile: TheProfile, own: bool = False) -> Response:
    if own:
        records = sorted(_own_translations(engine.journal.everything(profile)))
    else:
        records = sorted(engine.journal.in_force_containing(profile, "", LAST_ID))
    pairs = ((record.source, record.target) for record in records)
    # The day of an import says nothing of its translations' age.
    dates = (record.time if record.is_own_work else "" for record in records)
    name = f"{profile}-own.tmx" if own else f"{profile}.tmx"
    return attachment(tmx_file(pairs, engine.languages, dates), name)


@router.get("/imports")
def imports(engine: TheEngine, profile: TheProfile) -> list[Import]:
    return engine.journal.imports.of(profile)


@router.post("/import")
def import_pairs(engine: TheEngine, profile: TheProfile, name: str, body: Body) -> Response:
    """It is all on disk before the answer begins to report progress."""
    pairs = oldest_first(dated_pairs_in(io.BytesIO(body), name, engine.languages, "utf-8"))
    if not pairs:
        raise InputError(f"{name} has no translation from {' to '.join(engine.languages)}")
    if any(len(text) > TEXT_CHARACTERS for pair in pairs for text in pair):
        raise InputError(f"{name} has a segment of over {TEXT_CHARACTERS} characters")

    records = [NewRecord(*pair, None, "import", trains=False) for pair in pairs]
    ids = engine.import_file(profile, name, records)
    lines = (json.dumps(report) + "\n" for report in _progress(engine, profile, ids))
    return StreamingResponse(lines, media_type="application/x-ndjson")


def _own_translations(records: list[Record]) -> Iterable[Record]:
    """The one in force for each source, and any that its document has for it in other places."""
    own = [record for record in records if record.is_own_work]
    in_force = {source_key(record.source): _document_of(record) for record in own}
    final = {
        (record.place, source_key(record.source)): record
        for record in own
        if in_force[source_key(record.source)] == _document_of(record)
    }
    ordered = sorted(final.values())
    return {(source_key(record.source), record.target): record for record in ordered}.values()


def _document_of(record: Record) -> Hashable:
    """A post-edit from another tool is one by itself."""
    return record.place.partition(":")[0] if record.origin == "page" and record.place else record.id


def _progress(engine: Engine, profile: str, ids: list[int]) -> Iterator[dict[str, Any]]:
    started, whole = time.monotonic(), {"total": len(ids), "first": ids[0], "last": ids[-1]}
    for done in filter(None, engine.loading(profile, ids)):
        left = round((time.monotonic() - started) * (len(ids) / done - 1))
        yield {"done": done, "seconds_left": left} | whole


class _Segment(BaseModel):
    source: LimitedText


@router.post("/matches")
def close_matches(
    engine: TheEngine, profile: TheProfile, segment: _Segment
) -> list[dict[str, Any]]:
    return matches.close_matches(engine, profile, segment.source)


@router.get("/concordance")
def concordance(
    engine: TheEngine,
    profile: TheProfile,
    text: Annotated[str, Query(max_length=TEXT_CHARACTERS)],
    count: Annotated[int, Query(gt=0, le=1000)] = 50,
) -> list[dict[str, Any]]:
    return matches.concordance(engine, profile, text, count)
