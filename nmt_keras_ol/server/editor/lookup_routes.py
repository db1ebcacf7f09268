"""Routes that look things up in what a profile remembers. They never wait for the model."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from nmt_keras_ol.adaptation.memory.post_edits import source_key
from nmt_keras_ol.server.context import TheEngine, TheProfile
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.server.limits import TEXT_CHARACTERS, LimitedText
from nmt_keras_ol.text.folding import folded

router = APIRouter()
_MATCHES, _LEAST_SIMILARITY = 5, 0.6
_BASE = "memory"  # The origin of what every profile starts with


class _Segment(BaseModel):
    source: LimitedText


@router.post("/matches")
def matches(engine: TheEngine, profile: TheProfile, segment: _Segment) -> list[dict[str, Any]]:
    if not (source := source_key(segment.source)):
        return []
    found = []
    for known, similarity in _closest(source, _sources(engine, profile)):
        score = 100 if known == source else min(int(100 * similarity), 99)
        found.append(_in_force(engine, profile, known) | {"score": score})
    found.sort(key=lambda match: (-match["score"], match["origin"] in ("import", _BASE)))
    return found[:_MATCHES]


@router.get("/concordance")
def concordance(
    engine: TheEngine,
    profile: TheProfile,
    text: Annotated[str, Query(max_length=TEXT_CHARACTERS)],
    count: Annotated[int, Query(gt=0, le=1000)] = 50,
) -> list[dict[str, Any]]:
    if not folded(text):
        return []
    return list(itertools.islice(_containing(engine, profile, text, count), count))


def _sources(engine: Engine, profile: str) -> list[str]:
    base = (post_edit.source for post_edit in engine.base_memory)
    return list(dict.fromkeys([*engine.journal.sources(profile), *base]))


def _closest(source: str, sources: list[str]) -> list[tuple[str, float]]:
    found = process.extract(
        source,
        sources,
        scorer=Levenshtein.normalized_similarity,
        processor=str.casefold,
        score_cutoff=_LEAST_SIMILARITY,
        limit=10 * _MATCHES,  # Of equals, one's own work is yet to be put first.
    )
    return [(known, similarity) for known, similarity, _ in found]


def _in_force(engine: Engine, profile: str, source: str) -> dict[str, Any]:
    if record := engine.journal.in_force(profile, source):
        return {"source": record.source, "target": record.target, "origin": record.origin}
    return {"source": source, "target": engine.base_memory.exact(source), "origin": _BASE}


def _containing(engine: Engine, profile: str, text: str, count: int) -> Iterator[dict[str, Any]]:
    """One's own work, then imports, then the base memory; in each, the newest first."""
    journal, wanted = engine.journal, folded(text)
    for record in journal.in_force_containing(profile, text, count):
        yield {"source": record.source, "target": record.target, "origin": record.origin}
    for source, target, *_ in reversed(list(engine.base_memory)):
        has_text = wanted in folded(source) or wanted in folded(target)
        if has_text and not journal.in_force(profile, source):
            yield {"source": source, "target": target, "origin": _BASE}
