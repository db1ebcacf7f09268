"""From a config file and `KEY=VALUE` arguments to validated settings."""

import ast
import difflib
import sys
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ValidationError

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.settings.experiment import ExperimentSettings
from nmt_keras_ol.settings.group import Group
from nmt_keras_ol.settings.model_defaults import ModelDefaults
from nmt_keras_ol.settings.network import NetworkSettings, VocabularySettings
from nmt_keras_ol.settings.nmt_keras import FOREIGN_KEYS, from_nmt_keras
from nmt_keras_ol.settings.online import KEYS_OF_RULE, OnlineSettings
from nmt_keras_ol.settings.own_code import with_own_code
from nmt_keras_ol.settings.run import FileSettings, RunSettings
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.settings.server import SECRET_KEYS, ServerSettings
from nmt_keras_ol.settings.training import ScheduleSettings, TrainingSettings, UpdateSettings


@dataclass(frozen=True)
class Settings:
    run: RunSettings
    files: FileSettings
    vocabulary: VocabularySettings
    network: NetworkSettings
    training: TrainingSettings
    update: UpdateSettings
    schedule: ScheduleSettings
    search: SearchSettings
    online: OnlineSettings
    experiment: ExperimentSettings
    server: ServerSettings
    ignored_keys: list[str]
    parameters: Mapping[str, Any]  # As given, for settings that are derived from these.

    def for_model(self, defaults: ModelDefaults) -> "Settings":
        """These settings, with what is unset taken from a checkpoint's defaults."""
        search = defaults.fill(self.search)
        if self.files.n_best > search.beam_size:
            search = search.model_copy(update={"beam_size": self.files.n_best})
        schedule = self.schedule
        if not schedule.lr and (rate := defaults.training_rates.get(self.update.optimizer)):
            schedule = schedule.model_copy(update={"lr": rate})
        online = self.online.for_model(defaults)
        return replace(self, search=search, online=online, schedule=schedule)


GROUPS: dict[str, type[Group]] = get_type_hints(Settings)
del GROUPS["ignored_keys"], GROUPS["parameters"]
KEYS = [name.upper() for group in GROUPS.values() for name in group.model_fields]


def validate(parameters: Mapping[str, Any]) -> Settings:
    """Check every key and value. A value of `None` means that the key is unset."""
    parameters, ignored_keys = from_nmt_keras(with_own_code(dict(parameters)))
    for key in parameters:
        if key not in KEYS:
            nearest = difflib.get_close_matches(str(key).upper(), KEYS + FOREIGN_KEYS, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else "--keys lists them all"
            raise InputError(f"There is no setting {key}. {hint}")
    groups: dict[str, Any] = {}
    for name, group in GROUPS.items():
        given = {
            key: value
            for key, value in parameters.items()
            if key.lower() in group.model_fields and value is not None
        }
        try:
            groups[name] = group.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ")
            if problem["loc"]:
                key = str(problem["loc"][0])
                setting = key if key in SECRET_KEYS else f"{key}={given[key]!r}"
                reason = f"{setting}: {reason[0].lower()}{reason[1:]}"
            raise InputError(reason) from None
    if groups["files"].memory_files:
        if groups["online"].memory is False:
            raise InputError("MEMORY_FILES needs the memory, but MEMORY=False")
        groups["online"] = groups["online"].model_copy(update={"memory": True})
    settings = Settings(**groups, ignored_keys=ignored_keys, parameters=parameters)
    if settings.files.n_best > settings.search.beam_size:
        raise InputError(f"N_BEST cannot be more than BEAM_SIZE, {settings.search.beam_size}")
    if settings.files.reload and settings.files.model_path:
        raise InputError("RELOAD and MODEL_PATH both name a model: set one of them")
    weights, models = settings.files.model_weights, settings.files.model_path or []
    if weights and len(weights) != len(models):
        raise InputError(f"MODEL_WEIGHTS has {len(weights)} values, but MODEL_PATH {len(models)}")
    return settings


def parse_overrides(arguments: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` arguments. A value is a Python literal, or else a string."""
    overrides = {}
    for argument in arguments:
        key, equals, text = argument.partition("=")
        if not (key and equals and text):
            raise InputError(f"{argument!r} is not KEY=VALUE (no spaces round the =)")
        try:
            value = ast.literal_eval(text)
        except (SyntaxError, TypeError, ValueError):
            value = text
        # A folder called 1e-3 or 2026_01 keeps its name.
        is_name = key.endswith(("_PATH", "_FILE")) or key in SECRET_KEYS
        overrides[key] = text if is_name and not isinstance(value, str | list | None) else value
    return overrides


def read_config(path: Path) -> dict[str, Any]:
    """Run a config file, and return what its `load_parameters()` returns."""
    try:
        code = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the config file {path}: {error.strerror}") from None
    namespace: dict[str, Any] = {"__file__": str(path), "__name__": "__config__"}
    sys.path.insert(0, str(path.parent))  # So that one config can import another beside it.
    try:
        exec(compile(code, path, "exec"), namespace)
        parameters = namespace["load_parameters"]() if "load_parameters" in namespace else None
    except Exception as error:
        raise InputError(_locate(error, path)) from None
    finally:
        sys.path.remove(str(path.parent))
    if not isinstance(parameters, dict):
        raise InputError(f"{path} must define load_parameters(), returning a dict")
    return parameters


def _locate(error: Exception, path: Path) -> str:
    if isinstance(error, SyntaxError):
        if not error.lineno or "null bytes" in error.msg or "utf-8" in error.msg.lower():
            return f"{path} is not UTF-8 text: save it as UTF-8"
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    place = f"{path}, line {lines[-1]}" if lines else path
    return f"{place}: {type(error).__name__}: {error}"


def idle_key_warnings(settings: Settings, typed_keys: Collection[str]) -> Iterator[str]:
    """A warning for each typed key that no mode will read. A config file serves many commands."""
    modes, rule = settings.run.mode, settings.online.online_optimizer
    for key in typed_keys:
        readers = ["download", "reproduce"] if key.startswith("CORPUS") else ["reproduce"]
        if key.lower() in ExperimentSettings.model_fields and not {*readers} & {*modes}:
            yield f"{key} has no effect here: only MODE={' or '.join(readers)} reads it"
        rules = [name for name, keys in KEYS_OF_RULE.items() if key.lower() in keys]
        is_read = rule in rules or key.lower() in settings.online.own_arguments
        if rules and not is_read and "reproduce" not in modes:
            yield f"{key} has no effect with ONLINE_OPTIMIZER={rule}: it is for {', '.join(rules)}"
