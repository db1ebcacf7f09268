"""Routes for what a profile has learned: list it, undo it, export it, and import more."""

import io
import itertools
import json
import sqlite3
import time
from collections.abc import Hashable, Iterable, Iterator
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse

from nmt_keras_ol.adaptation.memory.post_edits import source_key
from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.tmx import tmx_file
from nmt_keras_ol.formats.pair_files import dated_pairs_in, oldest_first
from nmt_keras_ol.server.context import Body, Profile, TheEngine, attachment
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.imports import Import
from nmt_keras_ol.server.journal import LAST_ID
from nmt_keras_ol.server.limits import TEXT_CHARACTERS
from nmt_keras_ol.server.records import Lesson, Record

router = APIRouter()
_LISTED = ("id", "source", "target", "origin", "time")
_First = Annotated[int, Path(ge=0, le=LAST_ID)]
_Last = Annotated[int, Query(ge=0, le=LAST_ID)]


@router.get("/status")
def status(engine: TheEngine, profile: Profile) -> dict[str, Any]:
    return {
        "profile": profile,
        "languages": engine.languages,
        "profiles": engine.journal.counts(),
        "behind": engine.behind(profile),
    }


@router.get("/post-edits")
def post_edits(
    engine: TheEngine,
    profile: Profile,
    count: Annotated[int, Query(gt=0, le=1_000_000)] = 50,
    containing: str = "",
    before: Annotated[int, Query(ge=0, le=LAST_ID)] = LAST_ID,
) -> list[dict[str, Any]]:
    records = engine.journal.newest(profile, count, containing, before)
    return [{name: getattr(record, name) for name in _LISTED} for record in records]


@router.delete("/post-edits/{first}")
def undo(engine: TheEngine, profile: Profile, first: _First, through: _Last = 0) -> dict[str, int]:
    if not (count := engine.undo(profile, first, max(first, through))):
        raise HTTPException(404, f"The profile {profile} has no post-edit {first}")
    return {"undone": count}


@router.post("/post-edits/{first}/redo")
def redo(engine: TheEngine, profile: Profile, first: _First, through: _Last = 0) -> dict[str, int]:
    if not (count := engine.redo(profile, first, max(first, through))):
        raise HTTPException(404, f"The profile {profile} has no undone post-edit {first}")
    return {"redone": count}


@router.get("/post-edits.tmx")
def export(engine: TheEngine, profile: Profile, own: bool = False) -> Response:
    records = engine.journal.everything(profile)
    records = sorted(_own_translations(records) if own else _in_force(records))
    pairs = ((record.source, record.target) for record in records)
    # The day of an import says nothing of its translations' age.
    dates = (record.time if record.is_own_work else "" for record in records)
    name = f"{profile}-own.tmx" if own else f"{profile}.tmx"
    return attachment(tmx_file(pairs, engine.languages, dates), name)


@router.get("/imports")
def imports(engine: TheEngine, profile: Profile) -> list[Import]:
    return engine.journal.imports.of(profile)


@router.post("/import")
def import_pairs(engine: TheEngine, profile: Profile, name: str, body: Body) -> Response:
    """Into the memory alone. The answer is a line of JSON for each part that is on disk."""
    pairs = oldest_first(dated_pairs_in(io.BytesIO(body), name, engine.languages, "utf-8"))
    if not pairs:
        raise InputError(f"{name} has no translation from {' to '.join(engine.languages)}")
    if any(len(text) > TEXT_CHARACTERS for pair in pairs for text in pair):
        raise InputError(f"{name} has a segment of over {TEXT_CHARACTERS} characters")

    import_id = engine.journal.imports.begin(profile, name)
    lessons = [Lesson(*pair, None, "import", trains=False, import_id=import_id) for pair in pairs]
    reports = _import_in_parts(engine, profile, lessons)
    first = next(reports)  # Until the answer begins, a refusal can have its own status.
    lines = (json.dumps(report) + "\n" for report in itertools.chain([first], reports))
    return StreamingResponse(lines, media_type="application/x-ndjson")


def _in_force(records: list[Record]) -> Iterable[Record]:
    ranked = sorted(records, key=lambda record: record.rank)
    return {source_key(record.source): record for record in ranked}.values()


def _own_translations(records: list[Record]) -> Iterable[Record]:
    """Each different one, but not a segment's first try that was then corrected."""
    own = (record for record in records if record.is_own_work)
    final = {_segment_of(record): record for record in own}.values()
    return {(source_key(each.source), each.target): each for each in sorted(final)}.values()


def _segment_of(record: Record) -> Hashable:
    is_in_a_document = record.origin == "page" and record.place
    return (record.place, record.source) if is_in_a_document else record.id


def _import_in_parts(
    engine: Engine, profile: str, lessons: list[Lesson]
) -> Iterator[dict[str, Any]]:
    started, done = time.monotonic(), 0
    report: dict[str, Any] = {}
    for chunk in chunks(lessons):
        try:
            ids = engine.teach(profile, chunk)
        except sqlite3.Error as error:
            if not done:
                raise
            reason = f"The journal cannot be written, so the rest was not stored: {error}"
            yield report | {"seconds_left": 0, "error": reason}
            return
        done += len(chunk)
        report = {
            "done": done,
            "total": len(lessons),
            "seconds_left": round((time.monotonic() - started) * (len(lessons) / done - 1)),
            "first": report.get("first", ids[0]),
            "last": ids[-1],
        }
        yield report
