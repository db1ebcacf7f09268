"""What a route learns from a request: its pair, profile and fields, and whether it has the key."""

import hmac
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request, Response

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.server.pairs import LanguagePair, LanguagePairs
from nmt_keras_ol.server.store.profile_names import well_formed
from nmt_keras_ol.settings.server import DEFAULT_PROFILE


async def _pairs(request: Request) -> LanguagePairs:
    """All of them, or the one that the address names."""
    pairs, name = request.app.state.pairs, request.path_params.get("pair")
    if name is None:
        return pairs
    if pair := pairs.named(name):
        return LanguagePairs([pair], pairs.store_folder)
    raise HTTPException(404, f"There is no such pair, but {', '.join(p.name for p in pairs)}")


async def _pair(request: Request) -> LanguagePair:
    return (await _pairs(request)).first


def _engine(pair: "ThePair") -> Engine:
    return pair.engine()


def _profile(request: Request, pair: "ThePair") -> str:
    return profile_in(pair, request)


def check_profile_without_key(request: Request, pair: "ThePair") -> None:
    """For a route that needs no key. A stranger is not told which names exist."""
    if request.app.state.settings.api_key:
        well_formed(request.path_params.get("profile", DEFAULT_PROFILE))
    else:
        profile_in(pair, request)


def profile_in(pair: LanguagePair, request: Request) -> str:
    """The one that the address names."""
    return pair.journal.profile_names.checked(request.path_params.get("profile", DEFAULT_PROFILE))


async def _fields(request: Request) -> dict[str, Any]:
    """From the address, and from JSON or a form. A repeated field is a list."""
    items: list[tuple[str, Any]] = request.query_params.multi_items()
    body: Any = {}
    if "json" in request.headers.get("content-type", ""):
        try:
            body = await request.json()
        except (RecursionError, ValueError):
            body = None
        if not isinstance(body, dict):
            raise InputError("The body is not a JSON object")
    else:
        items += (await request.form()).multi_items()
    lists: dict[str, list[Any]] = {}
    for name, value in items:
        lists.setdefault(name, []).append(value)
    fields = {name: values if len(values) > 1 else values[0] for name, values in lists.items()}
    fields |= body
    check_key(request, fields.get("api_key") or fields.get("key"))
    return dict(fields)


async def _body(request: Request) -> bytes:
    return await request.body()


async def key_in_header(request: Request) -> None:
    check_key(request, request.query_params.get("api_key"))


def check_key(request: Request, given: Any) -> None:
    wanted = request.app.state.settings.api_key
    given = given or request.headers.get("authorization", "").removeprefix("Bearer ")
    if wanted and not hmac.compare_digest(str(given).encode(errors="replace"), wanted.encode()):
        raise HTTPException(403, "Invalid API key")


def with_warning(answer: dict[str, Any], warning: str | None) -> dict[str, Any]:
    return answer | {"warning": warning} if warning else answer


def attachment(content: bytes, name: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    headers = {"Content-Disposition": disposition}
    return Response(content, media_type="application/octet-stream", headers=headers)


ThePairs = Annotated[LanguagePairs, Depends(_pairs)]
ThePair = Annotated[LanguagePair, Depends(_pair)]
TheEngine = Annotated[Engine, Depends(_engine)]
TheProfile = Annotated[str, Depends(_profile)]
Fields = Annotated[dict[str, Any], Depends(_fields)]
Body = Annotated[bytes, Depends(_body)]
