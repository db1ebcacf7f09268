"""The routes put together. Each also exists under /pair/NAME, /p/NAME, and the two together."""

import sqlite3
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.types import Scope

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.connectors import libretranslate, libretranslate_files, opus_cat, weblate
from nmt_keras_ol.server.connectors.ahead import Ahead
from nmt_keras_ol.server.connectors.watch import Watcher
from nmt_keras_ol.server.context import ThePair, check_profile_without_key, key_in_header
from nmt_keras_ol.server.editor import document_routes, history_routes, profile_routes, term_routes
from nmt_keras_ol.server.engine.engine import LearningFailed
from nmt_keras_ol.server.guard import Guard
from nmt_keras_ol.server.pairs import LanguagePairs, LoadingFailed
from nmt_keras_ol.server.store.records import Deleted
from nmt_keras_ol.settings.server import ServerSettings

_PAGE = Path(__file__).parent / "editor" / "page"
_MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}
_REFUSALS: dict[type[Exception], int] = {  # With the status of each
    HTTPException: 400,  # It brings its own.
    InputError: 400,
    RequestValidationError: 400,
    ValidationError: 400,
    Deleted: 404,
    LoadingFailed: 500,  # After a 503, Weblate would stop asking for the other pairs too.
    LearningFailed: 503,
    sqlite3.Error: 503,
}


class _PageFiles(StaticFiles):
    """Windows's registry may call a script plain text, which no browser would run."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Content-Type"] = _MEDIA_TYPES.get(Path(path).suffix, "text/plain")
        return response


def make_app(pairs: LanguagePairs, settings: ServerSettings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stopped = threading.Event()
        watchers = [
            threading.Thread(target=Watcher(pair, *watched).run, args=(stopped,))
            for pair in pairs
            for watched in pair.watch_files.items()
        ]
        for watcher in watchers:
            watcher.start()
        try:
            yield
        finally:
            stopped.set()
            app.state.ahead.stop()
            for watcher in watchers:
                watcher.join()
            for pair in pairs:
                pair.close()

    # FastAPI's own documentation pages would fetch scripts from outside.
    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.pairs, app.state.settings = pairs, settings
    app.state.ahead, app.state.downloads = Ahead(), libretranslate_files.Downloads()
    routes = APIRouter()
    routes.add_api_route("/", _page, dependencies=[Depends(check_profile_without_key)])
    for router in (libretranslate.router, libretranslate_files.router, weblate.router):
        routes.include_router(router)
    for prefix in opus_cat.PREFIXES:
        routes.include_router(opus_cat.router, prefix=prefix)
    routes.add_api_route("/api/pairs", _list_pairs, dependencies=[Depends(key_in_header)])
    for router in (
        document_routes.router,
        history_routes.router,
        profile_routes.router,
        term_routes.router,
    ):
        routes.include_router(router, prefix="/api", dependencies=[Depends(key_in_header)])
    for prefix in ("", "/p/{profile}", "/pair/{pair}", "/pair/{pair}/p/{profile}"):
        app.include_router(routes, prefix=prefix)
    app.mount("/page", _PageFiles(directory=_PAGE))
    app.add_middleware(Guard, has_key=bool(settings.api_key))
    for kind in _REFUSALS:
        app.add_exception_handler(kind, _refuse)
    return app


def _page() -> FileResponse:
    return FileResponse(_PAGE / "index.html", media_type=_MEDIA_TYPES[".html"])


def _list_pairs(request: Request, own: ThePair) -> list[dict[str, Any]]:
    return [
        {"name": pair.name, "loaded": pair.is_loaded, "current": pair is own}
        for pair in request.app.state.pairs
    ]


def _refuse(_: Request, error: Exception) -> JSONResponse:
    """In LibreTranslate's form."""
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    status = next(status for kind, status in _REFUSALS.items() if isinstance(error, kind))
    message = str(error)
    if isinstance(error, sqlite3.Error):
        message = f"The journal cannot be used, so nothing was stored: {error}"
    elif isinstance(error, RequestValidationError | ValidationError):
        problem = error.errors()[0]
        names = [part for part in problem["loc"] if isinstance(part, str)]
        message = f"{names[-1] if names else 'body'}: {problem['msg']}"
    return JSONResponse({"error": message}, status)
