"""One language pair of MODE=serve: its settings are checked at once, and its model loaded later."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nmt_keras_ol
from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.results import versions
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.server import FIRST_PAIRS_KEYS, pair_name
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.languages import same_language
from nmt_keras_ol.text.word_lists import read_dictionary

if TYPE_CHECKING:
    from nmt_keras_ol.server.engine.engine import Engine
    from nmt_keras_ol.server.engine.shared_model import SharedModel
    from nmt_keras_ol.server.store.journal import Journal


class ServedModel:
    def __init__(self, run: Run, languages: tuple[str, str] | None = None) -> None:
        self._run = run
        online = run.settings.online
        rule = online.model_copy(update={"memory": online.memory is not False})
        self._rule = rule = rule.with_tuned_defaults()
        self.watch_files = run.settings.server.watch_files or {}
        if self.watch_files and rule.online_optimizer == "none" and not rule.memory:
            raise InputError(
                "With ONLINE_OPTIMIZER=none and MEMORY=False, nothing would learn from WATCH_FILES"
            )
        for path in self.watch_files.values():
            if not path.parent.is_dir():
                raise InputError(f"WATCH_FILES: {path} is not in an existing folder")
        self._models = run.needed_models()
        self.languages = languages or run.languages

    def load(self, folder: Path, journal: "Journal") -> "Engine":
        from nmt_keras_ol.server.engine.engine import Engine
        from nmt_keras_ol.server.engine.profiles import Profiles

        run = self._run
        # Snapshots made with another model or rule are of no use, and the journal is learned anew.
        recipe = [
            run.files.model_weights,
            self._rule.describe(),
            run.settings.run.seed,
            run.settings.search.protect_markup,
        ]
        weights_key = fingerprint([*self._models, recipe])
        snapshots, graphs = folder / f"weights-{weights_key}", self._graphs(folder, weights_key)
        warn, most = run.terminal.warn, run.settings.server.max_profiles
        has_graphs = graphs.is_dir()
        model = self._shared_model(graphs)
        engine = Engine(model, Profiles(model, journal, snapshots, warn, most), journal, warn)
        engine.warm_up(at_once=not has_graphs)
        return engine

    def _graphs(self, folder: Path, weights_key: str) -> Path:
        """Named by all that a graph depends on. Those of other names are of no more use."""
        code = sorted(Path(nmt_keras_ol.__file__).parent.rglob("*.py"))
        search, device = self._run.settings.search, start_device(self._run.terminal)
        key = fingerprint([weights_key, search.model_dump(mode="json"), device, versions(), *code])
        for outdated in set(folder.glob("graphs-*")) - {folder / f"graphs-{key}"}:
            shutil.rmtree(outdated, ignore_errors=True)
        return folder / f"graphs-{key}"

    def fetch_and_load(self, folder: Path, journal: "Journal") -> "Engine":
        self._run.terminal.log(f"Loading the model of {pair_name(self.languages)}")
        self._run.start.fetch()
        return self.load(folder, journal)

    def _shared_model(self, graphs: Path) -> "SharedModel":
        from nmt_keras_ol.backends.current import backend
        from nmt_keras_ol.online.post_edit_learner import PostEditLearner
        from nmt_keras_ol.online.rules import make_learner
        from nmt_keras_ol.server.engine.shared_model import SharedModel

        run = self._run
        translator = run.translators.as_saved(self._models)
        translator.pipeline.always_checks |= bool(self._rule.memory)
        backend.keep_graphs(translator.model, graphs, run.terminal.warn)
        frozen_memory = translator.memory.copy()  # The checkpoint's own, without the files
        run.translators.put_files_into(translator)
        run.terminal.log(f"Online rule: {self._rule.describe()}")
        learner = make_learner(translator, self._rule, run.settings.run.seed)
        return SharedModel(
            translator.pipeline,
            learner.post_edit_learner if learner else PostEditLearner(None, fills_memory=False),
            translator.memory,  # With MEMORY=False, it has only the glossary.
            frozen_memory,
        )


def further_models(run: Run) -> list[ServedModel]:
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
