"""MODE=serve."""

import gc
import importlib.util
import ipaddress
import logging
import os
import shutil
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.layout import JOURNAL, SERVER_FOLDER, journals_in, pair_of
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.server import FIRST_PAIRS_KEYS, ServerSettings, pair_name
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.languages import same_language
from nmt_keras_ol.text.word_lists import read_dictionary

if TYPE_CHECKING:
    from nmt_keras_ol.server.engine.engine import Engine
    from nmt_keras_ol.server.engine.shared_model import SharedModel
    from nmt_keras_ol.server.pairs import LanguagePairs
    from nmt_keras_ol.server.store.journal import Journal

_SWITCH_SECONDS = 0.0005
_EXTRA = ("fastapi", "filelock", "python_multipart", "standardwebhooks", "uvicorn")


class Serve:
    def __init__(self, run: Run) -> None:
        if not all(map(importlib.util.find_spec, _EXTRA)):
            raise InputError('serve needs its extra: pip install ".[serve]"')
        from nmt_keras_ol.server.store.whole_store import opened_store

        self._run = run
        self._settings = run.settings.server
        if run.settings.run.mode[-1] != "serve":
            raise InputError("serve runs until it is stopped, so it must be the last MODE")
        with ExitStack() as stack:
            self._socket = stack.enter_context(_bound_socket(self._settings))
            self._models = [ServedModel(run), *_further_models(run)]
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
            logger, handler = logging.getLogger("nmt_keras_ol.server"), _ToTerminal(terminal)
            logger.setLevel(logging.INFO)
            logger.addHandler(handler)
            self._resources.callback(logger.removeHandler, handler)
            pairs = self._pairs()
            app = make_app(pairs, self._settings)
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
            load = model.fetch_and_load if pairs else model.load
            pairs.append(LanguagePair(model.languages, database, load, model.watch_files))
        pairs[0].load()
        return LanguagePairs(pairs, self._root)


class _ToTerminal(logging.Handler):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self._terminal = terminal

    def emit(self, record: logging.LogRecord) -> None:
        is_a_warning = record.levelno >= logging.WARNING
        (self._terminal.warn if is_a_warning else self._terminal.log)(record.getMessage())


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


class ServedModel:
    """One language pair: its settings are checked at once, and its model is loaded later."""

    def __init__(self, run: Run, languages: tuple[str, str] | None = None) -> None:
        self._run = run
        self._models = run.needed_models()
        adapts = run.start.text.is_transformer
        self._rule = rule = run.online_rule(memory=True, online_adapter=adapts)
        self.watch_files = run.settings.server.watch_files or {}
        if self.watch_files and rule.online_optimizer == "none" and not rule.memory:
            raise InputError(
                "With ONLINE_OPTIMIZER=none and MEMORY=False, nothing would learn from WATCH_FILES"
            )
        for path in self.watch_files.values():
            if not path.parent.is_dir():
                raise InputError(f"WATCH_FILES: {path} is not in an existing folder")
        self.languages = languages or run.languages

    def load(self, journal: "Journal") -> "Engine":
        from nmt_keras_ol.server.engine.engine import Engine
        from nmt_keras_ol.server.engine.profiles import Profiles

        run, folder = self._run, journal.database.path.parent
        # Snapshots made with another model or rule are of no use, and the journal is learned anew.
        recipe = [
            run.files.model_weights,
            self._rule.describe(),
            run.settings.run.seed,
            run.settings.search.protect_markup,
        ]
        weights_key = fingerprint([*self._models, recipe])
        model, snapshots = self._shared_model(folder), folder / f"weights-{weights_key}"
        profiles = Profiles(model, journal, snapshots, run.settings.server.max_profiles)
        engine = Engine(model, profiles, journal)
        engine.warm_up()
        return engine

    def fetch_and_load(self, journal: "Journal") -> "Engine":
        self._run.terminal.log(f"Loading the model of {pair_name(self.languages)}")
        self._run.start.fetch()
        return self.load(journal)

    def _shared_model(self, folder: Path) -> "SharedModel":
        from nmt_keras_ol.backends.current import backend
        from nmt_keras_ol.online.from_settings import make_learner
        from nmt_keras_ol.online.post_edit_learner import PostEditLearner
        from nmt_keras_ol.server.engine.shared_model import SharedModel

        run = self._run
        translator = run.translators.as_saved(self._models)
        translator.pipeline.always_checks |= bool(self._rule.memory)
        for outdated in folder.glob("graphs-*"):  # Earlier releases kept TensorFlow's there.
            shutil.rmtree(outdated, ignore_errors=True)
        backend.keep_compiled(folder / "compiled")
        frozen_memory = translator.memory.copy()  # The checkpoint's own, without the files
        run.translators.put_files_into(translator)
        run.terminal.log(f"Online rule: {self._rule.describe()}")
        learner = make_learner(translator, self._rule, run.settings.run.seed)
        is_frozen = translator.pipeline.adapter or self._rule.online_optimizer == "none"
        if is_frozen and run.settings.run.fast_search:
            translator.pipeline = translator.pipeline.fast()
        return SharedModel(
            translator.pipeline,
            learner.post_edit_learner if learner else PostEditLearner(None, fills_memory=False),
            translator.memory,  # With MEMORY=False, it has only the glossary.
            frozen_memory,
        )


def _further_models(run: Run) -> list[ServedModel]:
    """Those of LANGUAGE_PAIRS. It may list the first pair too, if it gives it no keys."""
    models, names = [], [pair_name(run.languages).lower()]
    for name, keys in (run.settings.server.language_pairs or {}).items():
        if name.lower() in names and keys:
            raise InputError(f"LANGUAGE_PAIRS: {name} is served already")
        if name.lower() not in names:
            try:
                models.append(_further_model(run, name, keys))
            except InputError as error:
                raise InputError(f"LANGUAGE_PAIRS, {name}: {error}") from None
            names.append(name.lower())
    return models


def _further_model(first: Run, name: str, keys: dict[str, Any]) -> ServedModel:
    source, target = name.split("-")
    inherited = first.settings.parameters.items()
    parameters = {key: value for key, value in inherited if key not in FIRST_PAIRS_KEYS}
    parameters |= {"MODE": "serve", "SRC_LAN": source, "TRG_LAN": target} | keys
    remedy = f'name its model, as in LANGUAGE_PAIRS={{"{name}": "opus-mt"}}'
    if not parameters.get("MODEL_PATH"):
        raise InputError(remedy)
    run = Run(validate(parameters), first.terminal)
    if dictionary := run.settings.search.dictionary:
        read_dictionary(dictionary)
    model = ServedModel(run, (source, target))
    if not all(map(same_language, run.languages, model.languages)):
        raise InputError(f"{run.models[0]} translates {pair_name(run.languages)}: {remedy}")
    return model
