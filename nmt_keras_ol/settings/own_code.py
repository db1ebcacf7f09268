"""A researcher's own optimizer or loss, as the value of a key."""

import inspect
import pickle
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Self

import cloudpickle

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage.fingerprint import fingerprint

_PLAIN = bool | int | float | str | bytes | None


class OwnCode(str):
    """A user's code where a rule's name would stand. It reads as a name and a digest of the code.

    So stored runs and snapshots, which are named after their settings, change names with the code.
    The code itself is kept pickled, so that a worker starts its backend before that imports Keras.
    """

    pickled: bytes

    @classmethod
    def of(cls, name: str, value: Any) -> Self:
        modules: set[ModuleType] = set()
        own = cls(f"{name}-{fingerprint(_meaning(value, {}, modules))[:8]}")
        for module in modules:  # A worker cannot import what lies beside the config.
            cloudpickle.register_pickle_by_value(module)
        try:
            own.pickled = cloudpickle.dumps(value)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"{name} cannot be copied for each run: {error}") from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        return own

    @property
    def name(self) -> str:
        return self.rpartition("-")[0]

    def load(self) -> Any:
        return pickle.loads(self.pickled)


class OwnOptimizer(OwnCode):
    """A Keras optimizer's class, with the arguments that it was given, if any."""

    is_passive_aggressive: bool

    @classmethod
    def wrapping(cls, given: Any) -> Self:
        kind = given if isinstance(given, type) else type(given)
        if not hasattr(kind, "update_step"):
            raise InputError(f"ONLINE_OPTIMIZER={given!r} is no rule's name and no optimizer")
        try:
            arguments = {} if given is kind else given.get_config()
        except NotImplementedError as error:
            raise InputError(f"ONLINE_OPTIMIZER: {error}") from None
        arguments.pop("name", None)  # Keras numbers its optimizers.
        if callable(schedule := vars(given).get("_learning_rate")):
            arguments["learning_rate"] = schedule  # Its config only names its code.
        own = cls.of(kind.__name__, (kind, arguments))
        own.is_passive_aggressive = hasattr(kind, "next_drift")
        if given is not kind:
            for name in _lost_settings(given, own.build()):
                raise InputError(f"ONLINE_OPTIMIZER: add {name} to {own.name}.get_config")
        return own

    def build(self, **changes: Any) -> Any:
        """A fresh optimizer, with these of its arguments changed."""
        kind, arguments = self.load()
        try:
            return kind.from_config(arguments | changes)
        except (TypeError, ValueError) as error:
            hint = ". Set ONLINE_LR" if "argument: 'learning_rate'" in str(error) else ""
            raise InputError(f"ONLINE_OPTIMIZER: cannot make {self.name}: {error}{hint}") from None


def _lost_settings(given: Any, copy: Any) -> Iterator[str]:
    """Those in which an optimizer differs from the copy that was made from its config."""
    left_out = inspect.signature(type(given)).parameters.keys() - {"name", *given.get_config()}
    for name, value in vars(given).items():
        copied, is_public = vars(copy).get(name), name[0] != "_" and name not in ("name", "built")
        if name.lstrip("_") in left_out:
            if [*_meaning(copied, {}, set())] != [*_meaning(value, {}, set())]:
                yield name.lstrip("_")
        elif is_public and isinstance(value, _PLAIN) and copied != value:
            yield name


def with_own_code(value: Any, key: Any = None) -> Any:
    """The parameters, with each optimizer and loss in them wrapped, in GRID and TASKS too."""
    if isinstance(value, dict):
        return {name: with_own_code(each, name) for name, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(with_own_code(each, key) for each in value)
    if isinstance(value, _PLAIN) or key not in ("ONLINE_OPTIMIZER", "ONLINE_LOSS"):
        return value
    if key == "ONLINE_OPTIMIZER":
        return OwnOptimizer.wrapping(value)
    try:
        inspect.signature(value).bind("post_edit", "hypothesis")
    except (TypeError, ValueError):
        raise InputError("ONLINE_LOSS must be a function of (post_edit, hypothesis)") from None
    if isinstance(value, type):
        raise InputError(f"ONLINE_LOSS is a class: write {value.__name__}(…)")
    return OwnCode.of(getattr(value, "__name__", type(value).__name__).strip("<>"), value)


def _meaning(value: Any, seen: dict[int, Any], modules: set[ModuleType]) -> Iterator[str]:
    """All that decides what `value` computes, but not where in its file it stands.

    It follows the user's own code into what that uses, and notes the user's `modules` on the way.
    Installed code is only named.
    """
    parts: Any = ()
    if isinstance(value, _PLAIN):
        yield repr(value)
    elif isinstance(value, Mapping):
        parts = [part for item in value.items() for part in item]
    elif isinstance(value, list | tuple):
        parts = [type(value), len(value), *value]
    elif isinstance(value, set | frozenset):
        parts = sorted(value, key=repr)
    elif isinstance(value, CodeType):
        parts = value.co_code, value.co_names, value.co_consts
    elif isinstance(value, FunctionType | type | ModuleType):
        yield value.__name__
        home = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
        if id(value) not in seen and (home is None or _is_the_users(home)):
            seen[id(value)] = value
            modules.update([home] if home else [])
            parts = _parts_of(value)
    elif isinstance(value, property | staticmethod | classmethod | cached_property | MethodType):
        parts = [getattr(value, name, None) for name in ("fget", "__func__", "func", "__self__")]
    elif isinstance(value, partial):
        parts = value.func, value.args, value.keywords
    elif hasattr(value, "__array__"):
        parts = [value.__array__().tolist()]
    elif id(value) not in seen:
        seen[id(value)] = value  # Held, so that no later value gets its id.
        parts = [type(value), state := getattr(value, "__dict__", None)]
        with suppress(Exception):  # Slots and built-in types show their state only to pickle.
            parts.append(None if state else value.__reduce_ex__(pickle.DEFAULT_PROTOCOL))
    for part in parts:
        yield from _meaning(part, seen, modules)


def _parts_of(code: FunctionType | type | ModuleType) -> list[Any]:
    if isinstance(code, FunctionType):
        used = {name: code.__globals__.get(name) for name in _names_in(code.__code__)}
        enclosed = [cell.cell_contents for cell in code.__closure__ or ()]
        return [code.__code__, code.__defaults__, code.__kwdefaults__, enclosed, used]
    members = {
        name: member
        for name, member in vars(code).items()
        if not name.startswith("__") or isinstance(member, FunctionType)
    }
    return [getattr(code, "__bases__", ()), members]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names_in(inner) if isinstance(inner, CodeType) else ()


def _is_the_users(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None) or "".join(getattr(module, "__path__", ""))
    is_installed = file.startswith(sysconfig.get_path("stdlib")) or "-packages" in file
    return bool(file) and not is_installed and not module.__name__.startswith("nmt_keras_ol")
