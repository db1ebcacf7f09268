"""The routes put together. Each also exists under /p/NAME, for that profile."""

import sqlite3
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server import connectors, editing, history, lookup, profile_routes, weblate
from nmt_keras_ol.server.context import Profile, key_in_header
from nmt_keras_ol.server.database import Database
from nmt_keras_ol.server.documents import NoSuchDocument
from nmt_keras_ol.server.engine import Engine, LearningFailed
from nmt_keras_ol.server.guard import Guard
from nmt_keras_ol.server.watch import Watcher
from nmt_keras_ol.settings.server import ServerSettings

_PAGE = Path(__file__).parent / "page"
_REFUSALS = (
    HTTPException,
    InputError,
    LearningFailed,
    NoSuchDocument,
    RequestValidationError,
    ValidationError,
    sqlite3.Error,
)


def make_app(
    engine: Engine,
    database: Database,
    settings: ServerSettings,
    log: Callable[[str], None],
    warn: Callable[[str], None],
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stopped = threading.Event()
        watchers = [
            threading.Thread(target=Watcher(engine, *watched, log, warn).run, args=(stopped,))
            for watched in (settings.watch_files or {}).items()
        ]
        for watcher in watchers:
            watcher.start()
        try:
            yield
        finally:
            stopped.set()
            for watcher in watchers:
                watcher.join()
            engine.close()

    # FastAPI's own documentation pages would fetch scripts from outside.
    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.engine, app.state.database, app.state.settings = engine, database, settings
    routes = APIRouter()
    routes.add_api_route("/", _page)
    routes.include_router(connectors.router)
    routes.include_router(weblate.router)
    for router in (editing.router, history.router, lookup.router, profile_routes.router):
        routes.include_router(router, prefix="/api", dependencies=[Depends(key_in_header)])
    for prefix in ("", "/p/{profile}"):
        app.include_router(routes, prefix=prefix)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_middleware(Guard, has_key=bool(settings.api_key))
    for kind in _REFUSALS:
        app.add_exception_handler(kind, _refuse)
    return app


def _page(_: Profile) -> FileResponse:
    return FileResponse(_PAGE / "index.html")


def _refuse(_: Request, error: Exception) -> JSONResponse:
    """In LibreTranslate's form."""
    status, message = 400, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, NoSuchDocument):
        status, message = 404, "This profile has no such document or segment"
    elif isinstance(error, sqlite3.Error):
        status, message = 503, f"The journal cannot be used, so nothing was stored: {error}"
    elif isinstance(error, LearningFailed):
        status = 503
    elif isinstance(error, RequestValidationError | ValidationError):
        problem = error.errors()[0]
        names = [part for part in problem["loc"] if isinstance(part, str)]
        message = f"{names[-1] if names else 'body'}: {problem['msg']}"
    return JSONResponse({"error": message}, status)
