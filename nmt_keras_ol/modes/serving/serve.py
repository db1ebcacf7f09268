"""MODE=serve."""

import functools
import gc
import importlib.util
import ipaddress
import os
import socket
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.modes.serving.served_model import ServedModel, further_models
from nmt_keras_ol.server.store.layout import (
    JOURNAL,
    SERVER_FOLDER,
    journals_in,
    pair_of,
)
from nmt_keras_ol.settings.server import ServerSettings

if TYPE_CHECKING:
    from nmt_keras_ol.server.pairs import LanguagePairs

_SWITCH_SECONDS = 0.0005
_EXTRA = ("fastapi", "filelock", "python_multipart", "standardwebhooks", "uvicorn")


class Serve:
    def __init__(self, run: Run) -> None:
        if not all(map(importlib.util.find_spec, _EXTRA)):
            raise InputError('serve needs its extra: pip install ".[serve]"')
        from nmt_keras_ol.server.store.opening import opened_store

        self._run = run
        self._settings = run.settings.server
        if run.settings.run.mode[-1] != "serve":
            raise InputError("serve runs until it is stopped, so it must be the last MODE")
        with ExitStack() as stack:
            self._socket = stack.enter_context(_bound_socket(self._settings))
            self._models = [ServedModel(run), *further_models(run)]
            self._root = run.output(None, f"{SERVER_FOLDER}/{JOURNAL}").parent
            languages = [model.languages for model in self._models]
            self._databases = stack.enter_context(opened_store(self._root, languages))
            self._resources = stack.pop_all()
        for journal in set(journals_in(self._root)) - {each.path for each in self._databases}:
            run.terminal.log(f"The store also has {pair_of(journal)}, which is not served now")

    def __call__(self) -> None:
        terminal = self._run.terminal
        start_device(terminal)
        import uvicorn

        from nmt_keras_ol.server.app import make_app

        # Each time that a request needs Python again, it would wait 5 ms for a busy import.
        sys.setswitchinterval(_SWITCH_SECONDS)
        with self._resources:
            self._resources.callback(os.umask, os.umask(0o077))  # Weights are a client's too.
            pairs = self._pairs()
            app = make_app(pairs, self._settings, terminal.log, terminal.warn)
            gc.freeze()  # A full collection stops every request, and would visit all of Keras.
            self._socket.listen()
            host, port = self._socket.getsockname()[:2]
            address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
            print(f"Serving at {address}", flush=True)
            for pair in list(pairs)[1:]:
                print(f"{pair.name} is at {address}pair/{pair.name}/", flush=True)
            # No access log: Apertium's protocol has the key and the text in the address.
            config = uvicorn.Config(
                app,
                log_level="warning",
                access_log=False,
                h11_max_incomplete_event_size=2**18,
                timeout_graceful_shutdown=5,
            )
            try:
                uvicorn.Server(config).run([self._socket])
            except KeyboardInterrupt:
                terminal.log("Stopped. Every post-edit is stored.")

    def _pairs(self) -> "LanguagePairs":
        """The first is loaded now, and any other when it is asked for."""
        from nmt_keras_ol.server.pairs import LanguagePair, LanguagePairs

        pairs: list[LanguagePair] = []
        for model, database in zip(self._models, self._databases, strict=True):
            folder = database.path.parent
            load = functools.partial(model.fetch_and_load if pairs else model.load, folder)
            pairs.append(LanguagePair(model.languages, database, load, model.watch_files))
        pairs[0].load()
        return LanguagePairs(pairs, self._root)


def _bound_socket(settings: ServerSettings) -> socket.socket:
    place = f"HOST={settings.host} PORT={settings.port}"
    try:
        address = ipaddress.ip_address(settings.host.replace("localhost", "127.0.0.1"))
    except ValueError:
        address = None
    if not (settings.api_key or (address and address.is_loopback)):
        raise InputError(f"HOST={settings.host} may be open to other machines: set API_KEY")
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    # asyncio turns Nagle's algorithm off only if the protocol is named.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((str(address or settings.host), settings.port))
    except OSError as error:
        listener.close()
        raise InputError(f"Cannot listen at {place}: {error.strerror}") from None
    return listener
