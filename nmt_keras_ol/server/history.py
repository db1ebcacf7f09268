"""Routes for what a profile has learned: list it, undo it, export it, and import more."""

import io
import json
import time
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse

from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.memory.post_edits import source_key
from nmt_keras_ol.server.context import Body, Profile, TheEngine, attachment
from nmt_keras_ol.server.journal import Lesson
from nmt_keras_ol.server.limits import TEXT_CHARACTERS
from nmt_keras_ol.text.formats.tmx import tmx_file
from nmt_keras_ol.text.pair_files import pairs_in

router = APIRouter()
_LISTED = ("id", "source", "target", "origin", "time")
_LAST_ID = 2**63 - 1


@router.get("/status")
def status(engine: TheEngine, profile: Profile) -> dict[str, Any]:
    return {"profile": profile, "languages": engine.languages, "profiles": engine.journal.counts()}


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
    first: Annotated[int, Path(ge=0, le=_LAST_ID)],
    through: Annotated[int, Query(ge=0, le=_LAST_ID)] = 0,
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

    def progress() -> Iterator[str]:
        started, done, first = time.monotonic(), 0, 0
        for chunk in chunks(pairs):
            ids = engine.teach(profile, [Lesson(*pair, None, "import", False) for pair in chunk])
            done, first = done + len(chunk), first or ids[0]
            left = round((time.monotonic() - started) * (len(pairs) / done - 1))
            report = {"done": done, "total": len(pairs), "seconds_left": left}
            yield json.dumps(report | {"first": first, "last": ids[-1]}) + "\n"

    return StreamingResponse(progress(), media_type="application/x-ndjson")
