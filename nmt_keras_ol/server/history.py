"""Routes for what a profile has learned: list it, undo it, export it, and import more."""

import io
import itertools
import json
import sqlite3
import time
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse

from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.memory.post_edits import source_key
from nmt_keras_ol.server.context import Body, Profile, TheEngine, attachment
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.journal import LAST_ID, Lesson
from nmt_keras_ol.server.limits import TEXT_CHARACTERS
from nmt_keras_ol.text.formats.tmx import tmx_file
from nmt_keras_ol.text.pair_files import pairs_in

router = APIRouter()
_LISTED = ("id", "source", "target", "origin", "time")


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
) -> list[dict[str, Any]]:
    records = engine.journal.newest(profile, count, containing)
    return [{name: getattr(record, name) for name in _LISTED} for record in records]


@router.delete("/post-edits/{first}")
def undo(
    engine: TheEngine,
    profile: Profile,
    first: Annotated[int, Path(ge=0, le=LAST_ID)],
    through: Annotated[int, Query(ge=0, le=LAST_ID)] = 0,
) -> dict[str, int]:
    if not (count := engine.undo(profile, first, max(first, through))):
        raise HTTPException(404, f"The profile {profile} has no post-edit {first}")
    return {"undone": count}


@router.get("/post-edits.tmx")
def export(engine: TheEngine, profile: Profile) -> Response:
    newest = {source_key(r.source): r for r in engine.journal.everything(profile)}
    pairs = ((record.source, record.target) for record in sorted(newest.values()))
    return attachment(tmx_file(pairs, engine.languages), f"{profile}.tmx")


@router.post("/import")
def import_pairs(engine: TheEngine, profile: Profile, name: str, body: Body) -> Response:
    """Into the memory alone. The answer is a line of JSON for each part that is on disk."""
    pairs = list(pairs_in(io.BytesIO(body), name, engine.languages, "utf-8"))
    if not pairs:
        raise InputError(f"{name} has no translation from {' to '.join(engine.languages)}")
    if any(len(text) > TEXT_CHARACTERS for pair in pairs for text in pair):
        raise InputError(f"{name} has a segment of over {TEXT_CHARACTERS} characters")

    reports = _import_in_parts(engine, profile, pairs)
    first = next(reports)  # Until the answer begins, a refusal can have its own status.
    lines = (json.dumps(report) + "\n" for report in itertools.chain([first], reports))
    return StreamingResponse(lines, media_type="application/x-ndjson")


def _import_in_parts(
    engine: Engine, profile: str, pairs: list[tuple[str, str]]
) -> Iterator[dict[str, Any]]:
    started, done = time.monotonic(), 0
    report: dict[str, Any] = {}
    for chunk in chunks(pairs):
        try:
            ids = engine.teach(profile, [Lesson(*pair, None, "import", False) for pair in chunk])
        except sqlite3.Error as error:
            if not done:
                raise
            reason = f"The journal cannot be written, so the rest was not stored: {error}"
            yield report | {"seconds_left": 0, "error": reason}
            return
        done += len(chunk)
        report = {
            "done": done,
            "total": len(pairs),
            "seconds_left": round((time.monotonic() - started) * (len(pairs) / done - 1)),
            "first": report.get("first", ids[0]),
            "last": ids[-1],
        }
        yield report
