"""The arrays that a search computes with: Keras's, unless its network brings a backend of its own.

Search and all that steers it take `ops` and `backend` from here, and so are written only once.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from nmt_keras_ol.backends import current
from nmt_keras_ol.backends.interface import Backend

_in_use: ContextVar[Backend] = ContextVar("backend", default=current.backend)


class _BackendInUse:
    def __getattr__(self, name: str) -> Any:
        return getattr(_in_use.get(), name)


class _OpsInUse:
    def __getattr__(self, name: str) -> Any:
        return getattr(_in_use.get().ops, name)


backend, ops = _BackendInUse(), _OpsInUse()


def compiled(
    function: Callable[..., Any], signature: Sequence[Any], network: Any
) -> Callable[..., Any]:
    """`Backend.compile`, for a function that runs `network`."""
    if not (own := network.own_backend):
        return current.backend.compile(function, signature, network.variables)
    run = own.compile(function)

    def with_its_arrays(*arguments: Any) -> Any:
        token = _in_use.set(own)
        try:
            return run(*arguments)
        finally:
            _in_use.reset(token)

    return with_its_arrays
