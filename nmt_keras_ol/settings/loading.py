"""From a config file and `KEY=VALUE` arguments to validated settings."""

import ast
import difflib
import sys
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ValidationError

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.settings.group import Group
from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.settings.online import OnlineSettings
from nmt_keras_ol.settings.run import FileSettings, RunSettings
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.settings.training import TrainingSettings


@dataclass(frozen=True)
class Settings:
    run: RunSettings
    files: FileSettings
    network: NetworkSettings
    training: TrainingSettings
    search: SearchSettings
    online: OnlineSettings


GROUPS: dict[str, type[Group]] = get_type_hints(Settings)
KEYS = [name.upper() for group in GROUPS.values() for name in group.model_fields]


def validate(parameters: Mapping[str, Any]) -> Settings:
    """Check every key and value. A value of `None` means that the key is unset."""
    for key in parameters:
        if key not in KEYS:
            nearest = difflib.get_close_matches(str(key).upper(), KEYS, n=1)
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
                reason = f"{key}={given[key]!r}: {reason[0].lower()}{reason[1:]}"
            raise InputError(reason) from None
    return Settings(**groups)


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
        is_name = key.endswith(("_PATH", "_FILE")) and not isinstance(value, str | None)
        overrides[key] = text if is_name else value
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
