"""The real app on a real port, round a model that translates word for word.

It can answer late, fail, hang, and stop and start again, as a server on a laptop does.
"""

import asyncio
import re
import socket
import threading
import time
from types import SimpleNamespace

import httpx
import uvicorn
from starlette.responses import JSONResponse

from tests.server.stand_in import Parts

_WORDS = {
    "Open": "Ouvrez", "Close": "Fermez", "Lock": "Bloquez", "Clean": "Nettoyez", "Press": "Pressez",
    "the": "le", "cover": "capot", "tray": "bac", "filter": "filtre", "and": "et", "then": "puis",
    "files": "fichiers", "file": "fichier", "Saved": "Enregistré", "of": "sur",
}  # fmt: skip
_FATES = [*[None] * 11, *["late"] * 3, "lost request", "lost answer"]
_OUTAGE = JSONResponse({"error": "The proxy has lost it"}, 502)


def word_for_word(text, terms=()):
    words = _WORDS | dict(terms)
    return re.sub(r"<[^<>]*>|\w+", lambda word: words.get(word[0], word[0]), text)


def translating_word_for_word(parts, writes_terms=lambda: False):
    def searched(text, memory):
        terms = parts.pipeline.terms_of(memory).terms() if writes_terms() else []
        return word_for_word(text, {term.source: term.target for term in terms})

    def translate(texts, memory, *_):
        return [memory.exact(text) or searched(text, memory) for text in texts]

    def n_best(texts, n, memory, *_):
        found = ([memory.exact(text), searched(text, memory)] for text in texts)
        return [[SimpleNamespace(text=text) for text in own if text][:n] for own in found]

    def complete(source, prefix, memory, *_):
        [whole] = translate([source], memory)
        if whole.startswith(prefix):
            return whole
        return " ".join([prefix.rstrip(), *whole.split()[len(prefix.split()) :]])

    parts.pipeline.translate, parts.pipeline.complete = translate, complete
    parts.pipeline.n_best = n_best
    return parts


class LiveServer:
    def __init__(self, folder):
        self.folder, self.port = folder, 0
        self.delay = 0  # Of each answer, in seconds
        self.is_hanging = False
        self.crash_at = None  # It stops after doing the next such request, before it answers.
        self.crashes = 0
        self.writes_terms = False  # Whether its translations have the profile's terms
        self.chance = None  # With a random generator, some requests and answers are late or lost.
        self._restarting = None
        self.start()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def start(self):
        self.parts = translating_word_for_word(
            Parts(self.folder, weights=False), lambda: self.writes_terms
        )
        self.app = self.parts.client().app
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        config = uvicorn.Config(self._serve, interface="asgi3", lifespan="off", log_level="error")
        self._server, self._loop = uvicorn.Server(config), asyncio.new_event_loop()
        serving = self._server.serve([listener])
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(serving,))
        self._thread.start()
        while not self._server.started:
            time.sleep(0.01)

    def stop(self):
        self._loop.call_soon_threadsafe(self._drop_connections)
        self._thread.join()
        self._loop.close()
        self.parts.close()

    def wait_until_up(self):
        if self._restarting:
            self._restarting.join()

    def settle(self):
        """Back to a server that runs, and answers at once."""
        self.delay, self.is_hanging, self.crash_at = 0, False, None
        self.writes_terms, self.chance = False, None
        self.wait_until_up()
        if not self._thread.is_alive():
            self.start()

    def _drop_connections(self):
        self._server.should_exit = True
        for listener in self._server.servers:
            listener.close()
        for connection in list(self._server.server_state.connections):
            connection.transport.abort()

    def _restart(self):
        self._thread.join()
        self._loop.close()
        self.parts.close()
        self.start()

    async def _serve(self, scope, receive, send):
        is_the_pages = "/api/" in scope["path"] and b"referer" in dict(scope["headers"])
        fate = self.chance.choice(_FATES) if is_the_pages and self.chance else None
        if fate == "lost request":
            return await _OUTAGE(scope, receive, send)

        async def send_late(message):
            if fate == "lost answer":
                if message["type"] == "http.response.start":
                    await _OUTAGE(scope, receive, send)
                return
            if is_the_pages and message["type"] == "http.response.start":
                if self.crash_at and re.search(self.crash_at, scope["path"]):
                    self.crash_at, self.crashes = None, self.crashes + 1
                    self._drop_connections()
                    self._restarting = threading.Thread(target=self._restart)
                    self._restarting.start()
                await asyncio.sleep(0.2 if fate == "late" else self.delay)
            await send(message)

        while is_the_pages and self.is_hanging and not self._server.should_exit:
            await asyncio.sleep(0.02)
        await self.app(scope, receive, send_late)
