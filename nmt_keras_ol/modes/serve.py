"""MODE=serve."""

import importlib.util
import ipaddress
import socket
from contextlib import ExitStack
from typing import TYPE_CHECKING

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.memory.post_edits import Memory
from nmt_keras_ol.modes.devices import start_tensorflow
from nmt_keras_ol.modes.run import Run
from nmt_keras_ol.settings.server import ServerSettings
from nmt_keras_ol.storage import fingerprint

if TYPE_CHECKING:
    from nmt_keras_ol.server.engine import Engine
    from nmt_keras_ol.server.shared_model import SharedModel

_EXTRA = ("fastapi", "filelock", "python_multipart", "standardwebhooks", "uvicorn")


class Serve:
    def __init__(self, run: Run) -> None:
        if not all(map(importlib.util.find_spec, _EXTRA)):
            raise InputError('serve needs its extra: pip install ".[serve]"')
        from nmt_keras_ol.server.database import Database

        self._run = run
        self._settings = settings = run.settings.server
        if run.settings.run.mode[-1] != "serve":
            raise InputError("serve runs until it is stopped, so it must be the last MODE")
        online = run.settings.online
        rule = online.model_copy(update={"memory": online.memory is not False})
        self._rule = rule = rule.with_tuned_defaults()
        if settings.watch_files and rule.online_optimizer == "none" and not rule.memory:
            raise InputError(
                "With ONLINE_OPTIMIZER=none and MEMORY=False, nothing would learn from WATCH_FILES"
            )
        for path in (settings.watch_files or {}).values():
            if path.is_dir() or not path.parent.is_dir():
                raise InputError(f"WATCH_FILES: {path} is not a file in an existing folder")
        with ExitStack() as stack:
            self._socket = stack.enter_context(_bound_socket(settings))
            self._models = run.needed_models()
            path = run.output(None, "server/journal.sqlite")
            self._database = stack.enter_context(Database(path, run.languages))
            self._resources = stack.pop_all()

    def __call__(self) -> None:
        terminal = self._run.terminal
        start_tensorflow(terminal)
        import uvicorn

        from nmt_keras_ol.server.app import make_app

        with self._resources:
            engine = self._engine(self._shared_model())
            engine.warm_up()
            app = make_app(engine, self._database, self._settings, terminal.log, terminal.warn)
            self._socket.listen()
            host, port = self._socket.getsockname()[:2]
            print(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}/", flush=True)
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

    def _shared_model(self) -> "SharedModel":
        from nmt_keras_ol.online.post_edit_learner import PostEditLearner
        from nmt_keras_ol.online.rules import make_learner
        from nmt_keras_ol.server.shared_model import SharedModel

        run = self._run
        translator = run.load(self._models)
        frozen_memory = translator.memory.copy()  # The checkpoint's own, without MEMORY_FILES
        run.memory_files.put_into(translator)
        run.terminal.log(f"Online rule: {self._rule.describe()}")
        learner = make_learner(translator, self._rule, run.settings.run.seed)
        return SharedModel(
            translator.pipeline,
            learner.post_edit_learner if learner else PostEditLearner(None, fills_memory=False),
            translator.memory if self._rule.memory else Memory(),
            frozen_memory,
        )

    def _engine(self, model: "SharedModel") -> "Engine":
        from nmt_keras_ol.server.engine import Engine
        from nmt_keras_ol.server.journal import Journal
        from nmt_keras_ol.server.profiles import Profiles

        run, journal = self._run, Journal(self._database)
        # Snapshots made with another model or rule are of no use, and the journal is learned anew.
        recipe = [
            run.files.model_weights,
            self._rule.describe(),
            run.settings.run.seed,
            run.settings.search.protect_markup,
        ]
        folder = run.files.store_path / "server" / f"weights-{fingerprint([*self._models, recipe])}"
        profiles = Profiles(model, journal, folder, run.terminal.warn, self._settings.max_profiles)
        return Engine(model, profiles, journal, run.terminal.warn)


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
