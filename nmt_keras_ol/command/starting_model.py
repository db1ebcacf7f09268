"""The checkpoints that a command starts from. From here on, a public model is one of them."""

import dataclasses
import functools
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.folder import public_name
from nmt_keras_ol.settings.loading import Settings
from nmt_keras_ol.settings.model_defaults import ModelDefaults
from nmt_keras_ol.settings.starters import has_a_starters_rate
from nmt_keras_ol.text.checkpoint_text import ModelText, read_model_text

if TYPE_CHECKING:
    from nmt_keras_ol.hub.public_model import PublicModel


class StartingModel:
    """The model that a command starts from. A public one is downloaded only in `fetch`."""

    def __init__(self, settings: Settings, terminal: Terminal) -> None:
        self._settings = settings
        self._files = files = settings.files
        self._terminal = terminal
        self._public: dict[Path, PublicModel] = {}
        self._required: set[Path] = set()
        self.given = [self._path_of(each) for each in files.model_path or []]
        if files.reload:
            unit = "epoch" if files.reload_epoch else "update"
            self.given = [files.store_path / f"{unit}_{files.reload}.keras"]
        self.paths = tuple(self.given or [files.store_path / "model.keras"])

    @functools.cached_property
    def text(self) -> ModelText:
        """From the checkpoint, if the run starts from one; otherwise from the settings."""
        path, files = self.paths[0], self._files
        if path in self._public:
            return self._public[path].text
        first = next((mode for mode in self._settings.run.mode if mode != "evaluate"), None)
        scores_our_output = not files.hypothesis_file and path.is_file()
        if self.given or (first != "train" and (first or scores_our_output)):
            return read_model_text(path)
        languages = files.src_lan, files.trg_lan
        method, network = self._settings.vocabulary.tokenization_method, self._settings.network
        return ModelText(languages, method, is_transformer=network.is_transformer)

    @property
    def defaults(self) -> ModelDefaults:
        try:
            return self.text.defaults
        except InputError:  # A mode that needs the checkpoint says what is wrong with it.
            return ModelDefaults()

    def settings(self, typed_keys: Collection[str]) -> Settings:
        """The run's settings, with the checkpoint's defaults for those that are unset."""
        settings, defaults = self._settings, self.defaults
        # A starter config's rate is for its new network, and would ruin a public model.
        is_ours = "LR" not in typed_keys and has_a_starters_rate(settings.parameters)
        if is_ours and defaults.training_rates:
            schedule = settings.schedule.model_copy(update={"lr": None})
            settings = dataclasses.replace(settings, schedule=schedule)
        return settings.for_model(defaults)

    def require(self, path: Path) -> None:
        self._required.add(path)
        if path in self._public or path.is_file():
            return
        if self._files.reload:
            hint = "check RELOAD and RELOAD_EPOCH"
        elif not self._files.model_path:
            hint = "train one, or set MODEL_PATH"
        elif path.is_dir():
            hint = "check MODEL_PATH. The folder of a public model holds its config.json"
        elif path.suffix != ".keras":
            hint = "check MODEL_PATH. A model on the hub is named hf://owner/model"
        else:
            hint = "check MODEL_PATH"
        raise InputError(f"There is no model at {path}: {hint}")

    def fetch(self) -> None:
        """Download and convert the public models that a mode needs, unless that has been done."""
        log = self._terminal.log
        for path, model in self._public.items():
            if path not in self._required:
                continue
            log(model.summary())
            if model.to_convert:
                weights = model.download(log, bool(self._settings.run.verbose))
                start_device(self._terminal)
                from nmt_keras_ol.model.pretrained.conversion import store

                store(model, weights, log)

    def _path_of(self, location: str | Path) -> Path:
        if not (name := public_name(location)):
            return Path(location)
        from nmt_keras_ol.hub.public_model import PublicModel  # The hub's client is slow to import.

        model = PublicModel(name, (self._files.src_lan, self._files.trg_lan))
        self._public[model.path] = model
        return model.path
