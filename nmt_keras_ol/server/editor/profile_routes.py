"""Routes that list, make and delete profiles."""

import functools
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.context import ThePair
from nmt_keras_ol.server.guard import LimitedText
from nmt_keras_ol.server.pairs import LanguagePairs
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.layout import pair_of
from nmt_keras_ol.server.store.profile_names import ProfileNames
from nmt_keras_ol.server.store.whole_store import erase_everywhere, erase_profile, unserved_journals

router = APIRouter()


class _NewProfile(BaseModel):
    name: LimitedText


@router.get("/profiles")
def list_profiles(pair: ThePair) -> list[dict[str, Any]]:
    counts = pair.journal.counts()
    names = pair.journal.profile_names.all()
    return [{"name": name, "post_edits": counts.get(name, 0)} for name in names]


@router.post("/profiles")
def create_profile(pair: ThePair, new: _NewProfile) -> dict[str, str]:
    return {"name": pair.journal.profile_names.create(new.name.strip())}


@router.get("/profiles/{name}")
def what_a_deletion_takes(request: Request, pair: ThePair, name: str) -> list[dict[str, Any]]:
    name, pairs = pair.journal.profile_names.checked(name), request.app.state.pairs
    with unserved_journals(pairs.store_folder, pairs.databases) as others:
        found = {
            pair_of(database.path): ProfileNames(database).contents(name)
            for database in [*pairs.databases, *others]
        }
    return [
        {"pair": its_name, "post_edits": count, "documents": documents}
        for its_name, (count, documents) in found.items()
        if count or documents
    ]


@router.delete("/profiles/{name}")
def delete_profile(request: Request, pair: ThePair, name: str) -> dict[str, bool]:
    """In every pair of the store, since a client has asked to be forgotten."""
    name = pair.journal.profile_names.checked(name)
    pairs: LanguagePairs = request.app.state.pairs
    if any(name in each.watch_files for each in pairs):
        raise InputError(f"{name} would be learned again: first take it out of WATCH_FILES")
    with unserved_journals(pairs.store_folder, pairs.databases) as others:
        erasers: dict[Database, Callable[[str], None]]
        erasers = {each.database: each.delete_profile for each in pairs}
        erasers |= {each: functools.partial(erase_profile, each) for each in others}
        erasers = {each: erasers[each] for each in erasers if name in ProfileNames(each).all()}
        if not (request.app.state.downloads.forget(name) or erasers):
            raise HTTPException(404, f"There is no profile {name}")
        if faults := erase_everywhere(pairs.store_folder, name, erasers):
            raise HTTPException(503, ". ".join(faults))
    return {"removed": True}
