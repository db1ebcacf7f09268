"""Keeping TensorFlow's start quiet."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def native_logs_hidden() -> Iterator[None]:
    """TensorFlow's C++ writes its first lines before it reads any log level."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3" or sys.stderr is None:
        yield
        return
    sys.stderr.flush()
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def import_keras_quietly() -> None:
    if "keras" not in sys.modules:
        with native_logs_hidden():
            importlib.import_module("keras")
