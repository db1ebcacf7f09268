"""What every request must pass: it comes from no other site, and it keeps to the limits."""

import ipaddress
import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TEXT_CHARACTERS = 10_000
REQUEST_TEXTS, REQUEST_CHARACTERS = 200, 50_000
BODY_BYTES, UPLOAD_BYTES = 2**20, 32 * 2**20
DOCUMENT_SEGMENTS = 5_000
SEGMENT_NUMBERS = 2**31  # Splitting adds numbers to those of the file.

LimitedText = Annotated[str, Field(max_length=TEXT_CHARACTERS)]
_UPLOADS = ("/api/documents", "/api/import", "/terms/import", "/translate_file", "/Customize")
# With a key, any site may call these, as LibreTranslate's web clients do.
_FOR_ANY_SITE = re.compile(
    r"(/pair/[^/]+)?(/p/[^/]+)?/(detect|download_file/[^/]+|frontend/settings|health|languages"
    r"|suggest|translate|translate_file)"
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """With no key, the server answers only to this machine's own names (against DNS rebinding)."""

    def __init__(self, app: ASGIApp, has_key: bool) -> None:
        self._app = app
        self._has_key = has_key
        self._for_any_site = CORSMiddleware(
            self._limited, ["*"], ["GET", "POST"], allow_headers=["Authorization"]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if self._has_key and _FOR_ANY_SITE.fullmatch(scope["path"]):
            return await self._for_any_site(scope, receive, send)
        await self._limited(scope, receive, send, self._foreign(scope, Headers(scope=scope)))

    async def _limited(
        self, scope: Scope, receive: Receive, send: Send, refusal: HTTPException | None = None
    ) -> None:
        limit, received = UPLOAD_BYTES if scope["path"].endswith(_UPLOADS) else BODY_BYTES, 0
        too_large = HTTPException(413, f"The request is over the limit of {limit // 2**20} MiB")

        async def receive_counting() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise too_large
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        is_large = int(Headers(scope=scope).get("content-length", 0)) > limit
        refusal = refusal or (too_large if is_large else None)
        app = JSONResponse({"error": refusal.detail}, refusal.status_code) if refusal else self._app
        await app(scope, receive_counting, send_with_headers)

    def _foreign(self, scope: Scope, headers: Headers) -> HTTPException | None:
        host, site = headers.get("host", ""), headers.get("sec-fetch-site")
        if not (self._has_key or _is_this_machine(host)):
            return HTTPException(403, "With no API_KEY, use the name localhost or 127.0.0.1")
        if scope["method"] == "GET" and scope["path"].endswith("/"):
            return None  # Any site may link to the page, which holds no text and cannot be framed.
        # Behind a proxy the host may be rewritten, so the browser's own verdict goes first.
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        is_own = site in ("same-origin", "none") if site else origin == host
        return None if is_own else HTTPException(403, "Requests from other sites are refused")


def _is_this_machine(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
