"""Routes that list, make and delete profiles."""

from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.context import TheEngine, ThePair
from nmt_keras_ol.server.limits import Text

router = APIRouter()


class _NewProfile(BaseModel):
    name: Text


@router.get("/profiles")
def list_profiles(engine: TheEngine) -> list[dict[str, Any]]:
    counts = engine.journal.counts()
    names = engine.journal.profile_names.all()
    return [{"name": name, "post_edits": counts.get(name, 0)} for name in names]


@router.post("/profiles")
def create_profile(engine: TheEngine, new: _NewProfile) -> dict[str, str]:
    return {"name": engine.journal.profile_names.create(new.name.strip())}


@router.delete("/profiles/{name}")
def delete_profile(pair: ThePair, engine: TheEngine, name: str) -> dict[str, bool]:
    name = engine.journal.profile_names.checked(name)
    if name not in engine.journal.profile_names.all():
        raise HTTPException(404, f"There is no profile {name}")
    if name in pair.watch_files:
        raise InputError(f"{name} would be learned again: first take it out of WATCH_FILES")
    engine.delete_profile(name)
    return {"removed": True}
