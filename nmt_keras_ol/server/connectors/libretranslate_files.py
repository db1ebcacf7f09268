"""LibreTranslate's translation of a whole file, which is then fetched from an address."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.datastructures import UploadFile

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Document, Filling
from nmt_keras_ol.formats.pair_files import open_document
from nmt_keras_ol.server.connectors.libretranslate import ENDINGS, Direction
from nmt_keras_ol.server.context import Fields, ThePairs, attachment, profile_in
from nmt_keras_ol.server.engine.profile_check import ProfileCheck, as_warnings
from nmt_keras_ol.server.guard import DOCUMENT_SEGMENTS, TEXT_CHARACTERS, UPLOAD_BYTES
from nmt_keras_ol.server.store.records import Deleted

router = APIRouter()
KEPT_SECONDS, KEPT_BYTES = 30 * 60, 4 * UPLOAD_BYTES


class _Download(NamedTuple):
    profile: str
    name: str
    content: bytes
    made: float


class Downloads:
    """They are kept in RAM alone. The address stands for the key, which clients do not send."""

    def __init__(self) -> None:
        self._kept: dict[str, _Download] = {}  # The oldest comes first.
        self._under_way: dict[str, str] = {}  # The profile of each token
        self._lock = threading.Lock()

    @contextmanager
    def making(self, profile: str, name: str) -> Iterator[str]:
        """Yields the token of a file that is yet to be translated, and given to `add`."""
        token = f"{secrets.token_urlsafe(24)}{PureWindowsPath(name).suffix}"
        with self._lock:
            self._under_way[token] = profile
        try:
            yield token
        finally:
            with self._lock:
                self._under_way.pop(token, None)

    def add(self, token: str, name: str, content: bytes) -> None:
        with self._lock:
            if token not in self._under_way:
                raise Deleted("The profile was deleted during the translation")
            self._make_room(len(content))
            self._kept[token] = _Download(self._under_way[token], name, content, time.monotonic())

    def forget(self, profile: str) -> bool:
        """Returns whether it had any."""
        with self._lock:
            before = len(self._kept) + len(self._under_way)
            self._kept = {t: each for t, each in self._kept.items() if each.profile != profile}
            self._under_way = {t: own for t, own in self._under_way.items() if own != profile}
            return len(self._kept) + len(self._under_way) < before

    def get(self, token: str) -> _Download | None:
        with self._lock:
            self._make_room(0)
            return self._kept.get(token)

    def _make_room(self, size: int) -> None:
        size += sum(len(download.content) for download in self._kept.values())
        for token, download in list(self._kept.items()):
            if size > KEPT_BYTES or time.monotonic() > download.made + KEPT_SECONDS:
                size -= len(self._kept.pop(token).content)


@router.post("/translate_file")
def translate_file(request: Request, pairs: ThePairs, fields: Fields) -> dict[str, Any]:
    asked, upload = Direction(**fields), fields.get("file")
    if not (isinstance(upload, UploadFile) and upload.filename):
        raise InputError("file: send one file, in a multipart form")
    path, content = PureWindowsPath(upload.filename), upload.file.read()  # It knows both slashes.
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path.name} must end in one of {', '.join(ENDINGS)}")
    pair = asked.pair_in(pairs, "")
    if asked.source == "auto" and len(pairs.matching(None, asked.target)) > 1:
        raise InputError(f"source: name it, as several languages translate into {asked.target}")
    profile = profile_in(pair, request)
    document = open_document(content, path.name, pair.languages, "utf-8")
    numbers = document.to_fill()
    sources = [document.entries[number].source for number in numbers]
    if len(sources) > DOCUMENT_SEGMENTS or max(map(len, sources), default=0) > TEXT_CHARACTERS:
        raise InputError(
            f"{path.name} has over {DOCUMENT_SEGMENTS} segments, or one of over {TEXT_CHARACTERS} "
            "characters: use MODE=translate"
        )
    name = f"{path.stem}_{pair.languages[1]}{path.suffix.lower().replace('.pot', '.po')}"
    with request.app.state.downloads.making(profile, name) as token:
        texts = dict(zip(numbers, pair.engine().translate(profile, sources), strict=True))
        translated, warnings = _filled(document, texts, ProfileCheck(pair.engine(), profile))
        request.app.state.downloads.add(token, name, translated)
    answer: dict[str, Any] = {"translatedFileUrl": f"{request.base_url}download_file/{token}"}
    extras = {"warnings": warnings, "notices": document.notices}
    return answer | {name: lines for name, lines in extras.items() if lines}


def _filled(
    document: Document, texts: dict[int, str], check: ProfileCheck
) -> tuple[bytes, list[dict[str, Any]]]:
    """The file with these drafts, and their warnings."""
    fillings, warnings = {}, []
    for number, text in texts.items():
        entry = document.entries[number]
        found = check.findings(entry.source, text, entry.plural)
        fillings[number] = Filling(text, False, notes=tuple(each.message for each in found))
        where = {"segment": number + 1, "source": entry.source}
        warnings += [warning | where for warning in as_warnings(found)]
    return document.filled(fillings), warnings


@router.get("/download_file/{token}")
def download_file(request: Request, token: str) -> Response:
    if not (download := request.app.state.downloads.get(token)):
        raise HTTPException(404, f"There is no such file. One is kept {KEPT_SECONDS // 60} minutes")
    return attachment(download.content, download.name)
